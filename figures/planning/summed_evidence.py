"""Choice and firing against the summed evidence of four shapes."""

from beside import beside, circuit, save

from basalganglia.claims.topics.planning import weighed_runs
from basalganglia.plot import style
from basalganglia.plot.keys import legend_below, pen
from basalganglia.plot.means import whiskers
from basalganglia.results.statistics import over_animals

(results,) = circuit("summed_evidence")
runs = beside(results, ["belief_td", "q_learning"]).table(weighed_runs)
runs = runs.assign(
    red=runs["first_choice"] == "red", bin=(runs["evidence"].clip(-2.5, 2.5) * 2).round() / 2
)
with style.styled():
    figure = style.new_figure(7, 2.7)
    choice, firing = figure.subplots(1, 2)
    models = dict(list(runs.groupby("model", sort=False)))
    for index, own in enumerate(models.values()):
        for axes, column in ((choice, "red"), (firing, "lead_hz")):
            animals = own.groupby(["bin", "subject"])[column].mean().reset_index()
            means = over_animals(animals, ["bin"], column)
            whiskers(axes, means["bin"], means, pen(index, marked=True))
            axes.set_xlabel("Summed log likelihood ratio for red (base 10)")
            style.tidy(axes)
    choice.set(ylabel="Choices of red", ylim=(0, 1.02))
    firing.set_ylabel("DMS firing, red - green (Hz)")
    legend_below(figure, choice.lines, list(models), "Means over animals, with 95% intervals")
save(figure, __file__)

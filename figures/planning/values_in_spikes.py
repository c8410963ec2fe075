"""Each move's firing rate against its exact value, beside the textbook models' values."""

from beside import circuit, save

import basalganglia as bg
from basalganglia.claims.topics.planning import DISCOUNT, MAZES, option_rates
from basalganglia.plot import style
from basalganglia.plot.keys import legend_below, pen


def textbook_values(results, model):
    """Return the model's action values just before each test's run."""
    data = results.experiment.to_data()
    training, *tests = data["phases"][:3]
    data["phases"] = [training, *(test | {"signals": {"action_values": "4 s"}} for test in tests)]
    data["manipulations"] = [data["manipulations"][0] | {"during": "devalued"}]
    run = bg.run(
        bg.Experiment.from_data(data, where="figure"),
        model,
        parameters={"discount": DISCOUNT},
        subjects=8,
        seed=bg.claims.SEED,
    )
    values = run.signals("action_values").query("time_s == 4")
    return values.assign(channel=values["channel"].astype(str).str.replace(": ", " "))


models = ("two_loops", "model_based", "q_learning")
with style.styled():
    figure = style.new_figure(7.5, 4.6)
    grid = figure.subplots(2, 3, sharex="row")
    for index, results in enumerate(circuit("values_in_spikes")):
        look = pen(index, marked=True, linestyle="none", fillstyle="none", markeredgewidth=0.7)
        textbook = {model: textbook_values(results, model) for model in models[1:]}
        for row, phase in zip(grid, ("valued", "devalued"), strict=True):
            rates = option_rates(results, phase)
            best = rates["q"].max()
            exact = rates.groupby("channel")["q"].first() / best
            points = [rates.assign(value=rates["rate_hz"])]
            points += [
                each[each["phase"] == phase].eval(f"value = value / {best}")
                for each in textbook.values()
            ]
            for axes, model, own in zip(row, models, points, strict=True):
                axes.plot(own["channel"].map(exact), own["value"], **look)
                label = "Option cells (Hz)" if model == "two_loops" else "Learned value / best"
                axes.set(title=f"{model}, {phase}", ylabel=label)
                style.tidy(axes)
    grid[1, 1].set_xlabel("Exact value of the move, as a share of the maze's best")
    legend_below(figure, grid[0, 0].lines, [f"{maze} maze" for maze in MAZES])
save(figure, __file__)

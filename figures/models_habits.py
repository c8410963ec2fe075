"""Stay patterns in the two-step task, and the shift to habit under arbitration."""

from pathlib import Path

import basalganglia as bg
from basalganglia.plot import style
from basalganglia.plot.keys import legend_inside, pen
from basalganglia.plot.means import whiskers
from basalganglia.plot.staying import stay_bars
from basalganglia.results.statistics import over_animals

MODELS = ["sarsa", "hybrid", "model_based"]
QUICK = {"learning_rate": 0.5, "inverse_temperature": 5}
STAGES = {"early_devalued": "30", "middle_devalued": "100", "late_devalued": "500"}

two_step = bg.compare("two_step", MODELS, parameters=dict.fromkeys(MODELS, QUICK))
habit = bg.compare("daw2005", ["q_learning", "model_based", "arbitration"])
with style.styled():
    figure = style.new_figure(10, 3.3)
    *panels, last = figure.subplots(1, 4, width_ratios=[1, 1, 1, 1.5])
    for axes, model in zip(panels, MODELS, strict=True):
        stay_bars(axes, model, two_step[model].stay_probabilities())
        axes.set_xlabel("The run before")
    panels[0].set_ylabel("First choice repeated")
    panels[2].legend(title="Transition", ncols=2, loc="upper center", fontsize=8, title_fontsize=8)
    lines = []
    for index, results in enumerate(habit.values()):
        runs = results.runs(list(STAGES))
        runs["value"] = runs["first_choice"] == "press"
        animals = runs.groupby(["phase", "subject"], sort=False)["value"].mean().reset_index()
        means = over_animals(animals, ["phase"])
        lines.append(whiskers(last, means["phase"].map(STAGES), means, pen(index, marked=True)))
    last.set(title="After devaluation", xlabel="Training runs", ylabel="Presses (chance is 0.5)")
    last.set_ylim(0, 1.02)
    legend_inside(last, lines, list(habit))
    style.tidy(last)
    figure.supxlabel("Means over animals, with 95% intervals", size=8)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)

"""What these figures share: a claim's runs on the circuit, and textbook models beside it.

The circuit's runs are kept in `results/claims`, so each is simulated once for all the figures.
"""

from dataclasses import replace

from matplotlib.patches import Patch

import basalganglia as bg
from basalganglia.plot import style
from basalganglia.plot.keys import legend_below
from basalganglia.results.statistics import over_animals

TEXTBOOK = ["model_based", "q_learning", "arbitration"]
BARS = [
    {"facecolor": "white", "edgecolor": style.INK},
    {"facecolor": style.SKY, "edgecolor": style.INK},
    {"facecolor": "white", "edgecolor": style.VERMILION, "hatch": "/////"},
    {"facecolor": style.BLUE, "edgecolor": style.INK},
]


def circuit(name):
    """Print a planning claim's measures, and return the results of its runs."""
    (claim,) = bg.claims.find(f"planning.{name}")
    runs = []

    def check(*results):
        runs.extend(results)
        return claim.check(*results)

    (verdict,) = bg.claims.verify(replace(claim, check=check), out="results/claims")
    print(*verdict.measures, sep="\n")
    return runs


def beside(results, models=TEXTBOOK, *, keep=None, like=None):
    """Add textbook models. They have no brain, so `keep` cuts the surgery out.

    They have their default parameters, or those of the claim `like`.
    """
    data = results.experiment.to_data()
    experiment = bg.Experiment.from_data(keep(data) if keep else data, where="figure")
    theirs = bg.claims.find(like) if like else []
    given = {each.model: dict(each.parameters) for each in theirs if each.model in models}
    textbook = bg.compare(experiment, models, parameters=given, subjects=24, seed=bg.claims.SEED)
    return bg.Comparison({"two_loops": results, **textbook})


def save(figure, script, suffix=""):
    """Write a figure next to its script."""
    figure.savefig(script.removesuffix(".py") + f"{suffix}.png", dpi=130)


def shares(rows, value, label, *, panels, bars):
    """Draw the mean of `value` over animals, with a cluster of bars for each model."""
    models, kinds = list(rows["model"].unique()), list(rows[bars].unique())
    groups = rows.groupby(panels, sort=False)
    with style.styled():
        figure = style.new_figure(7.5, 1.8 * (len(groups) // 2) + 0.8)
        grid = figure.subplots(len(groups) // 2, 2, sharey=True)
        for axes, (title, own) in zip(grid.flat, groups, strict=True):
            for kind in own[bars].unique():
                index = kinds.index(kind)
                animals = own[own[bars] == kind].groupby(["model", "subject"])[value].mean()
                means = over_animals(animals.reset_index(), ["model"], value)
                x = [models.index(model) + (index - 1.5) / 5 for model in means["model"]]
                axes.bar(x, means["value"], 0.19, linewidth=0.7, **BARS[index])
                axes.vlines(x, means["low"], means["high"], style.INK, linewidth=0.9)
                # A share of zero has no bar, so its point tells it from a test that was not run.
                axes.plot(x, means["value"], ".", color=style.INK, markersize=4, clip_on=False)
            axes.set_xticks(range(len(models)), models)
            axes.set(title=title, ylim=(0, 1.05))
            style.tidy(axes)
        figure.supylabel(label, size=9)
        keys = [Patch(linewidth=0.7, **look) for look in BARS[: len(kinds)]]
        legend_below(figure, keys, kinds, "Means over animals, with 95% intervals")
    return figure

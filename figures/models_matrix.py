"""Which textbook model shows which finding, by the figures that the claims last recorded."""

from pathlib import Path

from basalganglia.claims import find, records
from basalganglia.plot import style

PANELS = {
    "Prediction": [*find("classical"), *find("hidden_states.uncertain_timing")],
    "Control": [
        *find("instrumental", "maps"),
        *find("hidden_states.cliff_and_gold", "hidden_states.summed_evidence"),
    ],
}
LOOKS = {
    True: {"label": "shows it", "marker": "o", "color": style.BLUE},
    False: {"label": "does not", "marker": "x", "color": style.VERMILION},
}

with style.styled():
    figure = style.new_figure(9.5, 5.8)
    for axes, (title, claims) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        findings = list(dict.fromkeys(claim.name for claim in claims))
        models = list(dict.fromkeys(claim.model for claim in claims))
        for holds, look in LOOKS.items():
            cells = [claim for claim in claims if records.recorded(claim).holds == holds]
            x = [models.index(claim.model) for claim in cells]
            axes.scatter(x, [findings.index(claim.name) for claim in cells], **look)
        axes.set_xticks(range(len(models)), models, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(findings)), [name.replace("_", " ") for name in findings])
        axes.set(title=title, ylim=(len(findings) - 0.4, -0.6))
        axes.grid(axis="y", color=style.PALE)
        axes.set_axisbelow(True)
        style.tidy(axes)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)

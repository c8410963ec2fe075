"""Response timing, the interval curve and temporal primacy, under TD's three representations."""

from pathlib import Path

import basalganglia as bg
from basalganglia.plot import style
from basalganglia.plot.keys import legend_below, pen

MODELS = ["td_presence", "td_csc", "td_microstimulus"]


def traces(protocol, signal):
    def take(results):
        samples = results.signals(signal).dropna().astype({"trial": int}).merge(results.trials)
        return samples.assign(time_s=samples["time_s"] - samples["start_s"])

    return bg.compare(protocol, MODELS, subjects=1).table(take)


timing = traces("response_timing", "response").query("interval == '2 s' and time_s < 5")
intervals, primacy = traces("isi_curve", "response"), traces("kehoe1987", "value")
with style.styled():
    figure = style.new_figure(9.5, 2.8)
    first, second, third = figure.subplots(1, 3)
    first.axvline(2, color=style.GREY, linewidth=0.6)
    for index, model in enumerate(MODELS):
        look = pen(index, marked=True)
        first.plot("time_s", "value", data=timing[timing["model"] == model], **pen(index))
        peaks = (
            intervals[intervals["model"] == model].groupby("interval", sort=False)["value"].max()
        )
        second.plot(peaks.index.str.removesuffix(" s"), peaks, **look)
        peaks = primacy[primacy["model"] == model].groupby(["trial_type", "phase"])["value"].max()
        for left, cue in ((0, "B"), (2, "A")):
            third.plot([left, left + 1], peaks[cue], **look)
    first.set(title="Food was due at 2 s", xlabel="Time in a 4 s tone (s)", ylabel="Response")
    second.set(title="The interval curve", xlabel="Tone to food (s)", ylabel="Peak response")
    third.set(title="Blocked cue B is moved before A", ylabel="Peak prediction")
    third.set_xticks(range(4), ["B before", "B after", "A before", "A after"])
    legend_below(figure, second.lines, MODELS)
    for axes in figure.axes:
        style.tidy(axes)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)

"""Sweeps, averages, responses and their plots, against agents whose activity is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from toy_agents import Learner, Scripted, Spy, experiment, paired, pavlovian, run

import basalganglia as bg
from basalganglia.plot.keys import MOST_PENS, pen

WINDOW = ("0 s", "2 s")


@pytest.fixture(scope="module")
def spiking():
    """Neuron 0 of the two in vta fires 100 ms after each outcome. snc fires at random."""
    phases = pavlovian(paired(count=4), name="z_first"), pavlovian(name="a_second", sessions=2)
    groups = {"diet": ["chow", "fat"]}
    return run(experiment(*phases, record=["dopamine"], factors=groups), Learner(), subjects=3)


@pytest.fixture(scope="module")
def clock():
    """The signal's channels are the session's time and twice that."""
    return run(experiment(pavlovian(sessions=2), signals={"clock": "10 Hz"}), Spy(), subjects=2)


def test_a_sweep_puts_a_spike_on_an_edge_in_the_later_bin(spiking):
    onsets = spiking.onsets(outcome="food")
    sweeps = spiking.sweeps("vta", onsets, ("0 s", "300 ms"), "100 ms")
    assert sweeps["value"].to_numpy().reshape(-1, 3) == pytest.approx(
        np.tile([0, 1 / 2 / 0.1, 0], (len(onsets), 1))
    )
    assert sweeps.attrs["unit"] == "spikes/s"


def test_an_average_has_the_t_interval_of_the_animals_in_each_group(spiking):
    onsets = spiking.onsets(cue="tone")
    average = spiking.average("snc", onsets, WINDOW, "2 s").set_index("diet")
    for diet, counts in spiking.spike_counts("snc", onsets, WINDOW).groupby("diet"):
        animals = counts.groupby("subject")["rate_hz"].mean()
        expected = [animals.mean(), *stats.ttest_1samp(animals, 0).confidence_interval(), 3]
        assert list(average.loc[diet, ["value", "low", "high", "animals"]]) == pytest.approx(
            expected
        )


def test_a_baseline_comes_before_the_trial_and_not_before_the_onset(clock):
    onsets = clock.onsets(outcome="food")
    rows = clock.responses("clock", onsets, ("0 s", "1 s"), channel="twice")
    # The window starts 1 s into the trial, and the baseline 1 s before it.
    assert list(rows["response"]) == pytest.approx([2 * 2] * len(onsets))
    assert list(rows["level"]) == pytest.approx(list(2 * (onsets["time_s"] + 0.45)))


def test_presentations_count_through_an_animals_life_in_any_order_of_rows(spiking):
    onsets = spiking.onsets(cue="tone")
    backwards = spiking.responses("vta", onsets[::-1])
    assert list(backwards["presentation"][::-1]) == [*range(1, 11)] * 6


def test_a_bin_with_no_sample_is_missing_and_not_zero(clock):
    sweeps = clock.sweeps("clock", clock.onsets(cue="tone").head(1), ("0 s", "200 ms"), "50 ms")
    assert list(sweeps["value"].isna()) == [False, True, False, True]


def test_a_course_runs_on_across_sessions(clock):
    course = clock.course("clock", points=2).query("subject == 1 and channel == 'now'")
    session_s = clock.sessions["duration_s"].iloc[0]
    assert list(course["phase_time_s"]) == pytest.approx([session_s / 2, 1.5 * session_s], abs=0.1)
    assert list(course["value"]) == pytest.approx([session_s / 2] * 2, abs=0.1)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.sets(st.integers(1, 2200), max_size=40), st.integers(-700, 200), st.integers(1, 900))
def test_responses_are_counted_as_by_hand(ticks, start, length):
    described = experiment(pavlovian(), response="lick")
    results = run(described, Scripted("lick", [tick / 100 for tick in ticks]))
    window = (f"{10 * start} ms", f"{10 * (start + length)} ms")
    onsets = results.onsets(cue="tone")
    expected = [
        [tick - onset for tick in sorted(ticks) if start <= tick - onset < start + length]
        for onset in (500, 1100, 1700)
    ]
    counts = results.spike_counts("lick", onsets, window)["spike_count"]
    assert list(counts) == [len(each) for each in expected]
    times_s = results.raster("lick", onsets, window)["time_s"]
    assert list(100 * times_s) == pytest.approx([tick for each in expected for tick in each])


def test_an_outcome_due_at_a_random_time_is_found_there():
    results = run(experiment(pavlovian(paired(latest="3 s"))), Learner())
    delivered_s = list(results.onsets(outcome="food")["time_s"])
    assert list(results.onsets(due="food")["time_s"]) == delivered_s
    assert list(results.reward_trials()["time_s"]) == delivered_s
    assert results.reward_trials()["cue_lead_s"].nunique() == 3


def test_each_plot_shows_its_table(spiking, clock):
    onsets = spiking.onsets(cue="tone")
    lines = bg.plot.histogram(spiking, "vta", onsets, WINDOW, "1 s").axes[0].lines
    assert {line.get_label(): list(line.get_ydata()) for line in lines} == {
        "chow": [0, 0.5], "fat": [0, 0.5],
    }  # fmt: skip
    image = bg.plot.heat_map(spiking, "vta", onsets, WINDOW, "1 s").axes[0].images[0]
    assert image.get_array().tolist() == [[0, 0.5]] * 10
    for neuron, spikes in ((0, len(onsets)), (1, 0)):
        raster = bg.plot.raster(spiking, "vta", onsets, WINDOW, neuron=neuron)
        (line,) = raster.axes[0].collections[0].get_paths()
        strokes = line.vertices.reshape(-1, 3, 2)[:, :2].tolist()
        assert strokes == [[[1.1, row + 0.5], [1.1, row + 1.5]] for row in range(spikes)]
    curve = bg.plot.learning(spiking, "vta", onsets, WINDOW, by=[], block=5).axes[0].lines[0]
    assert curve.get_xydata().tolist() == [[3, 0.25], [8, 0.25]]
    now, twice = bg.plot.course(clock, "clock", points=4).axes[0].lines[:2]
    assert twice.get_ydata() == pytest.approx(2 * np.asarray(now.get_ydata()))


def test_curves_differ_without_colour_and_every_name_is_in_the_legend(spiking):
    onsets = spiking.onsets(cue="tone")
    onsets["kind"] = [f"_{number % 7}" for number in range(len(onsets))]
    (axes,) = bg.plot.histogram(spiking, "vta", onsets, WINDOW, "1 s", by="kind").axes
    assert [text.get_text().strip() for text in axes.get_legend().texts] == [*onsets["kind"][:7]]
    looks = [pen(index, marked=True) for index in range(MOST_PENS)]
    for key in ("linestyle", "marker"):
        assert len({look[key] for look in looks[:7]}) == 7
        assert len({(look["color"], look[key]) for look in looks}) == MOST_PENS


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r, o: r.average("vta", o, WINDOW, by="sex"), "no column 'sex'"),
        (lambda r, o: r.average("vta", o[:0], WINDOW), "none to average"),
        (lambda r, o: r.sweeps("photometry.dls", o, WINDOW), "was not sampled"),
        (lambda r, o: r.sweeps("vta", o, WINDOW, channel="a"), "not a sampled signal"),
        (lambda r, o: r.sweeps("vta", o.assign(session=9), WINDOW), "no session 9"),
        (lambda r, o: r.responses("vta", o, baseline=("0 s", "-1 s")), "baseline: got"),
        (lambda r, o: bg.plot.raster(r, "vta", o, WINDOW, neuron=2), "from 0 to 1"),
        (lambda r, o: bg.plot.heat_map(r, "vta", o[:0], WINDOW), "none to draw"),
        (lambda r, o: bg.plot.learning(r, "vta", o, block=0), "block: got 0"),
    ],
)
def test_a_mistake_is_named(spiking, call, message):
    with pytest.raises(bg.DescriptionError, match=message):
        call(spiking, spiking.onsets(cue="tone"))

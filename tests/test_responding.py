"""Cumulative records and learning curves draw what the tables hold."""

import io

import numpy as np
import pandas as pd
import pytest
from toy_agents import EXTINCTION, FOOD, Learner, Metronome, Scripted, experiment, operant, run

import basalganglia as bg
from basalganglia.plot.responding import cumulative_record, learning_curve


def test_a_record_steps_at_each_press_and_ticks_only_earned_outcomes():
    free = {"kind": "fixed_time", "interval": "7 s", "outcome": "food"}
    training = operant(schedule=FOOD | {"ratio": 10}, sessions=2, free=free)
    results = run(experiment(training, operant("test", EXTINCTION, probe=True)), Metronome())
    _, _, _, steps, ticks = cumulative_record(results, "press").axes[0].lines
    assert steps.get_xydata()[[0, 1, -1]] == pytest.approx(
        np.array([[1, 0], [62 / 60, 1], [2, 30]])
    )
    assert ticks.get_xydata() == pytest.approx(np.array([[4 / 3, 10], [5 / 3, 20], [2, 30]]))


def test_a_replay_on_a_late_clock_is_binned_and_drawn_from_its_own_start():
    log = pd.DataFrame({"time_s": [90_010, 90_150], "event": "pellet"})
    data = bg.replay_experiment(log, outcome="pellet").to_data() | {"response": "lick"}
    results = run(bg.Experiment(**data), Scripted("lick", [6, 30, 90]))
    assert list(results.rates("lick", bin_width="1 min")["responses"]) == [2, 1, 0]
    steps = cumulative_record(results, "lick").axes[0].lines[0]
    assert list(steps.get_xdata()[1:4]) == pytest.approx([0.1, 0.5, 1.5])


def test_a_curve_joins_the_means_of_each_session_or_bin():
    results = run(experiment(operant(duration="2 min", sessions=3)), Learner(), subjects=3)
    (line,) = learning_curve(results, "press").axes[0].lines
    means = results.rates("press").groupby("session")["per_minute"].mean()
    assert line.get_xydata() == pytest.approx(means.reset_index().to_numpy())
    lines = learning_curve(results, "press", bin_width="1 min").axes[0].lines
    minutes, rates = np.concatenate([each.get_xydata() for each in lines]).T
    assert list(minutes) == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
    assert rates.reshape(3, 2).mean(axis=1) == pytest.approx(means)


def test_a_binned_curve_stops_when_the_first_animal_leaves():
    results = run(experiment(operant(duration="9 min", max_outcomes=20)), Learner(), subjects=4)
    durations_s = results.sessions["duration_s"]
    (line,) = learning_curve(results, "press", bin_width="5 s").axes[0].lines
    assert len(line.get_xdata()) == np.ceil(durations_s.min() / 5) < durations_s.max() / 5


@pytest.mark.parametrize("plot", [cumulative_record, learning_curve])
def test_silent_animals_and_odd_names_are_drawn_and_mistakes_are_named(plot):
    design = experiment(
        operant(r"$\x$"), factors={"group": [r"$\y$", "_b"]}, actions=["press", "b"]
    )
    results = run(design, Metronome(period_s=99))
    plot(results, "press").savefig(io.BytesIO(), format="png", dpi=30)
    for action, message in (("pull", "Choose from"), ("b", "no chosen phase offers")):
        with pytest.raises(bg.DescriptionError, match=message):
            plot(results, action)


@pytest.mark.parametrize("repeats", [1, 4])
def test_the_legend_of_four_groups_is_inside_the_figure(repeats):
    factors = {"surgery": ["sham", "dorsolateral" * repeats], "reward": ["valued", "devalued"]}
    figure = learning_curve(run(experiment(operant(), factors=factors), Metronome()), "press")
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert figure.bbox.count_contains(legend.get_window_extent().corners()) == 4

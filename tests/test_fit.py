"""Fitting: likelihoods against the simulated agents and by hand, and recovery."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats
from toy_agents import run

import basalganglia as bg
from basalganglia import models
from basalganglia.models.controller import Controller
from basalganglia.studies.fitting import candidates
from basalganglia.studies.fitting.choices import choices_in
from basalganglia.studies.fitting.search import Range, maximise

VALUES = {
    "learning_rate": 0.4, "inverse_temperature": 4, "perseveration": 0.2, "discount": 0.9,
    "trace_decay": 0.7, "weight": 0.3, "transition_rate": 0.05, "actor_rate": 0.25, "alpha": 0.35,
    "beta": 0.8, "attention_rate": 0.3, "prior_variance": 0.5, "diffusion_variance": 0.05,
    "noise_variance": 2,
}  # fmt: skip


def fit(data, model="q_learning", **keys):
    return bg.fit(data, model, workers=1, progress=False, **keys)


def by_hand(rate, beta, choices, rewards, options=2):
    values, total = np.zeros(options), 0.0
    for choice, reward in zip(choices, rewards, strict=True):
        total += special.log_softmax(beta * values)[choice]
        values[choice] += rate * (reward - values[choice])
    return total


@pytest.fixture(scope="module")
def bandit():
    parameters = {"learning_rate": 0.3, "inverse_temperature": 5}
    return choices_in(run("bandit_drift", "q_learning", subjects=2, parameters=parameters))


@pytest.mark.parametrize("protocol", ["bandit_drift", "two_step"])
@pytest.mark.parametrize("model", candidates.CHOICE_MODELS)
def test_the_likelihood_has_the_probabilities_that_the_agent_chose_with(
    model, protocol, monkeypatch
):
    used, decide = [], Controller.decide

    def spy(self, state):
        if action := decide(self, state):
            used.append(self.probabilities[action])
        return action

    monkeypatch.setattr(Controller, "decide", spy)
    parameters = {
        key: VALUES[key] for key in candidates.adjustable(model, protocol == "two_step")[1]
    }
    found = fit(run(protocol, model, parameters=parameters), model, parameters=parameters)
    # The successor agent breaks its first ties at random, and the likelihood averages over them.
    skip, tolerance = (100, 1e-3) if (model, protocol) == ("successor", "two_step") else (0, 1e-7)
    assert found.trials["probability"][skip:].tolist() == pytest.approx(used[skip:], abs=tolerance)
    assert found.fits["log_likelihood"][0] == pytest.approx(np.log(found.trials.probability).sum())


@pytest.mark.parametrize("model", candidates.CURVE_MODELS)
def test_a_curve_has_the_predictions_of_the_agent(model):
    def trial(name, probability):
        cues = [{"name": cue, "duration": "1 s"} for cue in name.split("+")]
        food = {"name": "food", "at": "1 s", "probability": probability}
        return {"name": name, "count": 12, "cues": cues, "outcomes": [food]}

    trials = [trial("tône", 0.8), trial("AB", 0.3), trial("tône+AB", 0.5)]
    phase = {"name": "pairing", "intertrial": "30 s", "trials": trials}
    design = bg.Experiment(cues=["tône", "AB"], outcomes={"food": 1}, phases=[phase])
    values = VALUES | ({"learning_rate": 0.02} if model.startswith("td") else {})
    parameters = {key: values[key] for key in candidates.adjustable(model, False)[1]}
    results = run(design, model, parameters=parameters)
    table = results.trials.assign(
        reward=results.deliveries["delivered"], response=2 + 3 * results.trials["prediction"]
    )
    row = fit(table, model, columns={"cue": "trial_type"}, parameters=parameters).fits.iloc[0]
    assert row[["baseline", "gain", "noise"]].tolist() == pytest.approx([2, 3, 0], abs=1e-5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.floats(-5, 5)), max_size=30),
    st.floats(0, 1),
    st.floats(0, 10),
)
def test_any_three_armed_bandit_has_the_likelihood_written_by_hand(trials, rate, beta):
    table = pd.DataFrame([(0, 1), (1, 1), (2, 1), *trials], columns=["choice", "reward"])
    fixed = {"learning_rate": rate, "inverse_temperature": beta}
    expected = by_hand(rate, beta, table["choice"], table["reward"], options=3)
    assert fit(table, parameters=fixed).fits["log_likelihood"][0] == pytest.approx(expected)


def test_the_fit_is_the_peak_that_another_optimiser_finds(bandit):
    own = bandit[bandit["subject"] == 1]
    choices, rewards = pd.factorize(own["choice"])[0], own["reward"].to_numpy()
    peak = optimize.minimize(lambda x: -by_hand(*x, choices, rewards), [0.3, 5], method="SLSQP")
    row = fit(bandit).fits.iloc[0]
    assert row[["learning_rate", "inverse_temperature"]].tolist() == pytest.approx(peak.x, rel=5e-3)
    assert row["log_likelihood"] == pytest.approx(-peak.fun, abs=1e-4)
    assert [row["aic"], row["bic"]] == pytest.approx(2 * peak.fun + np.array([4, 2 * np.log(300)]))
    assert row["identifiable"]


def test_intervals_of_a_correlated_gaussian_are_its_marginal_ones():
    normal = stats.multivariate_normal([0.4, 3], [[0.01, 0.04], [0.04, 0.25]])
    optimum = maximise(normal.logpdf, [Range(0, 1), Range(0, 100, bend=5)], starts=3)
    assert optimum.low == pytest.approx([0.4 - 0.196, 3 - 0.98], rel=0.01)
    assert optimum.high == pytest.approx([0.4 + 0.196, 3 + 0.98], rel=0.01)


def test_rewards_in_points_change_only_the_unit_of_the_inverse_temperature(bandit):
    unit, points = (fit(bandit.assign(reward=bandit["reward"] * k)).fits for k in (1, 500))
    assert list(points["learning_rate"]) == pytest.approx(list(unit["learning_rate"]), rel=1e-3)
    assert list(points["inverse_temperature"] * 500) == pytest.approx(
        list(unit["inverse_temperature"]), rel=1e-3
    )


def test_a_curve_in_blocks_gives_its_rate_and_scale():
    mean = (1 - 0.95 ** np.arange(80)).reshape(8, 10).mean(axis=1)
    noise = np.random.default_rng(1).normal(0, 0.01, 8)
    table = pd.DataFrame({"response": 1 + 4 * mean + noise})
    row = fit(table, "rescorla_wagner", block=10, always_rewarded=True).fits.iloc[0]
    assert row[["alpha", "baseline", "gain"]].tolist() == pytest.approx([0.05, 1, 4], rel=0.03)
    assert row["alpha_low"] < 0.05 < row["alpha_high"]


def test_each_outcome_has_its_own_gain_and_intervals_cover_with_few_points():
    curve = (1 - 0.95 ** np.arange(60)).reshape(6, 10).mean(axis=1)
    cells = [(rat, at, us, 1 + gain * curve[at]) for rat in range(100) for at in range(6)
             for us, gain in (("pellet", 4), ("sucrose", 1))]  # fmt: skip
    table = pd.DataFrame(cells, columns=["subject", "trial", "cue", "response"])
    table["response"] += np.random.default_rng(1).normal(0, 0.1, len(table))
    keys = {"columns": {"cue": "cue", "outcome": "cue"}, "block": 10, "always_rewarded": True}
    fits = fit(table, "rescorla_wagner", starts=2, **keys).fits
    assert list(fits[["gain_pellet", "gain_sucrose"]].median()) == pytest.approx([4, 1], abs=0.05)
    assert ((fits["alpha_low"] < 0.05) & (fits["alpha_high"] > 0.05)).mean() >= 0.9


def test_learning_rates_are_recovered_from_600_trials():
    table = bg.parameter_recovery(subjects=30, trials=600, workers=1, progress=False)
    rates = table[table["parameter"] == "learning_rate"]
    assert rates["true"].corr(rates["fitted"]) >= 0.85
    assert abs((rates["fitted"] - rates["true"]).mean()) < 0.06
    assert table["true"].between(table["low"], table["high"]).mean() > 0.85
    assert len(bg.plot.recovery(table).axes) == 2


def test_a_planner_is_told_from_a_cache_on_the_two_step_task():
    ranges = {"learning_rate": (0.4, 0.7), "inverse_temperature": (5, 10)}
    names = ["sarsa", "model_based"]
    table = bg.model_recovery(names, subjects=4, ranges=ranges, workers=1, progress=False)
    assert (table.query("simulated == fitted")["share"] >= 0.75).all()
    assert len(bg.plot.recovery(table).axes[0].texts) == 4


def test_every_model_is_fitted_or_refused_with_a_reason(bandit):
    for name in set(models.NAMES) - {*candidates.CHOICE_MODELS, *candidates.CURVE_MODELS}:
        with pytest.raises(bg.DescriptionError, match=f"{name} cannot be fitted, since"):
            fit(bandit, name)


def test_recovery_refuses_a_task_without_choices():
    with pytest.raises(bg.DescriptionError, match="give a bandit or two-step task"):
        bg.parameter_recovery("q_learning", "yin2004")


def test_recovery_has_the_limits_of_one_run():
    with pytest.raises(bg.DescriptionError, match="simulated hours in all"):
        bg.parameter_recovery(subjects=5_000, trials=20_000)

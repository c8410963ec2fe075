"""Sweeps, and the robustness study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from toy_agents import EXTINCTION, Learner, Metronome, experiment, operant, paired, pavlovian, run

import basalganglia as bg
from basalganglia.claims import Claim, Measure, Run
from basalganglia.engine.cache import compile_loop
from basalganglia.errors import DivergenceError
from basalganglia.interface import PopulationInfo
from basalganglia.runner import dispatch
from basalganglia.studies import grid, measures, perturbations, survival_page

LESION = {"kind": "lesion", "region": "dopamine", "before": "training"}
DESIGN = experiment(operant(), manipulations=[LESION], record="vta")
RATIO = "phases.training.schedules.press.ratio"


def sweep(design, agent, vary, **keys):
    return bg.sweep(design, agent, vary=vary, **{"subjects": 1, "workers": 1} | keys)


def values(table, measure):
    return table.loc[table["measure"] == measure, "value"].tolist()


def test_a_grid_of_protocol_values_gives_the_counts_worked_out_by_hand(monkeypatch):
    monkeypatch.setattr(dispatch, "_JOBS_AT_ONCE", 4)
    vary = {"phases[0].duration": "21 s:41 s:2", RATIO: np.array([1, 2, 5])}
    table = sweep(experiment(operant()), Metronome(), vary)
    assert list(table)[:3] == ["point", *vary]
    assert values(table, "food_per_session") == [10, 5, 2, 20, 10, 4]
    assert values(table, "press_per_minute") == pytest.approx([600 / 21] * 3 + [1200 / 41] * 3)


def test_each_point_is_an_ordinary_run_of_the_same_animals(tmp_path):
    table = sweep(DESIGN, Learner(), {"lesion.Dopamine": "0, .5"}, subjects=2, out=tmp_path)
    sham, lesioned = (bg.load_results(tmp_path / "points" / name) for name in ("00001", "00002"))
    half = experiment(operant(), manipulations=[LESION | {"fraction": 0.5}], record="vta")
    assert lesioned.store.digest == run(half, Learner(), subjects=2).store.digest
    spikes = sham.spikes("vta").groupby("subject").size()
    assert values(table, "vta_hz") == pytest.approx([*spikes / 2 / 60, 0, 0])
    assert_frame_equal(pd.read_csv(tmp_path / "sweep.csv"), table)


def test_keys_reach_trials_by_name_and_values_left_at_their_default():
    design = experiment(pavlovian(paired("A.B+")))
    key = "phases.pairing.trials.A.B+.outcomes.food.amount"
    table = sweep(design, Learner(), {key: [1, 3], "outcomes.food": [2]})
    first, second = values(table, "prediction_A.B+")
    assert second == 3 * first > 0


def test_the_devaluation_ratio_and_a_users_own_measure():
    devalue = {"kind": "devalue", "outcome": "food", "during": "after"}
    tests = [operant(name, EXTINCTION, "61 s") for name in ("before", "after")]
    design = experiment(operant(), *tests, manipulations=[devalue])
    table = sweep(design, Metronome(), {"devalue.food": [0.5, 1]})
    assert values(table, "devaluation_ratio") == [1, 0.5]
    own = measures.take(run(design, Metronome()), lambda results: results.rates("press"))
    assert values(own, "responses")[1:] == [30, 15]


def test_a_point_without_the_measure_leaves_the_others_their_rows():
    devalue = {"kind": "devalue", "outcome": "food", "during": "after"}
    tests = [operant(name, EXTINCTION, "61 s") for name in ("before", "after")]
    design = experiment(operant(), *tests, manipulations=[devalue])
    table = sweep(design, Metronome(), {"devalue.food": [0, 1]}, measure="devaluation_ratio")
    assert table[["devalue.food", "value"]].to_numpy().tolist() == [[1, 0.5]]
    with pytest.raises(bg.DescriptionError, match="give no devaluation_ratio"):
        sweep(design, Metronome(), {"devalue.food": [0]}, measure="devaluation_ratio")


def test_phases_are_listed_as_they_ran_so_that_the_figure_has_the_last():
    names = ["training", "retraining"]
    design = experiment(*(pavlovian(paired("A+"), name=name) for name in names))
    table = sweep(design, Learner(), {"outcomes.food": [1, 2]}, measure="prediction_A+")
    assert list(table["phase"]) == names * 2
    assert bg.plot.sweep(table).axes[0].get_title() == "retraining"


def test_a_population_without_cells_has_no_rate():
    class Cueless(Learner):
        def populations(self, world):
            return [*super().populations(world), PopulationInfo("cues", "cues", 0)]

    results = run(experiment(operant(), record=["vta", "cues"]), Cueless(), subjects=1)
    assert np.isnan(values(measures.take(results), "cues_hz")).tolist() == [True]


def test_a_sweep_of_a_circuit_compiles_once():
    design = experiment(operant(duration="2 s"), manipulations=[LESION], record="vta")
    run(design, "two_loops", parameters={"populations.vta.bias": "55 mV"})
    compiled = compile_loop.cache_info().misses
    vary = {"populations.vta.bias": ["40 mV", "70 mV"], "lesion.dopamine": [0, 1]}
    low, none, high, _ = values(sweep(design, "two_loops", vary), "vta_hz")
    assert compile_loop.cache_info().misses == compiled
    assert none == 0
    assert low < high


@pytest.mark.parametrize(
    ("vary", "keys", "message"),
    [
        ({}, {}, "Give keys with their values"),
        ({"lesion.dls": [0]}, {}, "no manipulation 'lesion.dls'. Choose from: lesion.dopamine"),
        ({"lesion.dopamine": [0, 2]}, {}, r"at lesion.dopamine=2, manipulations\[0\].fraction"),
        ({"lesion.dopamine": [0], "manipulations.0.fraction": [1]}, {}, "the same value"),
        ({"phases.trianing.sessions": [1]}, {}, "Choose from: 0, training"),
        ({"outcomes.fod": [1]}, {}, "Choose from: food"),
        ({RATIO: "1,,2"}, {}, "one or more numbers"),
        ({RATIO: "1,1.0"}, {}, "comes twice"),
        ({RATIO: "1:5"}, {}, "FIRST:LAST:COUNT"),
        ({RATIO: "1:5:99999999999"}, {}, "limit is 10,000"),
        ({RATIO: range(1, 2000)}, {"subjects": 100}, "199,900 animals in all"),
        ({RATIO: range(10**9)}, {}, "1,000,000,000 points"),
        ({"phases.0.sessions": range(1, 10_001)}, {}, r"8\d\d,\d+ simulated hours in all"),
        ({RATIO: [1]}, {"parameters": 3}, "Give a dict"),
        ({RATIO: [1]}, {"measure": "speed"}, "Choose from: food_per_session"),
        ({"period_s": [1]}, {}, "does not apply to your own agent"),
    ],
)
def test_a_mistake_is_refused_before_a_folder_is_made(tmp_path, vary, keys, message):
    with pytest.raises(bg.DescriptionError, match=message):
        sweep(DESIGN, Learner(), vary, out=tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_holds_anything_else_is_left_alone(tmp_path):
    sweep(DESIGN, Learner(), {RATIO: [1]}, out=tmp_path / "first")
    before = (tmp_path / "first" / "sweep.csv").read_bytes()
    for vary, keys, message in [
        ({RATIO: [2]}, {"out": tmp_path / "first"}, "not the same points"),
        ({RATIO: [1]}, {"out": tmp_path / "first", "seed": 1}, "not the same runs"),
        ({RATIO: [1]}, {"out": tmp_path}, "files that are not a sweep"),
    ]:
        with pytest.raises(bg.DescriptionError, match=message):
            sweep(DESIGN, Learner(), vary, **keys)
    assert (tmp_path / "first" / "sweep.csv").read_bytes() == before


def test_a_point_that_diverges_is_named():
    class Fragile(Learner):
        def end_session(self):
            if self.silent:
                raise DivergenceError("runaway firing")

    with pytest.raises(DivergenceError, match=r"^at lesion.dopamine=1: runaway firing"):
        sweep(DESIGN, Fragile(), {"lesion.dopamine": [0, 1]})


def test_typed_values_become_numbers_or_stay_text():
    typed = grid.points({"a": "3, 0.5, .25, true, listed, 2 mV, 2:4:2"})
    assert [point["a"] for point in typed] == [3, 0.5, 0.25, True, "listed", "2 mV", 2, 4]


def test_the_figure_has_the_means_as_curves_or_a_heat_map():
    design = experiment(operant(duration="21 s"))
    table = sweep(design, Metronome(), {RATIO: [5, 1], "phases.0.duration": ["21 s", "41 s"]})
    image = bg.plot.sweep(table, "food_per_session").axes[0].images[0]
    assert image.get_array().tolist() == [[2, 10], [4, 20]]
    axes = bg.plot.sweep(table[table[RATIO] == 1], "food_per_session").axes[0]
    assert axes.lines[0].get_xydata().tolist() == [[21, 10], [41, 20]]
    assert axes.get_xlabel() == "phases.0.duration (s)"


def test_every_tuned_parameter_is_dealt_once_up_and_once_down():
    circuit = bg.load_circuit("critic")
    tuned = {key: each for key, each in circuit.parameters().items() if each.basis == "tuned"}
    possible, impossible = perturbations.changes(circuit, 0.2)
    samples = perturbations.deal(circuit, possible, 7, seed=1)
    dealt = [(change.key, change.step) for sample in samples for change in sample]
    untried = [(change.key, change.step) for change in impossible]
    assert sorted(dealt + untried) == sorted((key, s) for key in tuned for s in (-0.2, 0.2))
    assert len(untried) < len(dealt) / 5
    for sample in samples:
        changed = circuit.with_parameters(perturbations.settings(sample)).parameters()
        for key, step, _ in sample:
            assert float(changed[key]) == pytest.approx(float(tuned[key]) * (1 + step), rel=0.1)


def test_robustness_finds_the_change_that_breaks_a_claim(tmp_path):
    circuit = bg.load_circuit("two_loops")
    plain = {key: each.value for key, each in circuit.parameters().items()}
    bias = {"value": plain["populations.vta.bias"], "basis": "tuned", "tuned_on": ["rest"]}
    circuit = circuit.with_parameters(plain | {"populations.vta.bias": bias, "body.variation": 0})
    rest = experiment(operant(duration="5 s"), record="vta")
    usual = len(run(rest, circuit, seed=1).spikes("vta"))

    def check(results):
        yield Measure("spikes / usual", len(results.spikes("vta")) / usual, at_least=1)

    runs = [Run("yin2004", edit=lambda data: rest.to_data())]
    claim = Claim(name="fires", finding="", source="", mark="tuned", runs=runs, check=check)
    broken = replace(claim, name="empty", check=lambda results: results.spikes("dls"))
    table = bg.robustness(claim, broken, model=circuit, seed=1, workers=1, out=tmp_path)
    assert dict(table.loc[table["claim"] == "fires", ["changes", "holds"]].to_numpy()) == {
        "": True,
        "populations.vta.bias +20%": True,
        "populations.vta.bias -20%": False,
    }
    survival_page.publish(table, tmp_path / "page.md")
    page = (tmp_path / "page.md").read_text()
    assert "| `fires` | holds | 1 of 2 | 1.0 |" in page
    assert "| `empty` | fails | 0 of 2 |" in page
    assert len(pd.read_csv(tmp_path / "page.csv")) == 6

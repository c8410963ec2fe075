"""What every textbook model promises: live parameters, refusals, saving, and the comparison."""

import subprocess
import sys

import pandas as pd
import pytest
from numba import config
from toy_agents import run

import basalganglia as bg
from basalganglia.cli import main
from basalganglia.models.compiling import compiled
from basalganglia.models.parameters import OneOf, Seconds, Whole

CHOOSERS = bg.models.NAMES[7:]
CUES = [{"name": "AB", "duration": "1 s"}, {"name": "tône", "at": "0.2 s", "duration": "0.4 s"}]
FOOD = [{"name": "food", "at": "1.2 s", "probability": 0.8}]
TRIALS = {
    "trials": [
        {"name": "both", "count": 6, "cues": CUES, "outcomes": FOOD},
        {"name": "one", "count": 6, "cues": CUES[:1], "outcomes": FOOD},
    ],
    "intertrial": "6 s",
    "context": ["box"],
}
RUNS = {"runs": 15, "intertrial": "1 s", "baits": {"goal": "food"}}
PAYS = {"kind": "random_ratio", "ratio": 2, "outcome": "food"}
BOX = {"duration": "1 min", "schedules": {"x": PAYS}}
MAZE = {
    "start": "a",
    "moves": [
        {"from": "a", "action": "x", "to": {"b": 0.7, "c": 0.3}},
        {"from": "a", "action": "y", "to": "c"},
        {"from": "b", "action": ["x", "y"], "to": "goal"},
        {"from": "c", "action": "x", "to": "a"},
        {"from": "c", "action": "y", "to": "pit"},
    ],
    "places": {"b": {"cue": {"AB": 0.5, "tône": 0.5}}},
}
CASES = [(name, "trials") for name in (*bg.models.NAMES[:7], "belief_td")]
CASES += [(name, "maze") for name in CHOOSERS]


def design(kind, *phases, cues=("AB", "tône", "box"), outcomes=("food",), **keys):
    body = {"trials": TRIALS, "maze": RUNS, "box": BOX}[kind]
    keys |= {"response": "lick"} if kind == "trials" else {"actions": ["x", "y"]}
    return bg.Experiment(
        cues=cues,
        outcomes=dict.fromkeys(outcomes, 2),
        maze=MAZE if kind == "maze" else None,
        phases=[body | each for each in phases or [{"name": "first"}]],
        **keys,
    )


def output(experiment, model, parameters):
    results = run(experiment, model, subjects=1, parameters=parameters)
    return results.events.to_csv() + results.trials.to_csv()


def other_value(key, parameter, now):
    if isinstance(parameter, OneOf):
        return parameter.options[1]
    if isinstance(parameter, Whole):
        return 1
    if isinstance(parameter, Seconds):
        return {"span": "0.5 s", "gap": "0 s"}.get(key, "0.3 s")
    return {"search_noise": 10, "epsilon": 0.9, "effort": 1}.get(key, now / 5 if now else 0.9)


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_every_parameter_changes_the_output(name, kind):
    idle = []
    for key, parameter in bg.models.named(name, design(kind)).declared().items():
        in_box = "in a box" in parameter.meaning
        experiment = design("box" if in_box else kind)
        rule = {"choice": parameter.rule} if getattr(parameter, "rule", None) else {}
        changed = rule | {key: other_value(key, parameter, parameter.default)}
        if output(experiment, name, rule) == output(experiment, name, changed):
            idle.append(key)
    assert idle == []


@pytest.mark.parametrize(("name", "kind"), [*CASES, ("successor", "box")])
def test_saving_probing_and_sampling_change_nothing(name, kind):
    parameters = {"variation": 0.3} | ({} if kind == "trials" else {"curiosity": 0.5})
    first, second = {"name": "first"}, {"name": "second"}
    plain = run(design(kind, first, second), name, subjects=1, parameters=parameters)
    model = bg.models.named(name, plain.experiment)().instructed(plain.experiment)
    signals = dict.fromkeys(model.signals(plain.recipe.world), "3 Hz")
    watched = design(kind, first, {"name": "probe", "probe": True}, signals=signals)
    trained = run(watched, name, subjects=1, parameters=parameters)
    resumed = run(design(kind, second), None, subjects=1, start=trained)
    for table in ("events", "trials"):
        expected = getattr(plain, table).query("phase == 'second'").reset_index(drop=True)
        pd.testing.assert_frame_equal(getattr(resumed, table), expected, atol=1e-9)


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_saved_animals_keep_what_they_know_in_a_larger_world(name, kind):
    trained = run(design(kind), name, subjects=1)
    larger = design(kind, cues=("new", "AB", "tône", "box"), outcomes=("water", "food"))
    same, grown = (run(each, None, subjects=1, start=trained) for each in (design(kind), larger))
    assert list(grown.trials["prediction"]) == pytest.approx(list(same.trials["prediction"]))


def test_a_probe_learns_as_the_animal_itself_would():
    phases = [[{"name": "first"}, {"name": "second", "probe": probe}] for probe in (False, True)]
    for name in CHOOSERS:
        assert len({output(design("maze", *each), name, {}) for each in phases}) == 1


LESION = [{"kind": "lesion", "region": "dls", "before": "first"}]


@pytest.mark.parametrize(
    ("experiment", "model", "options", "message"),
    [
        (design("maze"), "rescorla_wagner", {}, "only predicts"),
        (design("box"), "td_csc", {}, "only predicts"),
        (design("trials"), "q_learning", {}, "has no actions"),
        (design("box"), "belief_td", {}, "neither"),
        (design("box", response="lick"), "sarsa", {}, "no conditioned response"),
        (design("trials", manipulations=LESION), "kalman", {}, "kalman has no brain regions"),
        (design("trials", signals={"habit": "1 Hz"}), "kalman", {}, "no signal 'habit'"),
        (design("trials", {"name": "p", "intertrial": "0.1 s"}), "kalman", {}, "cannot tell"),
        (design("maze"), "qlearning", {}, "q_learning"),
        (design("maze"), "sarsa", {"engine": "brian2"}, "only circuits"),
        (design("maze"), "sarsa", {"parameters": {"alpha": 1}}, "learning_rate"),
        (design("maze"), "sarsa", {"parameters": {"discount": 2}}, "from 0 to 1"),
        (design("maze"), "sarsa", {"parameters": {"discount": "nan"}}, "from 0 to 1"),
        (design("maze"), "sarsa", {"parameters": {"step": 1}}, "no unit"),
        (design("maze"), "sarsa", {"parameters": {"epsilon": 0.2}}, "epsilon_greedy"),
        (design("trials"), "rescorla_wagner", {"parameters": {"alpha.A": 1}}, "no cue 'A'"),
    ],
)
def test_a_model_refuses_before_the_run(experiment, model, options, message, tmp_path):
    with pytest.raises(bg.DescriptionError, match=message):
        run(experiment, model, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_saved_weights_are_not_read_on_another_clock():
    trained = run(design("trials"), "td_csc", subjects=1)
    with pytest.raises(bg.DescriptionError, match="step"):
        run(design("trials"), None, subjects=1, start=trained, parameters={"step": "10 ms"})


def test_a_changed_model_does_not_come_back_as_the_shipped_one():
    class Changed(bg.models.RescorlaWagner):
        def learn(self, present, outcome):
            return super().learn(present, 2 * outcome)

    trained = run(design("trials"), Changed())
    with pytest.raises(bg.DescriptionError, match="your own agent"):
        run(design("trials"), None, start=trained)


def test_divergence_is_an_error_and_not_a_result():
    trials = [TRIALS["trials"][0] | {"count": 200}]
    long = design("trials", {"name": "p", "trials": trials, "intertrial": "0.3 s"})
    with pytest.raises(bg.DescriptionError, match="without bound"):
        run(long, "rescorla_wagner", parameters={"alpha": 1, "beta": 1})


def test_a_model_does_not_import_the_circuit_simulator():
    code = (
        "import sys, basalganglia as bg; bg.run('blocking', 'td_csc', subjects=1, progress=False);"
        "sys.exit('brian2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_compile_cache_is_made_again(suffix, tmp_path, monkeypatch):
    def compiled_anew():
        return compiled()(lambda number: 2 * number)

    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    compiled_anew()(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:100])
    for hits in (0, 1):
        double = compiled_anew()
        assert double(21) == 42
        assert double.stats.cache_hits.total() == hits


def compare(*arguments, **options):
    return bg.compare(*arguments, subjects=2, workers=1, progress=False, **options)


def test_a_comparison_gives_each_model_the_same_trials_and_its_own_results():
    comparison = compare(design("trials"), parameters={"kalman": {"noise_variance": 3}})
    assert set(comparison.refused) == set(CHOOSERS) - {"belief_td"}
    orders = comparison.trials.groupby("model")["trial_type"].agg(tuple)
    assert (len(orders), orders.nunique()) == (8, 1)
    alone = run(design("trials"), "kalman", subjects=2, parameters={"noise_variance": 3})
    pd.testing.assert_frame_equal(comparison["kalman"].trials, alone.trials)


@pytest.mark.parametrize(
    ("models", "message"),
    [(["sarsa", "kalman"], "only predicts"), (["sarsa", "Sarsa"], "two are"), ("sarsa", "a list")],
)
def test_a_comparison_is_checked_before_anything_is_written(models, message, tmp_path):
    with pytest.raises(bg.DescriptionError, match=message):
        compare(design("maze"), models, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_lesion_is_the_only_reason_given_when_no_model_can_run_it():
    with pytest.raises(bg.DescriptionError, match=r"run this. \S+ manipulations.*no brain regions"):
        compare(design("box", manipulations=LESION))


@pytest.mark.parametrize("kind", ["maze", "box"])
def test_a_comparison_is_drawn_with_a_panel_for_each_model(kind, tmp_path):
    models = {"../slow": bg.models.Sarsa(learning_rate=0.01), "$fast$": "sarsa"}
    comparison = compare(design(kind), models, out=tmp_path / "out")
    figure = bg.plot.comparison(comparison)
    figure.savefig(tmp_path / "out" / "figure.png", dpi=30)
    assert [axes.get_title() for axes in figure.axes[:2]] == list(models)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_command_writes_the_figure_and_the_curves(tmp_path, capsys):
    command = ["compare", "acquisition", "--model", "rescorla_wagner,td_csc", "--subjects", "1"]
    with pytest.raises(SystemExit) as ending:
        main([*command, "--set", "rescorla_wagner.beta=1", "--out", str(tmp_path)])
    assert not ending.value.code
    assert "td_csc" in capsys.readouterr().out
    curves = pd.read_csv(tmp_path / "curves.csv").query("series == 'A+' and position == 2")
    assert list(curves["value"]) == pytest.approx([0.3, 0.1])
    assert (tmp_path / "comparison.png").stat().st_size > 0


def test_a_comparison_leaves_a_folder_of_other_files_alone(tmp_path):
    (tmp_path / "curves.csv").write_text("mine")
    with pytest.raises(bg.DescriptionError, match="not a comparison"):
        compare(design("maze"), ["sarsa"], out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

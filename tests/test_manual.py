"""The examples in the pages on file formats, models and tasks."""

import tomllib

import pytest
from pages import DOCS, examples, script
from toy_agents import Learner, run

import basalganglia as bg


def experiment_on(page):
    return bg.Experiment(**tomllib.loads(examples(page, "toml")[0]))


def test_the_example_file_runs():
    results = run(experiment_on("experiments.md"), Learner())
    assert list(results.sessions["phase"].unique()) == ["conditioning", "training", "test"]


def test_the_example_objects_are_valid():
    assert script("experiments.md")["shorter"].subjects == 1


def test_the_example_of_parameters_loads(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(examples("circuit-files.md", "toml")[0])
    assert bg.load_circuit(path).plasticity["habit_d1"].dip_rate.basis == "assumed"


def test_the_example_model_shows_no_blocking(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    strengths = script("own-agent.md")["test"].groupby(["model", "trial_type"])["prediction"].mean()
    assert strengths["BushMosteller", "X"] == pytest.approx(1 - 0.9**30)
    assert strengths["rescorla_wagner", "X"] == pytest.approx(0, abs=0.001)
    assert (tmp_path / "blocking.png").stat().st_size > 0


def test_the_example_task_pays_only_spaced_presses():
    results = script("own-task.md")["results"]
    events = bg.load_results(results.folder).events
    presses = events[events["kind"] == "action"]
    gaps_s = presses.groupby(["subject", "session"])["time_s"].diff().fillna(presses["time_s"])
    assert 0 < (events["kind"] == "outcome").sum() == (gaps_s >= 3).sum() < len(presses)


def test_the_example_maze_has_the_values_that_its_page_gives():
    experiment = experiment_on("mazes.md")
    values = bg.models.exact_values(experiment).query("place == 'fork'")
    assert list(values["q"]) == pytest.approx([2.8, 1.0])
    assert len(run(experiment, "dyna").runs("reversal")) == 40


def test_the_examples_on_models_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(script("models.md")["comparison"]) == ["rescorla_wagner", "td_csc"]


@pytest.mark.parametrize("name", [*bg.models.NAMES, "BeliefTimingTD"])
def test_the_page_on_models_names_every_parameter(name):
    model = bg.models.named(name) if name.islower() else getattr(bg.models, name)
    page = (DOCS / "models.md").read_text("utf-8")
    assert [key for key in [model.name, *model.declared()] if f"`{key}`" not in page] == []

"""The examples in the manual that run on the circuit, cut down to seconds."""

import re
from pathlib import Path

import pytest
from pages import examples, script

import basalganglia as bg


def shortened(experiment):
    if not isinstance(experiment, bg.Experiment):
        experiment = bg.load_experiment(experiment)
    data = experiment.to_data()
    for phase in data["phases"]:
        cuts = {"sessions": 1, "duration": "4 s", "runs": 1}
        phase |= {key: value for key, value in cuts.items() if key in phase}
        if "runs" in phase:
            phase["timeout"] = "10 s"
        for trial in phase.get("trials", ()):
            trial["count"] = min(trial.get("count", 1), 5)
    return bg.Experiment(**data)


@pytest.fixture(autouse=True)
def _short_runs(tmp_path, monkeypatch):
    whole_run = bg.run

    def short_run(experiment, *model, **options):
        return whole_run(shortened(experiment), *model, **options | {"subjects": 2, "workers": 1})

    monkeypatch.setattr(bg, "run", short_run)
    monkeypatch.chdir(tmp_path)


def test_the_readme_runs(capsys):
    script("../README.md")
    assert "devaluation_ratio" in capsys.readouterr().out
    assert Path("devaluation.png").is_file()


def test_the_tutorial_prints_the_columns_that_it_shows(capsys):
    Path("thalamus.toml").write_text(examples("tutorial.md", "toml")[0])
    script("tutorial.md")
    shown = "".join(examples("tutorial.md", "text"))
    words = re.compile(r"\b(?!NaN|inf)[A-Za-z_]+")
    assert words.findall(capsys.readouterr().out) == words.findall(shown)
    assert Path("thalamus.png").is_file()


def test_the_rival_circuit_runs():
    Path("mine.toml").write_text(examples("own-circuit.md", "toml")[0])
    ratios = script("own-circuit.md")["ratios"]
    assert list(ratios["mine.toml"].index) == ["sham", "dls", "va", "il", "dms"]


@pytest.mark.parametrize(
    ("page", "pictures"),
    [("dopamine.md", {"licks", "learning", "weights"}), ("planning.md", {"routes", "map"})],
)
def test_a_page_draws_its_pictures(page, pictures):
    script(page)
    assert {path.stem for path in Path().glob("*.png")} == pictures


def test_the_page_on_results_runs():
    for name, text in zip(("train", "test"), examples("lesions.md", "toml"), strict=True):
        Path(f"{name}.toml").write_text(text)
    bg.run("train.toml", out="trained")
    names = script("results.md")
    assert len(names["counts"]) == len(names["omitted"]) == 10
    assert list(names["tested"].sessions["phase"].unique()) == ["valued", "devalued"]

"""The examples in the pages on lesions, statistics and claims, at a small size."""

import re
from pathlib import Path

import pytest
from pages import examples
from toy_agents import Learner

import basalganglia as bg
from basalganglia.claims import verification


def follow(page, subjects):
    names = {}
    exec("\n".join(examples(page, "python")).replace("subjects=8", f"subjects={subjects}"), names)
    return names


@pytest.fixture(autouse=True)
def _one_worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def test_the_lesion_study_runs_on_the_circuit():
    for name, text in zip(("train", "test"), examples("lesions.md", "toml"), strict=True):
        Path(f"{name}.toml").write_text(re.sub(r'duration = "\d+ min"', 'duration = "5 s"', text))
    names = follow("lesions.md", subjects=1)
    assert list(names["tested"].devaluation_summary()["test_interventions"]) == [
        "none", "lesion dms", "inactivate pl",
    ]  # fmt: skip
    assert len(names["screen"].devaluation_summary()) == 7
    assert Path("lesions.png").is_file()


def test_the_statistics_examples_run(monkeypatch):
    run = bg.run
    monkeypatch.setattr(bg, "run", lambda name, **keys: run(name, Learner(), **keys), raising=False)
    names = follow("statistics.md", subjects=2)
    assert list(names["interaction"]["comparison"]) == ["lesion"]
    assert names["size"].low < names["size"].value < names["size"].high


def test_the_example_claim_fails_on_an_agent_that_lesions_do_not_slow(monkeypatch):
    prepare = verification.prepare
    monkeypatch.setattr(verification, "prepare", lambda e, _, **keys: prepare(e, Learner(), **keys))
    verdict = follow("checking-claims.md", subjects=2)["verdict"]
    assert [measure.holds for measure in verdict.measures] == [False, True]

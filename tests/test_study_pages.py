"""The examples in the pages on sweeps, power and fitting.

A toy stands in for the circuit, and its training is cut short.
"""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from pages import DOCS, examples
from toy_agents import Learner, run

import basalganglia as bg
from basalganglia.cli import main
from basalganglia.runner import arguments, job, local
from basalganglia.studies import grid
from basalganglia.studies.fitting.choices import choices_in

DATA = Path(__file__).parents[2] / "shared" / "data"


def call(line):
    words = [word.replace("DATA", str(DATA)) for word in shlex.split(line.replace("\\\n", ""))]
    with pytest.raises(SystemExit) as stopped:
        main(words[1:])
    assert stopped.value.code == 0
    return Path(words[words.index("--out") + 1])


def load_briefly(name):
    cuts = {"training.sessions": 1, "training.max_outcomes": 2, "test.duration": "1 min"}
    cuts = {f"phases.{key}": value for key, value in cuts.items() if name == "yin2004"}
    return grid.apply(cuts, bg.load_experiment(name))[0]


@pytest.fixture(autouse=True)
def _quick(tmp_path, monkeypatch):
    real = job.template_for
    monkeypatch.setattr(job, "template_for", lambda model, *rest: real(model or Learner(), *rest))
    monkeypatch.setattr(local.joblib, "cpu_count", lambda: 1)
    monkeypatch.setattr(arguments, "load_experiment", load_briefly)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("page", "table", "column", "values"),
    [
        ("sweeps.md", "sweep", "lesion.dls", [0, 0.25, 0.5, 0.75, 1]),
        ("power.md", "power", "animals_per_group", [4, 6, 8]),
        ("fitting.md", "fits", "model", ["q_learning", "actor_critic"]),
    ],
)
def test_a_pages_examples_run(page, table, column, values):
    choices_in(run("bandit_drift", "q_learning", subjects=2)).to_csv("choices.csv", index=False)
    out = call(examples(page, "sh")[0])
    assert list(pd.read_csv(out / f"{table}.csv")[column].unique()) == values
    assert (out / f"{table}.png").read_bytes().startswith(b"\x89PNG")
    exec("\n".join(examples(page, "python")), {})
    assert list(Path().glob("*.png"))


@pytest.mark.skipif(not DATA.is_dir(), reason="the public data are not beside the checkout")
@pytest.mark.parametrize(("example", "subjects", "missed"), [(1, 24, 110), (2, 32, 0)])
def test_a_worked_example_gives_the_table_on_its_page(example, subjects, missed):
    out, page = call(examples("fitting.md", "sh")[example]), (DOCS / "fitting.md").read_text()
    assert pd.read_csv(out / "fits.csv")["missed"].sum() == 3 * missed
    for row in pd.read_csv(out / "comparison.csv").itertuples():
        written = re.search(rf"\| {row.model} \| (\S+) \| (\S+) \| (\d+) \|", page).groups()
        found = [row.log_likelihood, row.bic, row.best_for]
        assert list(map(float, written)) == pytest.approx(found, abs=0.3)
        assert row.subjects == subjects

"""The HTML report."""

import re
from html.parser import HTMLParser

import pytest
from pages import script
from scipy import stats
from test_export import conditioning
from test_replay import log, play

import basalganglia as bg
from basalganglia.cli import main


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def run(experiment, model, **options):
    return bg.run(experiment, model, workers=1, progress=False, **options)


def test_names_stay_text_and_the_statistics_agree_with_scipy(tmp_path):
    cue, levels = "<b>$x$", ["<script>1</script>", "=1+1"]
    trials = [
        {
            "name": '"><i>', "count": 10, "only": {"group": level},
            "cues": [{"name": cue, "duration": "1 s"}],
            "outcomes": [{"name": "{{ 7 * 7 }}", "at": "1 s", "probability": chance}],
        }
        for level, chance in zip(levels, (0.8, 0.3), strict=True)
    ]  # fmt: skip
    experiment = bg.Experiment(
        title="</title><b>", cues=[cue], outcomes={"{{ 7 * 7 }}": 1}, factors={"group": levels},
        phases=[{"name": "a & b", "trials": trials, "intertrial": "10 s"}],
    )  # fmt: skip
    results = run(experiment, "rescorla_wagner", subjects=4, parameters={"beta": 0.625})
    table = bg.report(results, tmp_path / "page.html")["predictions"]

    page = Page(tmp_path / "page.html")
    assert not {"b", "i", "script"} & set(page.tags)
    for words in (cue, *levels, "{{ 7 * 7 }}", "beta = 0.625", "4 in each of 2 groups"):
        assert words in page.text
    assert "img" in page.tags
    assert all(link.startswith(("data:image/png", "#")) for link in page.links)
    late = results.trials.query("trial > 8").groupby(["group", "subject"])["prediction"].mean()
    welch = stats.ttest_ind(late[levels[1]], late[levels[0]], equal_var=False)
    assert list(table["mean"]) == pytest.approx([late[level].mean() for level in levels])
    assert list(table.iloc[1][["gap_low", "gap_high", "p"]]) == pytest.approx(
        [*welch.confidence_interval(), welch.pvalue]
    )


def test_a_lesion_is_marked_and_its_silent_cells_count_as_zeros(tmp_path, monkeypatch):
    marked, draw = [], bg.plot.circuit

    def spy(circuit, lesions, mazes):
        marked.extend(lesions)
        return draw(circuit, lesions, mazes=mazes)

    monkeypatch.setattr(bg.plot, "circuit", spy)
    table = bg.report(conditioning(seed=1), tmp_path)["responses of spikes.dopamine"]
    assert marked == ["dopamine"]
    responses = table.query("onset == 'units'").set_index("group")["mean"]
    assert responses["lesion"] == 0 < responses["sham"]
    text = Page(tmp_path / "report.html").text
    assert re.search(r"integrate-and-fire.*Treatments were: lesion dopamine.*seed 1", text)
    assert "Not drawn" not in text


@pytest.mark.parametrize(
    ("experiment", "model", "tables"),
    [("two_step", "hybrid", {"earned", "stays"}), ("adams1981", "q_learning", {"devaluation"})],
)
def test_the_page_suits_the_kind_of_run(experiment, model, tables, tmp_path):
    assert tables <= set(bg.report(run(experiment, model, subjects=2), tmp_path))
    assert ("paired t test" in Page(tmp_path / "report.html").text) == ("devaluation" in tables)


def test_a_circuit_in_a_maze_shows_its_routes_and_its_map(tmp_path):
    data = bg.load_experiment("two_step").to_data()
    data["phases"] = [data["phases"][0] | {"runs": 1}]
    bg.report(run(bg.Experiment(**data), "two_loops"), tmp_path)
    text = Page(tmp_path / "report.html").text
    assert re.search(r"share of runs that made it.*map in the circuit's synapses", text, re.S)
    assert "Not drawn" not in text


def test_a_replay_counts_its_real_animals_and_only_a_report_is_overwritten(tmp_path):
    rows = [(name, t, event) for name in "abc" for t, event in ((1, "tone"), (2, "pellet"))]
    results = play(log(*rows, columns=("subject", "time_s", "event")), subjects=2, out=tmp_path)
    tables = bg.report(results)
    assert (list(tables["events"]["events"]), list(tables["outcomes"]["animals"])) == ([3, 3], [3])
    for arguments, status in (([], "0"), (["--out", str(tmp_path / "recipe.json")], "2")):
        with pytest.raises(SystemExit, match=status):
            main(["report", str(tmp_path), *arguments])
    assert bg.load_results(tmp_path).recipe == results.recipe


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit = script("replay.md")["fit"].sessions.iloc[0]
    assert fit["variance_explained"] > 10 * fit["variance_explained_shifted"] > 0
    assert all(path.is_file() for path in script("report.md")["files"]["path"])

"""The atlas's measures, recordings and command. Its findings are claims, and are run as such."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from toy_agents import Learner, experiment, paired, pavlovian, run

import basalganglia as bg
from basalganglia import atlas
from basalganglia.atlas import prediction, textbook
from basalganglia.atlas.moments import bursts, outcome
from basalganglia.cli import main

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public recordings are not here")


def shortened(name):
    """Return a shipped protocol with one session of each phase and few trials of each type."""
    data = bg.load_experiment(name).to_data()
    for phase in data["phases"]:
        phase["sessions"] = 1
        for trial in phase.get("trials", ()):
            trial["count"] = 2
    return bg.Experiment(**data)


@pytest.fixture(scope="module")
def toy():
    """One of the two vta neurons fires once, 1.1 s into each trial."""
    return run(experiment(pavlovian(), record=["dopamine"]), Learner())


def test_a_burst_is_measured_in_units_of_the_unpredicted_reward():
    free = {"name": "unpredicted", "outcomes": [{"name": "food", "at": "0 s"}]}
    trials = paired(), paired("omitted", probability=0)
    phases = pavlovian(free, name="unpredicted"), pavlovian(*trials)
    results = run(experiment(*phases, record=["vta"]), Learner())
    moments = {
        "given": outcome("pairing", "paired"),
        "omitted": outcome("pairing", delivered=False),
        "both": outcome("pairing"),
    }
    assert list(bursts(results, moments, "vta").iloc[0]) == pytest.approx([1, 0, 0.5])


def test_the_size_fit_has_one_scale_and_no_offset():
    recorded = np.concatenate(list(prediction.RECORDED_HZ.values()))
    assert prediction.size_fit(pd.DataFrame([4 * recorded])) == pytest.approx((0.25, 1))
    assert prediction.size_fit(pd.DataFrame([recorded + 10]))[1] < 0.7


def test_the_td_model_gets_the_same_events_and_starts_with_the_whole_error():
    results = run(shortened("fiorillo2003"), Learner(), seed=5, subjects=2)
    twin = textbook.twin(results)
    pd.testing.assert_frame_equal(twin.deliveries, results.deliveries)
    errors = twin.responses("error", twin.onsets(outcome="juice", phase="unpredicted"))
    assert list(0.4 / 0.05 * errors["response"]) == pytest.approx([1] * 4)


@pytest.mark.parametrize(
    "name", ["fiorillo2003", "hollerman1998", "waelti2001", "tobler2003", "matsumoto2009"]
)
def test_a_figure_is_drawn_from_an_edited_protocol(name):
    results = run(shortened(name), Learner(), subjects=2)
    assert all(axes.has_data() for axes in atlas.figure(name, results).axes)
    assert list(atlas.measures(name, results)["subject"]) == [1, 2]


def test_every_dopamine_protocol_has_a_figure_with_its_script_and_picture():
    protocols = {path.stem for path in (ROOT / "protocols" / "dopamine").glob("*.toml")}
    assert protocols == {name for plate in atlas.PLATES.values() for name in plate.protocols}
    for name in atlas.PLATES.keys() - {"schultz1997"}:
        script = ROOT / "figures" / "atlas" / f"{name}.py"
        assert f'"{name}"' in script.read_text()
        assert script.with_suffix(".png").is_file()


def test_differences_from_a_recording_are_those_worked_by_hand(toy, tmp_path):
    path = tmp_path / "cells.csv"
    rates = {-200: 2, 1200: 14}
    rows = [f"{t};{rates.get(t, 0)}" for t in range(-200, 2000, 200)]
    path.write_text("\n".join(["My cells", "T (ms);Paired", *rows]))
    table = atlas.differences(toy, atlas.read_histograms(path, ["paired"]), "vta")
    food = table[table["event"] == "food"].set_index("source")
    columns = ["baseline", "peak", "latency_s", "response"]
    assert list(food.loc["recorded", columns]) == pytest.approx([2, 14, 0.3, 14 / 3 - 2])
    assert list(food.loc["model", columns]) == pytest.approx([0, 2.5, 0.1, 2.5 / 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t_ms,other\n0,1\n20,2\n", "no column is named for a type of trial"),
        ("t_ms,paired\n0,1\n20,2\n40,2\n80,2\n", "row 5.*equally wide"),
        ("t_ms,paired\n0,1\n", "two bins or more"),
        ("t_ms,paired\n0,1\n20,fast\n", "row 3, column 'paired'"),
        ("seconds,paired\n0,1\n1,2\n", "no column 't_ms'"),
    ],
)
def test_a_faulty_recording_is_refused(tmp_path, text, message):
    (tmp_path / "cells.csv").write_text(text)
    with pytest.raises(bg.DescriptionError, match=message):
        atlas.read_histograms(tmp_path / "cells.csv", ["paired"])


@needs_data
def test_the_recorded_means_in_the_code_are_those_of_the_histograms():
    names = [f"{kind}_{ul:g}" for kind in prediction.RECORDED_HZ for ul in prediction.VOLUMES_UL]
    curves = atlas.read_histograms(DATA, names).set_index("time_s").groupby("trial_type")["value"]
    for name, expected in zip(names, np.ravel(list(prediction.RECORDED_HZ.values())), strict=True):
        curve, reward_s = curves.get_group(name), 1.5 * name.startswith("cued")
        rise = curve.loc[reward_s : reward_s + 0.6].mean() - curve.loc[:0].mean()
        assert rise == pytest.approx(expected, abs=0.35)


@needs_data
def test_the_recorded_photometry_peaks_when_its_source_says():
    curves = atlas.read_photometry(DATA).pivot(index="time_s", columns="trial_type", values="value")
    assert curves["CS+"].idxmax() == pytest.approx(0.24)
    assert curves.loc[0:0.99, "CS-"].mean() / curves.loc[0:0.99, "CS+"].mean() < 0.1


def command(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["figure", *map(str, arguments)])
    return stopped.value.code


def test_the_command_draws_a_users_design_over_their_recording(tmp_path):
    design, cells = tmp_path / "mine.toml", tmp_path / "cells.csv"
    design.write_text(
        'cues = ["tone"]\noutcomes = { juice = 1 }\nrecord = ["dopamine"]\n[[phases]]\n'
        'name = "test"\nintertrial = "3 s"\n[[phases.trials]]\nname = "free"\ncount = 5\n'
        'outcomes = [{ name = "juice", at = "0 s" }]\n'
    )
    cells.write_text("t_ms,free\n-200,5\n0,30\n200,8\n400,5\n")
    options = "--model", "critic", "--subjects", 1, "--workers", 1, "--recording", cells
    assert command(design, "--out", tmp_path / "out", *options) == 0
    assert {path.name for path in (tmp_path / "out").glob("*.png")} == {
        "mine.png", "mine_overlay.png",
    }  # fmt: skip
    assert (pd.read_csv(tmp_path / "out" / "mine_overlay.csv")["r"] > 0.9).all()

    # A repeat replaces what the command wrote, but not once the user has changed it.
    assert command(design, "--out", tmp_path / "out", *options) == 0
    (tmp_path / "out" / "mine_overlay.csv").write_text("my notes")
    assert command(design, "--out", tmp_path / "out", *options) == 2
    assert (tmp_path / "out" / "mine_overlay.csv").read_text() == "my notes"


@pytest.mark.parametrize("name", ["waelti2001.png", "waelti2001.csv"])
def test_the_command_keeps_a_users_file_of_the_same_name(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert command("waelti2001", "--out", tmp_path) == 2
    assert f"{name}: would be overwritten" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fiorillo"], "fiorillo2003"),
        (["yin2004"], "records spikes"),
        (["waelti2001", "--model", "td_csc"], "Give a circuit"),
        (["eshel2015_size", "--recording", "nowhere.csv"], "nowhere.csv"),
    ],
)
def test_the_command_refuses_a_mistake_before_it_simulates(tmp_path, capsys, arguments, message):
    assert command(*arguments, "--out", tmp_path / "out") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()

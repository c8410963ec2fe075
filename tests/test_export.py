"""Exports, opened with the tools that labs use."""

import numpy as np
import pandas as pd
import pytest

import basalganglia as bg

pytestmark = pytest.mark.filterwarnings("ignore:::pynapple")
CUE, FACTOR = "=1+1/<b>", "@surgery"


def conditioning(seed):
    trial = {
        "name": "paired",
        "count": 3,
        "cues": [{"name": CUE, "duration": "1 s"}],
        "outcomes": [{"name": "units", "at": "1 s"}],
    }
    lesion = {"kind": "lesion", "region": "dopamine", "before": "a:b", "only": {FACTOR: "lesion"}}
    experiment = bg.Experiment(
        cues=[CUE], outcomes={"units": 1}, factors={FACTOR: ["sham", "lesion"]},
        record=["dopamine"], signals={"photometry.value": "10 Hz", "voltage.vta": "1 Hz"},
        manipulations=[lesion], phases=[{"name": "a:b", "trials": [trial], "intertrial": "2 s"}],
    )  # fmt: skip
    return bg.run(experiment, "critic", subjects=1, seed=seed, workers=1, progress=False)


@pytest.fixture(scope="module")
def results():
    return conditioning(seed=1)


def test_csv_holds_the_tables_and_no_formula(results, tmp_path):
    files = bg.export(results, "csv", tmp_path).set_index("table")["path"]
    events = pd.read_csv(files["events"])
    assert list(events["time_s"]) == list(results.events["time_s"])
    assert set(events["name"]) == {f"'{CUE}", "units"}
    assert f"'{FACTOR}" in events
    spikes = pd.read_csv(files["spikes"])
    assert spikes["subject"].value_counts().to_dict() == {1: len(results.spikes("dopamine"))}
    signals = pd.read_csv(files["signals"]).query("signal == 'voltage.vta'")
    np.testing.assert_allclose(signals["value"], results.signals("voltage.vta")["value"])


def test_an_export_never_overwrites_other_files(results, tmp_path):
    bg.export(results, "csv", tmp_path / "ours")
    bg.export(results, "csv", tmp_path / "ours")
    (tmp_path / "events.csv").write_text("a lab's own log")
    for run, folder in ((conditioning(seed=2), tmp_path / "ours"), (results, tmp_path)):
        with pytest.raises(bg.DescriptionError, match="not this run's"):
            bg.export(run, "csv", folder)
    assert (tmp_path / "events.csv").read_text() == "a lab's own log"


def test_an_export_into_the_runs_own_folder_keeps_a_users_file(results, tmp_path):
    results.save(tmp_path)
    (tmp_path / "events.csv").write_text("a lab's own log")
    with pytest.raises(bg.DescriptionError, match="would be overwritten"):
        bg.export(tmp_path, "csv", tmp_path)
    assert (tmp_path / "events.csv").read_text() == "a lab's own log"


def test_nwb_passes_inspection_opens_in_pynapple_and_replays(results, tmp_path):
    inspector, nap = pytest.importorskip("nwbinspector"), pytest.importorskip("pynapple")
    paths = list(bg.export(results, "nwb", tmp_path)["path"])
    least = inspector.Importance.CRITICAL
    for path in paths:
        assert list(inspector.inspect_nwbfile(path, importance_threshold=least)) == []
    sham, lesioned = (
        {key: file[key] for key in file} for file in (nap.load_file(str(path)) for path in paths)
    )
    spikes = results.spikes("dopamine")
    assert len(sham["units"]) == results.populations.query("region == 'dopamine'")["size"].sum()
    for neuron, times_s in spikes.groupby("neuron")["time_s"]:
        np.testing.assert_allclose(sham["units"][neuron].t, times_s)
    assert sham["population_rate.vta"].d[:].mean() > 2
    assert not lesioned["population_rate.vta"].d[:].any()
    glow = results.signals("photometry.value", subject=1)
    np.testing.assert_allclose(sham["photometry.value"].t, glow["time_s"])
    np.testing.assert_allclose(sham["photometry.value"].d[:], glow["value"])
    assert list(sham["trials"].start) == [2, 5, 8]

    events = bg.read_events(paths[0]).query("event not in ('epochs', 'trials')")
    assert list(events["time_s"]) == [2, 3, 5, 6, 8, 9]
    assert list(events["duration_s"].dropna()) == [1, 1, 1]

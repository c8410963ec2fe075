"""What is too large is refused with its size, and what is large costs no more than it must."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from toy_agents import Learner, Metronome, Spy, experiment, operant, paired, pavlovian, run

import basalganglia as bg
from basalganglia import description
from basalganglia.anatomy import layout
from basalganglia.experiment import limits
from basalganglia.logs import delimited

PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text("utf-8")
LEVELS = [str(level) for level in range(100)]
EVERY_SECOND = {"kind": "fixed_time", "interval": "1 s", "outcome": "food"}
BLINKS = [operant(name, duration="1 ms", sessions=10_000) for name in "abcdefghijk"]
MAZE = {"start": "a", "moves": [{"from": "a", "action": "press", "to": "b"}], "goal_time": "10 h"}
RUNS = {"name": "runs", "runs": 300, "intertrial": "1 s", "timeout": "59 s"}
LONG = operant(duration="1000 h")
UNDER_CAPS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from basalganglia.cli import main
main(sys.argv[1:])
"""


@pytest.mark.parametrize(
    ("phases", "keys", "subjects", "estimate"),
    [
        ([LONG], {"factors": dict.fromkeys("abcde", LEVELS)}, 1, "10,000,000,000 groups"),
        ([LONG], {}, 10**30, f"{10**30:,} animals in all"),
        ([LONG | {"sessions": 3}], {}, 1, "3,000 simulated hours for one animal"),
        ([RUNS], {"maze": MAZE}, 1, "3,005 simulated hours for one animal"),
        ([LONG], {"factors": {"a": LEVELS}}, 3, "300,000 simulated hours in all"),
        (BLINKS, {}, 1, "110,000 sessions for one animal"),
        (BLINKS[:2], {}, 600, "12,000,000 sessions in all"),
        ([pavlovian(paired(count=100_000), sessions=11)], {}, 1, "1,100,000 trials for one"),
        (
            [pavlovian({"name": "blank", "count": 100_000}, intertrial="1 ms", sessions=10)],
            {},
            2000,
            "2,000,000,000 trials in all",
        ),
        ([LONG | {"free": EVERY_SECOND | {"interval": "0.1 s"}}], {}, 1, "36,000,000 timed"),
        ([LONG | {"free": [EVERY_SECOND] * 2}], {}, 200, "1,440,000,000 timed outcomes in all"),
        ([LONG], {"signals": {"clock": "1000 Hz"}}, 2, "14,400,000,004 samples in all"),
    ],
)
def test_a_run_past_a_limit_is_refused_with_its_estimate(
    tmp_path, phases, keys, subjects, estimate
):
    spy = Spy()
    with pytest.raises(bg.DescriptionError, match=f" {estimate}.* and the limit is"):
        run(experiment(*phases, **keys), spy, subjects=subjects, out=tmp_path / "out")
    assert spy.calls("create") == []
    assert not (tmp_path / "out").exists()


def test_spikes_are_estimated_only_in_the_phases_that_record_them(monkeypatch):
    monkeypatch.setattr(limits, "SPIKES_PER_RUN", 5999)
    design = experiment(operant("quiet", duration="1 h", record=[]), operant(), record="dopamine")
    with pytest.raises(bg.DescriptionError, match="record: 6,000 spikes in all"):
        run(design, Learner(), subjects=2)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_the_command_line_refuses_a_huge_circuit_under_caps_on_memory_and_time(tmp_path):
    arguments = ["run", "yin2004", "--set", "scale=100000", "--out", "out"]
    command = [sys.executable, "-c", UNDER_CAPS, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(r"Error: circuit: [\d,]{10,} cells.*\n", done.stderr)
    assert not (tmp_path / "out").exists()


def test_a_table_too_large_to_hold_is_refused_and_can_be_read_in_parts(monkeypatch):
    results = run(experiment(operant(), record="dopamine"), Learner(), subjects=2)
    spikes = results.spikes("vta")
    assert 2 * len(spikes) < len(results.spikes("dopamine"))
    monkeypatch.setattr(limits, "ROWS_PER_TABLE", len(spikes))
    assert results.spikes("vta").equals(spikes)
    monkeypatch.setattr(limits, "ROWS_PER_TABLE", len(spikes) - 1)
    with pytest.raises(bg.DescriptionError, match=f"{len(spikes)} rows up to subject 2.*in parts"):
        results.spikes("vta")
    assert len(results.spikes("vta", subject=1)) == (spikes["subject"] == 1).sum()
    with pytest.raises(bg.DescriptionError, match=f"events: {2 * len(spikes)} rows"):
        results.events  # noqa: B018


@pytest.mark.parametrize(
    ("column", "estimate"),
    [("subject", "10,001 subjects"), ("session", "10,001 sessions"), ("event", "10,001 different")],
)
def test_a_log_with_a_new_label_in_every_row_is_refused_by_its_column(column, estimate):
    rows = np.arange(10_001)
    log = pd.DataFrame({"time_s": rows, "event": "tone"} | {column: rows})
    with pytest.raises(bg.DescriptionError, match=f"{estimate}.*the {column} column"):
        bg.replay_experiment(log, cue="tone")


def test_replayed_sessions_count_at_their_own_lengths():
    log = pd.DataFrame({"session": [0, *range(30)], "time_s": [99 * 3600] + [5] * 30})
    design = bg.replay_experiment(log.assign(event="food"), outcome="food")
    assert design.longest_s({}) == 99 * 3600 + 10 + 29 * 15


def test_what_a_worker_is_sent_does_not_grow_as_saved_animals_are_read():
    results = run(experiment(operant(duration="1 s")), Metronome(), subjects=3)
    before = pickle.dumps(results.store)
    assert len(results.sessions) == 3
    assert pickle.dumps(results.store) == before


def test_the_page_gives_every_limit():
    numbers = [value for name, value in vars(limits).items() if name.isupper()]
    numbers += [layout.MOST_CELLS, layout.MOST_SYNAPSES, *layout.MOST_CHANNELS.values()]
    numbers += [description.LARGEST_FILE_BYTES, delimited.LARGEST_FILE_BYTES]
    stated = set(re.findall(r"\d[\d,]*\d", PAGE))
    assert [number for number in numbers if f"{number:,}" not in stated] == []

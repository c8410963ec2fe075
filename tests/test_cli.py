"""The command line."""

import functools
import subprocess
import sys

import pytest
from toy_agents import Learner

import basalganglia as bg
from basalganglia.cli import main
from basalganglia.runner import job, launch

BRIEF = """
outcomes = { food = 1 }
record = ["dopamine"]
phases = [{ name = "rest", duration = "2 s" }]
"""


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        return stopped.value.code, *capsys.readouterr()

    return call


def test_list_and_show_cover_all_that_is_shipped(command):
    _, listing, _ = command("list")
    for kind, load in (("protocols", bg.load_experiment), ("circuits", bg.load_circuit)):
        for name in bg.available()[kind]:
            status, shown, _ = command("show", name)
            assert status == 0
            assert f"  {name} " in listing
            assert shown.startswith(load(name).title)


def test_the_help_cuts_no_summary_short_and_the_version_can_be_asked(command):
    commands = command("--help")[1].partition("Commands:")[2]
    assert "robustness" in commands
    assert "..." not in commands
    assert command("--version") == (0, f"basalganglia {bg.__version__}\n", "")


def test_the_source_of_a_protocol_can_be_copied_and_loaded(command, tmp_path):
    (tmp_path / "mine.toml").write_text(command("show", "yin2004", "--source")[1])
    assert bg.load_experiment("mine.toml") == bg.load_experiment("yin2004")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "adams1982, "),
        (["yin2004", "--subjects", "-1"], "subjects: got -1"),
        (["yin2004", "--set", "bias"], "Write KEY=VALUE"),
        (["yin2004", "--set", "no.such=1"], "no.such"),
        (["yin2004", "--engine", "steam"], "brian2, fused"),
        (["yin2004", "--model", "three_loops"], "two_loops"),
        (["yin2004", "--start", "nowhere"], "no recipe.json"),
    ],
)
def test_a_mistake_exits_2_with_one_line_and_makes_no_folder(command, tmp_path, arguments, message):
    status, out, error = command("run", *arguments, "--out", "out")
    assert (status, out) == (2, "")
    assert message in error
    assert error.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("mistake", ["--subjects=-1", "--workers=0", "--out=mine.csv"])
@pytest.mark.parametrize(
    "arguments",
    [
        "demo",
        "claims acquisition --model rescorla_wagner",
        "compare blocking --model kalman",
        "sweep blocking --model kalman --vary noise_variance=1,2",
        "power bandit_reversal --model sarsa --measure food_per_session --sizes 2 "
        "--contrast phase=acquisition,reversal",
        "replay mine.csv --cue tone --outcome food --model td_csc",
    ],
)
def test_every_command_refuses_alike(command, tmp_path, arguments, mistake):
    (tmp_path / "mine.csv").write_text("time_s,event\n1,tone\n2,food\n")
    status, out, error = command(*arguments.split(), "--out=out", mistake)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert any(word in error for word in ("subjects: got -1", "workers: got 0", "mine.csv"))
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]


@pytest.mark.filterwarnings("default::UserWarning")
def test_a_warning_is_one_line(command, tmp_path):
    (tmp_path / "rat.csv").write_text("choice,reward\n1,1\n2,1\n99,0\n")
    status, _, error = command("fit", "rat.csv", "--out", "out")
    assert status == 0
    assert error.startswith("Warning: Column 'choice': '99' is rare")
    assert ".py" not in error


def test_saved_animals_keep_their_circuit_parameters_and_seed(command, tmp_path):
    (tmp_path / "brief.toml").write_text(BRIEF)
    options = "--subjects", "1", "--seed", "3", "--set", "populations.vta.bias=51 mV"
    assert command("run", "brief.toml", "--out", "first", *options)[:2] == (0, "")
    assert command("run", "brief.toml", "--out", "second", "--start", "first")[0] == 0
    first, second = bg.load_results("first"), bg.load_results("second")
    assert "51 mV" in str(second.recipe.model)
    assert (second.recipe.model, second.recipe.seed) == (first.recipe.model, 3)
    assert len(second.spikes("dopamine")) > 0

    options = "--start", "first", "--set", "populations.vta.size=7"
    status, _, error = command("run", "brief.toml", "--out", "third", *options)
    assert status == 2
    assert "does not fit" in error
    assert not (tmp_path / "third").exists()


def test_the_demo_leaves_a_folder_of_other_files_alone(command, tmp_path):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "dopamine.png").write_text("mine")
    status, _, error = command("demo")
    assert (status, "holds files that are not a demo" in error) == (2, True)
    assert [path.read_text() for path in (tmp_path / "demo").iterdir()] == ["mine"]


def test_a_lack_of_memory_is_one_line(command, monkeypatch):
    monkeypatch.setattr(launch, "prepare", lambda *_, **__: bytes(2**60))
    status, _, error = command("run", "yin2004", "--out", "out")
    assert (status, error.count("\n")) == (1, 1)
    assert "out of memory" in error


def test_the_demo_writes_three_figures_and_prints_its_table(command, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "prepare", functools.partial(job.prepare, model=Learner()))
    status, out, _ = command("demo", "--subjects", "1", "--workers", "1")
    assert status == 0
    assert out.count("DLS lesion") == 2
    for name in ("dopamine", "devaluation", "circuit"):
        assert (tmp_path / "demo" / f"{name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_quick_commands_import_no_heavy_library(argument):
    call = [sys.executable, "-X", "importtime", "-m", "basalganglia", argument]
    log = subprocess.run(call, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"brian2", "matplotlib", "numba", "numpy", "pandas"}

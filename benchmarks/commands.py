"""Time each command and its Python twin, on a small input and on one ten times as large.

It prints the two tables of docs/timings.md, in CPU seconds. Name jobs to time only those:

    python benchmarks/commands.py [JOB ...]
"""

import argparse
import contextlib
import gc
import io
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import basalganglia as bg

GROWTH = 10
PAIRING = """
cues = ["tone"]
outcomes = {{ food = 1 }}
record = ["dopamine"]
subjects = 2

[[phases]]
name = "pairing"
intertrial = {{ min = "3 s", max = "5 s" }}

[[phases.trials]]
name = "paired"
count = {trials}
cues = [{{ name = "tone", duration = "1 s" }}]
outcomes = [{{ name = "food", at = "1 s", probability = 0.75 }}]
"""


class Job(NamedTuple):
    """One piece of work, whose small input is `size` of `unit`. `write_inputs` makes its files.

    In its texts, `{n}` is the size, `{out}` a name that is not in use, and `saved()` a loaded run.
    """

    name: str
    size: int
    unit: str
    command: str | None
    python: str


RUN = Job(
    "run", 100, "trials", "run pairing.toml --workers 1 --out {out}",
    "bg.run('pairing.toml', workers=1, out='{out}')",
)  # fmt: skip
JOBS = [
    RUN,
    Job(
        "run a model", 20, "animals",
        "run blocking --model td_csc --subjects {n} --workers 1 --out {out}",
        "bg.run('blocking', 'td_csc', subjects={n}, workers=1, out='{out}')",
    ),
    Job("save", 100, "trials", None, "saved().save('{out}')"),
    Job("load", 100, "trials", "show saved", "saved()"),
    Job("read spikes", 100, "trials", None, "saved().spikes('dopamine')"),
    Job(
        "histogram", 100, "trials", None,
        "r = saved(); r.histogram('dopamine', r.onsets(cue='tone'), ('-1 s', '3 s'), '20 ms')",
    ),
    Job("plot", 100, "trials", None, "bg.plot.dopamine(saved()).savefig('{out}.png')"),
    Job(
        "figure", 100, "trials", "figure pairing.toml --workers 1 --out .",
        "bg.atlas.overview(bg.run('pairing.toml', out='pairing')).savefig('{out}.png')",
    ),
    Job(
        "report", 100, "trials", "report saved --out {out}.html",
        "bg.report(saved(), '{out}.html')",
    ),
    Job(
        "export CSV", 100, "trials", "export saved --to csv --workers 1 --out {out}",
        "bg.export(saved(), 'csv', '{out}', workers=1)",
    ),
    Job(
        "export NWB", 100, "trials", "export saved --to nwb --workers 1 --out {out}",
        "bg.export(saved(), 'nwb', '{out}', workers=1)",
    ),
    Job(
        "fit", 10, "subjects", "fit choices.csv --workers 1 --out {out}",
        "bg.fit('choices.csv', 'q_learning', workers=1, out='{out}')",
    ),
    Job(
        "replay", 50, "trials", "replay log.csv --cue tone --outcome food --workers 1 --out {out}",
        "bg.replay('log.csv', cue='tone', outcome='food', workers=1, out='{out}')",
    ),
    Job(
        "compare", 4, "animals",
        "compare blocking --model kalman,td_csc --subjects {n} --workers 1 --out {out}",
        "c = bg.compare('blocking', ['kalman', 'td_csc'], subjects={n}, workers=1, out='{out}');"
        "bg.plot.comparison(c).savefig('{out}.png')",
    ),
    Job(
        "sweep", 5, "points",
        "sweep blocking --model rescorla_wagner --vary beta=0.1:0.9:{n} --subjects 2 --workers 1"
        " --out {out}",
        "bg.sweep('blocking', 'rescorla_wagner', vary=dict(beta='0.1:0.9:{n}'), subjects=2,"
        " workers=1, out='{out}')",
    ),
    Job(
        "power", 10, "animals",
        "power bandit_reversal --model q_learning --measure food_per_session --sizes 4,5"
        " --contrast phase=acquisition,reversal --subjects {n} --workers 1 --out {out}",
        "bg.power('bandit_reversal', 'q_learning', measure='food_per_session', sizes=[4, 5],"
        " contrast=dict(phase=['acquisition', 'reversal']), subjects={n}, workers=1, out='{out}')",
    ),
    Job(
        "claims", 2, "animals", "claims cue_blocking --subjects {n} --workers 1",
        "bg.claims.verify('cue_blocking', subjects={n}, workers=1)",
    ),
]  # fmt: skip


def write_inputs(factor: int) -> None:
    """Fill the current folder with an experiment, its run, a table of choices and an event log."""
    Path("pairing.toml").write_text(PAIRING.format(trials=50 * factor))
    bg.run("pairing.toml", workers=1, out="saved", progress=False)
    bg.load_results("saved").save("pairing")  # `figure` finds this, and only draws.

    chooser = bg.run("bandit_drift", "q_learning", subjects=10 * factor, workers=1, progress=False)
    choices = chooser.runs().rename(columns={"first_choice": "choice", "earned": "reward"})
    choices[["subject", "trial", "choice", "reward"]].to_csv("choices.csv", index=False)

    tones_s = 6.0 * np.arange(1, 50 * factor + 1)
    events = np.repeat(["tone", "food"], len(tones_s))
    log = pd.DataFrame({"time_s": [*tones_s, *tones_s + 1], "event": events})
    log.to_csv("log.csv", index=False)


def process_s(*arguments: str, **environment: str) -> float:
    """Return the CPU time of a new Python process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{shlex.join(arguments)}\n{done.stderr}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def filled(text: str, size: int = 0) -> str:
    return text.format(n=size, out=uuid.uuid4().hex)


def command_s(command: str, size: int = 0, **environment: str) -> float:
    return process_s("-m", "basalganglia", *filled(command, size).split(), **environment)


def call_s(python: str, size: int) -> float:
    """Return the CPU time of a statement in this process, as in a notebook."""
    names = {"bg": bg, "saved": lambda: bg.load_results("saved")}
    gc.collect()
    with contextlib.redirect_stderr(io.StringIO()):
        started_s = time.process_time()
        exec(filled(python, size), names)
        return time.process_time() - started_s


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def time_start(name: str, command: str, python: str, *, compiling: bool = False) -> None:
    def cache() -> dict[str, str]:
        return {"BASALGANGLIA_CACHE": filled("{out}")} if compiling else {}

    script = f"import basalganglia as bg; {filled(python)}"
    times_s = command_s(command, **cache()), process_s("-c", script, **cache())
    print_row(name, *(f"{each:.2f}" for each in times_s))


def time_job(job: Job) -> None:
    with contextlib.chdir("1"):
        call_s(job.python, job.size)  # It imports and compiles what the job needs.
    commands, calls_s = [], []
    for factor in (1, GROWTH):
        size = job.size * factor
        with contextlib.chdir(str(factor)):
            commands.append(f"{command_s(job.command, size):.1f}" if job.command else "")
            calls_s.append(call_s(job.python, size))
    calls = [f"{each:.2f}" for each in calls_s]
    growth = f"{calls_s[1] / calls_s[0]:.1f}x"
    print_row(job.name, f"{job.size} {job.unit}", *commands, *calls, growth)


def main() -> None:
    names = ["start", *(job.name for job in JOBS)]
    choices = ", ".join(map(shlex.quote, names))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of: {choices}")
    chosen = parser.parse_args().jobs or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no job {unknown.pop()!r}. Choose from: {choices}")

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["BASALGANGLIA_CACHE"] = str(Path(folder, "cache"))
        for factor in (1, GROWTH):
            Path(str(factor)).mkdir()
            with contextlib.chdir(str(factor)):
                write_inputs(factor)
        if "start" in chosen:
            print_header("From a new process", "Command", "Script")
            with contextlib.chdir("1"):
                time_start("`--help`, or the import alone", "--help", "pass")
                time_start("`list`", "list", "bg.available()")
                time_start("`show` a protocol", "show yin2004", "bg.load_experiment('yin2004')")
                time_start("`run`, with an empty cache", RUN.command, RUN.python, compiling=True)
                time_start("`run` again", RUN.command, RUN.python)
            print()
        print_header("Job", "Small input", "Command", "at 10x", "Python", "at 10x", "Growth")
        for job in JOBS:
            if job.name in chosen:
                time_job(job)


if __name__ == "__main__":
    main()

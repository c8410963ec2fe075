"""Measure the engine's speed and memory side by side, on one thread, and print a Markdown table.

    python benchmarks/speed.py [--peers PYTHON] [COMPARISON ...]

Speeds are simulated seconds per CPU second. Each side runs in a process of its own.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from pathlib import Path

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# The sides draw different noise, and the spread of the weights varies by a tenth between seeds.
REFERENCE_TOLERANCES = {"rate_hz": 0.02, "mean": 0.01, "sd": 0.3}
LARGE_CELLS = 100_000


def measure(script, *arguments, python=sys.executable):
    """Run a script, and return the figures that it prints."""
    # ANNarchy's build looks for its Python on the path.
    path = os.pathsep.join([str(Path(python).absolute().parent), os.environ["PATH"]])
    command = [python, Path(__file__).parent / script, *map(str, arguments)]
    output = subprocess.check_output(
        command, text=True, env=os.environ | ONE_THREAD | {"PATH": path}
    )
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def race(label, ours, theirs, target, tolerances):
    """Return the row of two simulators, which must agree on rates and weights.

    A figure may differ by its relative tolerance, or by three standard errors of the difference.
    """

    def agree(key):
        error = math.hypot(*(side.get("errors", {}).get(key, 0) for side in (ours, theirs)))
        return math.isclose(ours[key], theirs[key], rel_tol=tolerances[key], abs_tol=3 * error)

    same = all(map(agree, tolerances))
    rates, means, spreads = (f"{ours[key]:.3g}, {theirs[key]:.3g}" for key in tolerances)
    check = f"rate {rates} Hz; weights' mean {means} and SD {spreads}"
    speeds = f"{ours['speed']:,.0f}", f"{theirs['speed']:.3g}"
    return label, *speeds, f"{ours['speed'] / theirs['speed']:,.1f}x", target, check, same


def standalone(_):
    theirs, ours = measure("circuit/on_brian2.py", "standalone")
    # Its cheap noise is not Gaussian, which shifts rates a little.
    tolerances = {"rate_hz": 0.05, "mean": 0, "sd": 0}
    yield race("`two_loops` on tuned Brian2 standalone", ours, theirs, "4x", tolerances)


def cython(_):
    theirs, ours = measure("circuit/on_brian2.py", "cython")
    tolerances = dict.fromkeys(REFERENCE_TOLERANCES, 1e-6)
    yield race("`two_loops` on Brian2's Cython runtime", ours, theirs, "30x", tolerances)


def peers(python):
    ours = {method: measure("reference/on_fused.py", method)[0] for method in ("events", "steps")}
    annarchy = {key: measure("reference/on_annarchy.py", key, python=python)[0] for key in ours}
    (nest,) = measure("reference/on_nest.py", python=python)
    for method, theirs, how, target in (
        ("events", nest, "both at spikes", "50x"),
        ("events", annarchy["steps"], "ours at spikes, theirs every step", "10x"),
        ("events", annarchy["events"], "both at spikes", ""),
        ("steps", annarchy["steps"], "both every step", ""),
    ):
        label = f"Reference workload on {theirs['name']}, {how}"
        yield race(label, ours[method], theirs, target, REFERENCE_TOLERANCES)


def closed_loop(_):
    for task in measure("circuit/closed_loop.py"):
        label = f"Closed loop against open loop: {task['name']}, {task['cells']:,} cells"
        speeds = f"{task['closed']:,.0f}", f"{task['open']:,.0f}"
        share = f"{task['closed'] / task['open']:.0%}"
        yield label, *speeds, share, "85%", "the same final weights", task["same"]


def memory(_):
    short, long = (measure("circuit/growth.py", 1, 30, sessions)[0] for sessions in (2, 20))
    peaks = f"{long['megabytes']:.0f} MB", f"{short['megabytes']:.0f} MB"
    growth = f"{long['megabytes'] / short['megabytes']:.2f}x"
    yield "Peak memory of 10 simulated hours against 1", *peaks, growth, "flat", "", True


def scale(_):
    one, ten = (measure("circuit/growth.py", size, 10, 1)[0] for size in (1, 10))
    speeds, ratio = (f"{ten['speed']:,.0f}", f"{one['speed']:,.0f}"), one["speed"] / ten["speed"]
    yield "`scale=10` against 1", *speeds, f"{ratio:.1f}x the time", "13x at most", "", True
    size = math.ceil(LARGE_CELLS / ten["cells"] * 10)
    (large,) = measure("circuit/growth.py", size, 0.5, 1)
    label = f"`scale={size}`, {large['cells']:,} cells"
    yield (
        label,
        f"{large['speed']:.2g}",
        "",
        f"{large['megabytes']:,.0f} MB",
        "8 GB at most",
        "",
        True,
    )


def main():
    every = {
        each.__name__: each for each in (standalone, cython, peers, closed_loop, memory, scale)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="COMPARISON", help=", ".join(every))
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has ANNarchy and NEST")
    chosen = parser.parse_args()
    names = chosen.names or [name for name in every if name != "peers" or chosen.peers]
    if unknown := [name for name in names if name not in every]:
        parser.error(f"no comparison {unknown[0]!r}. Choose from: {', '.join(every)}.")
    if "peers" in names and not chosen.peers:
        parser.error("peers needs --peers, as docs/benchmarks.md explains.")

    print(
        "| Comparison | Ours | Other | Result | Target | Check (ours, other) |\n" + "|---" * 6 + "|"
    )
    agreed = True
    for name in names:
        for *cells, same in every[name](chosen.peers):
            print(f"| {' | '.join(cells)}{'' if same else ': **differ**'} |", flush=True)
            agreed &= same
    sys.exit(0 if agreed else "The two sides of a comparison gave different results.")


if __name__ == "__main__":
    main()

"""The circuit on stock Brian2 and on the fused engine, in open loop on one recorded input.

python on_brian2.py standalone|cython
"""

import json
import os
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from sessions import LEVER_WORLD, Recording, lever, weights

import basalganglia as bg
from basalganglia.anatomy.layout import Layout
from basalganglia.engine.brian import brian2
from basalganglia.spiking import SpikingAgent
from basalganglia.spiking.equations import MEMBRANE, RESET, Equations
from basalganglia.spiking.network import build_network
from basalganglia.spiking.wiring import Wiring

COUNTING = {"membrane": MEMBRANE + "spike_total : 1", "reset": RESET + "\nspike_total += 1"}
SEEDS = 24
FLAGS = (
    "-w -O3 -ffast-math -march=native -mprefer-vector-width=512 -std=c++17 "
    "--param=vect-max-version-for-alias-checks=200"
)
# Brian2's Gaussian generator would take most of the time. This sum of four hashed bytes vectorises.
CHEAP_NOISE = """
static inline float cheap_noise(int32_t cell, int32_t step) {
    uint32_t bits = (uint32_t)cell + (uint32_t)step * 0x61C88647u;
    bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
    bits ^= bits >> 16;
    int32_t sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
    return (sum - 510) * (1 / 147.8f);
}
"""


def stock_network(equations, circuit, recording):
    """Build the circuit in the recorded animal's first state, with its input as timed spikes."""
    network = build_network(Wiring(Layout(circuit, LEVER_WORLD)), equations)
    first, cells = recording.first, network["cells"]
    for name, variables in first.variables.items():
        network[name].set_states({each: first.array(name, each) for each in variables}, units=False)
    steps, targets, changes = zip(*recording.inputs, strict=True)
    numbers, times = np.arange(len(steps)), np.array(steps) * cells.clock.dt
    early = {"clock": cells.clock, "when": "before_start"}
    source = brian2.SpikeGeneratorGroup(numbers.size, numbers, times, **early)
    on_pre = "tonic_post += change; drive_post += change"
    senses = brian2.Synapses(source, cells, "change : volt", on_pre=on_pre, clock=cells.clock)
    senses.connect(i=np.repeat(numbers, list(map(len, targets))), j=np.concatenate(targets))
    senses.change_ = np.concatenate(changes)
    senses.pre.when, senses.pre.order = "before_start", 1
    network.add(source, senses)
    return network


def standalone(circuit, recording, folder):
    brian2.set_device("cpp_standalone", build_on_run=False)
    brian2.prefs.core.default_float_dtype = np.float32
    np.seterr(over="ignore")  # Brian2 compares the variables with 1e50, which float32 lacks.
    brian2.prefs.codegen.cpp.extra_compile_args_gcc = FLAGS.split()
    # Linking with this flag turns denormal numbers off.
    brian2.prefs.codegen.cpp.extra_link_args = ["-ffast-math"]
    brian2.prefs.devices.cpp_standalone.extra_make_args_unix = [f"-j{os.cpu_count()}"]
    noise = brian2.Function(None, arg_units=[1, 1], return_unit=1, arg_types=["integer"] * 2)
    noise.implementations.add_implementation("cpp", CHEAP_NOISE, name="cheap_noise")
    cheap = COUNTING["membrane"].replace("*xi", "*noise(i, t_in_timesteps + salt)*per_root_step")
    cheap += "\nsalt : integer (shared, constant)"
    constants = {"noise": noise, "per_root_step": (recording.first.dt_s * brian2.second) ** -0.5}
    equations = Equations(cheap, reset=COUNTING["reset"], constants=constants)
    network, duration_s = stock_network(equations, circuit, recording), 600
    network.run(duration_s * brian2.second, namespace={})
    brian2.device.build(directory=folder, run=False)

    def run(seed):
        before = os.times()
        brian2.device.run(with_output=False, run_args={network["cells"].salt: seed * 10**6})
        return sum(os.times()[2:4]) - sum(before[2:4])

    return network, duration_s, run, SEEDS


def cython(circuit, recording, folder):
    # Noise is still drawn, and costs the same. Scaled to nothing, it lets the sides agree exactly.
    recording.first.array("cells", "jitter")[:] = 0
    brian2.prefs.codegen.target = "numpy"
    network, duration_s = stock_network(Equations(**COUNTING), circuit, recording), 60
    brian2.prefs.codegen.target = "cython"

    def run(_):
        # The first report comes once everything is compiled.
        marks_s = []
        network.run(
            duration_s * brian2.second, lambda *_: marks_s.append(time.process_time()), namespace={}
        )
        return marks_s[-1] - marks_s[0]

    return network, duration_s, run, 1


def figures(duration_s, spent_s, totals, final):
    millivolts, rate_hz = 1e3 * final.astype(float), totals.mean(dtype=float) / duration_s
    return {
        "speed": duration_s / spent_s,
        "rate_hz": rate_hz,
        "mean": millivolts.mean(),
        "sd": millivolts.std(),
    }


def on_fused(recording, duration_s, seed):
    # With the recorded animal's noise, this side alone would earn its rewards and learn more.
    twin = recording.first.copy()
    twin.seed(seed)
    spent_s = recording.replay(twin, twin.steps(duration_s))
    return figures(duration_s, spent_s, twin.array("cells", "spike_total"), weights(twin))


def main(side):
    circuit = bg.load_circuit("two_loops")
    recording = Recording(lever(10), SpikingAgent(circuit, equations=Equations(**COUNTING)))
    plastic = sorted(name for name, own in recording.first.variables.items() if "weight" in own)
    with tempfile.TemporaryDirectory() as folder:
        network, duration_s, run, seeds = side(circuit, recording, folder)
        theirs, ours = [], []
        for seed in range(seeds):
            spent_s = run(seed)
            final = np.concatenate([network[name].weight_[:] for name in plastic])
            theirs.append(figures(duration_s, spent_s, network["cells"].spike_total[:], final))
            ours.append(on_fused(recording, duration_s, seed))
    for runs in map(pd.DataFrame, (theirs, ours)):
        summary = runs.mean().to_dict() | {"speed": runs["speed"].median()}
        print(json.dumps(summary | {"errors": runs.sem().fillna(0).to_dict()}))


main({"standalone": standalone, "cython": cython}[sys.argv[1]])

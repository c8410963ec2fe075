"""The fused engine against stock Brian2 and closed forms, on small networks."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from basalganglia.engine import cache
from basalganglia.engine.blocks import UnsupportedError
from basalganglia.engine.brian import brian2 as b2
from basalganglia.engine.fused import FusedSimulator
from basalganglia.engine.stock import StockSimulator

ms = b2.ms
pytestmark = pytest.mark.usefixtures("numpy_target")


def group(size, model, **options):
    clock = b2.Clock(1 * ms, name="fast")
    options = {"threshold": "v > 1", "reset": "v = 0", "method": "euler"} | options
    return b2.NeuronGroup(size, model, clock=clock, name="cells", **options)


def spikes(engine, network, steps, seed=1):
    simulator = engine(network, "cells")
    simulator.recorded[:] = True
    simulator.seed(seed)
    simulator.run(steps)
    simulator.release()
    return simulator, simulator.take_spikes()


def learning_network(seed):
    """Odd sizes, sparse and dense synapses, subgroups, a link, two clocks and spike timing."""
    random = np.random.default_rng(seed)
    size = int(random.integers(40, 70))
    cells = group(
        size,
        """dv/dt = (drive - v + g + 0.05*exp(v - 1) - tanh(v)**3/9)/(20*ms) : 1 (unless refractory)
        dg/dt = -g/(8*ms) : 1
        drive : 1
        count : integer""",
        threshold="v > 1 and not (count % 7 == 6 and t < 100*ms)",
        reset="v = 0; count += 1",
        refractory=3 * ms,
    )
    cells.drive, cells.v = random.uniform(0.9, 1.8, size), random.random(size)
    pool = b2.NeuronGroup(
        1, "dlevel/dt = -level/(50*ms) : 1", method="exact", clock=cells.clock, name="pool"
    )
    release = b2.Synapses(
        cells[30:], pool, on_pre="level_post += 0.01", clock=cells.clock, name="release"
    )
    release.connect()
    sparse = b2.Synapses(
        cells,
        cells,
        "w : 1",
        on_pre="g_post += w; v_post += 0.1*w",
        clock=cells.clock,
        name="sparse",
    )
    pre, post = random.integers(size, size=(2, 300))
    sparse.connect(i=pre, j=post)
    sparse.w = random.normal(0, 0.1, 300)
    plastic = b2.Synapses(
        cells[:9],
        cells[11:30],
        """w : 1
        tag : 1
        level : 1 (linked)
        dmark/dt = -mark/(20*ms) : 1 (event-driven)""",
        on_pre="g_post += w; mark += 1",
        on_post="tag += mark",
        clock=cells.clock,
        name="plastic",
    )
    plastic.connect()
    plastic.level = b2.linked_var(pool, "level")
    plastic.run_regularly(
        "tag *= 0.9; w = clip(w + 0.01*tag*(level - 0.1)*int(v_post > v_pre), -0.2, 0.2)",
        clock=b2.Clock(10 * ms, name="slow"),
        name="learn",
    )
    return b2.Network(cells, pool, release, sparse, plastic)


def test_same_spikes_and_weights_as_a_plain_brian2_run():
    network = learning_network(1)
    monitor = b2.SpikeMonitor(network["cells"], name="monitor")
    network.add(monitor)
    network.run(1500 * ms, namespace={})
    expected = np.column_stack([np.round(monitor.t_ * 1000), monitor.i])

    simulator, found = spikes(FusedSimulator, learning_network(1), 1500)

    assert len(expected) > 1000
    np.testing.assert_array_equal(found, expected)
    assert np.ptp(network["plastic"].w[:]) > 0.01
    np.testing.assert_allclose(simulator.array("plastic", "w"), network["plastic"].w[:], atol=1e-12)


MEMBRANES = [
    "dv/dt = (drive - v + gain*g)/(10*ms) : 1",
    "dv/dt = (drive - v + gain*g + 0.1*sin(t/(7*ms)) + 0.1*i/N)/(10*ms) : 1 (unless refractory)",
    "dv/dt = (drive - v + g)/(10*ms) : 1 (unless refractory)",
    "dv/dt = clip(drive - v + gain*g, -0.5, 2)/(10*ms) : 1",
]
RULES = [
    "w += 0.01*clip(v_post - 0.6, 0, 1)*(v_pre - w)",
    "tag += 0.2*(v_pre*v_post - tag); w = clip(w + 0.01*tag*(g_post - 0.1), -0.1, 0.1)",
    "change = int(gain_post > 1)*v_pre; tag += change; w -= change*w/(9 + tag)",
    "tag *= 0.9; w += 0.001*tag*int(gain_post > 1)",
]
PROJECTIONS = st.fixed_dictionaries({
    "ends": st.lists(st.tuples(st.integers(0, 12), st.integers(1, 90)), min_size=2, max_size=2),
    "density": st.sampled_from([1.0, 0.95, 0.2]),
    "shuffled": st.booleans(),
    "on_post": st.sampled_from([None, "tag += 0.5"]),
    "rule": st.sampled_from([None, *RULES]),
    "period": st.integers(1, 7),
})  # fmt: skip


def generated_network(seed, size, membrane, refractory, projections):
    random = np.random.default_rng(seed)
    model = f"{membrane}\ndg/dt = -g/(5*ms) : 1\ndrive : 1\ngain : 1"
    cells = group(size, model, refractory=refractory * ms, method=("exact", "euler"))
    cells.drive, cells.v = random.uniform(0.9, 1.8, size), random.random(size)
    cells.gain = np.repeat(random.choice([0.5, 1.5], size), random.integers(1, 30, size))[:size]
    network = b2.Network(cells)
    for number, options in enumerate(projections):
        source, target = (cells[at % size :][:count] for at, count in options["ends"])
        synapses = b2.Synapses(
            source, target, "w : 1\ntag : 1", on_pre="g_post += w", on_post=options["on_post"],
            clock=cells.clock, name=f"synapses_{number}",
        )  # fmt: skip
        present = random.random((len(source), len(target))) < options["density"]
        present[0, 0] = True
        pairs = np.argwhere(present)
        pre, post = (random.permutation(pairs) if options["shuffled"] else pairs).T
        synapses.connect(i=pre, j=post)
        synapses.w = random.normal(0, 0.05, pre.size)
        if options["rule"]:
            clock = b2.Clock(options["period"] * ms, name=f"clock_{number}")
            synapses.run_regularly(options["rule"], clock=clock, name=f"rule_{number}")
        network.add(synapses)
    return network


@settings(max_examples=8, derandomize=True, database=None, deadline=None)
@given(
    seed=st.integers(0, 99),
    size=st.sampled_from([77, 1, 8, 64, 129, 300]),
    membrane=st.sampled_from(MEMBRANES),
    refractory=st.integers(0, 3),
    projections=st.lists(PROJECTIONS, min_size=1, max_size=3),
)
def test_generated_networks_give_the_same_spikes_and_weights_on_both_engines(**design):
    (fused, found), (stock, expected) = (
        spikes(engine, generated_network(**design), 200)
        for engine in (FusedSimulator, StockSimulator)
    )
    np.testing.assert_array_equal(found, expected)
    for name, variables in stock.variables.items():
        for variable in variables:
            both = (each.array(name, variable) for each in (fused, stock))
            np.testing.assert_allclose(*both, atol=1e-10)


def test_a_network_too_large_for_the_cache_gives_the_same_spikes_on_both_engines():
    sparse = {"ends": [(0, 420)] * 2, "density": 0.2, "shuffled": False, "period": 5}
    design = 1, 420, MEMBRANES[2], 2, [sparse | {"on_post": "tag += 0.5", "rule": RULES[3]}]
    (fused, found), (stock, expected) = (
        spikes(engine, generated_network(*design), 100)
        for engine in (FusedSimulator, StockSimulator)
    )
    assert "prefetch" in fused.source
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_allclose(*(each.array("synapses_0", "tag") for each in (fused, stock)))


def test_synapses_learn_exactly_while_their_gate_is_open():
    cells = group(40, "v : 1\ngate : 1")
    synapses = b2.Synapses(cells[:3], cells[8:], "w : 1", clock=cells.clock, name="synapses")
    synapses.connect()
    synapses.run_regularly("w += clip(gate_post - 0.5, 0, 1)*(1 - w)")
    simulator = FusedSimulator(b2.Network(cells, synapses), "cells")
    gate, expected = simulator.array("cells", "gate"), np.zeros((3, 32))
    for cell in (8, 23, 39):
        gate[:], gate[cell] = 0.4, 0.6
        simulator.run(cell)
        expected[:, cell - 8] = 1 - 0.9**cell
    np.testing.assert_allclose(simulator.array("synapses", "w"), expected.ravel())


def test_every_function_agrees_with_brian2():
    names = "exp expm1 exprel log log10 log1p sqrt sin cos tan sinh cosh tanh arcsin arccos arctan"
    formulas = [f"{name}(v)" for name in names.split()]
    formulas += [f"{name}(9*v - 4)" for name in ("floor", "ceil", "int", "abs", "sign")]
    formulas += ["exprel(0*v)", "v**1.7", "(9*v - 4) % 3", "(9*v - 4) // 3"]
    formulas += ["(49 + 0*v) // 49", "(98 + 0*v) % 49"]

    def values(engine):
        cells = group(11, "v : 1\n" + "".join(f"y{k} : 1\n" for k in range(len(formulas))))
        cells.v = np.linspace(0.01, 0.99, 11)
        cells.run_regularly("\n".join(f"y{k} = {text}" for k, text in enumerate(formulas)))
        simulator, _ = spikes(engine, b2.Network(cells), 1)
        return [simulator.array("cells", f"y{k}") for k in range(len(formulas))]

    np.testing.assert_allclose(values(FusedSimulator), values(StockSimulator), rtol=1e-12)


@pytest.mark.parametrize("engine", [FusedSimulator, StockSimulator])
def test_a_run_stops_at_the_spike_and_goes_on_from_there(engine):
    cells = group(3, "dv/dt = drive/(100*ms) : 1\ndrive : 1")
    cells.drive = [0, 2.05, 0]
    simulator = engine(b2.Network(cells), "cells")
    simulator.stops[1:] = True

    assert simulator.run(1000) == [1]
    assert simulator.step == 49
    simulator.array("cells", "drive")[:] = [20, 0, 10.5]
    simulator.release()
    assert simulator.run(1000) == [2]
    assert simulator.step == 59
    assert simulator.run(5) == []
    assert simulator.step == 64
    simulator.release()


def test_refractory_intervals_are_the_same_after_100000_seconds():
    intervals = []
    for start in (0, 100_000_000):
        network = b2.Network(group(1, "dv/dt = 10/ms : 1 (unless refractory)", refractory=5 * ms))
        simulator = FusedSimulator(network, "cells")
        simulator.step, simulator.recorded[:] = start, True
        simulator.run(2000)
        intervals.append(set(np.diff(simulator.take_spikes()[:, 0])))
    assert intervals == [{5}, {5}]


@pytest.fixture(scope="module")
def draws():
    cells = group(603, "v : 1\nx : 1\ny : 1\nu : 1")
    cells.run_regularly("x = randn(); y = randn()", name="normal")
    cells.run_regularly("u = rand()", name="uniform")
    simulator = FusedSimulator(b2.Network(cells), "cells")
    simulator.seed(5)
    rows = []
    for _ in range(4000):
        simulator.run(1)
        rows.append([simulator.array("cells", name).copy() for name in "xyu"])
    return dict(zip("xyu", np.moveaxis(rows, 1, 0), strict=True))


def test_noise_has_its_distribution_out_to_the_tails(draws):
    assert stats.kstest(draws["x"].ravel(), "norm").pvalue > 0.01
    assert stats.kstest(draws["u"].ravel(), "uniform").pvalue > 0.01
    expected = 2 * stats.norm.sf(4) * draws["x"].size
    assert np.sum(np.abs(draws["x"]) > 4) == pytest.approx(expected, abs=3 * expected**0.5)


def test_noise_is_independent_across_cells_steps_and_calls(draws):
    x = draws["x"]
    pairs = [(x[:, :-lag], x[:, lag:]) for lag in (1, 2, 8, 255, 256, 512)]
    pairs += [(x[:-1], x[1:]), (x, draws["y"]), (x**2, draws["y"] ** 2)]
    for a, b in pairs:
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 4 / a.size**0.5


def test_noise_driven_rates_match_brian2_down_to_a_tenth_of_a_hertz():
    def rates(engine):
        cells = group(3000, "dv/dt = (drive - v)/(20*ms) + 0.12*(2/(20*ms))**0.5*xi : 1\ndrive : 1")
        cells.drive = cells.v = np.repeat([0.55, 0.7, 0.9], 1000)
        return np.bincount(spikes(engine, b2.Network(cells), 20_000)[1][:, 1] // 1000)

    fused, stock = rates(FusedSimulator), rates(StockSimulator)
    assert 0.02 < stock[0] / 20_000 < 0.1
    assert np.all(np.abs(fused - stock) < 4 * np.sqrt(2 * stock))


def test_parameters_stay_out_of_the_source():
    def source(tau):
        cells = group(16, "dv/dt = (2 - v)/tau : 1", namespace={"tau": tau})
        return FusedSimulator(b2.Network(cells), "cells").source

    assert source(10 * ms) == source(33 * ms)


def test_every_process_writes_the_same_source():
    script = """
from basalganglia.engine.brian import brian2
from basalganglia.engine.fused import FusedSimulator
cells = brian2.NeuronGroup(8, "a:1\\nb:1\\nc:1\\nd:1", threshold="a + b > c*d", name="cells")
print(FusedSimulator(brian2.Network(cells), "cells").source)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | seed)
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second


def test_a_copy_is_independent():
    simulator, _ = spikes(FusedSimulator, learning_network(1), 200)
    twin = simulator.copy()
    simulator.run(300)
    twin.run(300)
    np.testing.assert_array_equal(simulator.take_spikes(), twin.take_spikes())


def delayed(cells):
    synapses = b2.Synapses(cells, cells, on_pre="v += 0.1", delay=3 * ms, clock=cells.clock)
    synapses.connect()
    return synapses


@pytest.mark.parametrize(
    "extra",
    [
        delayed,
        b2.SpikeMonitor,
        lambda cells: cells.run_regularly("v = poisson(1)"),
        lambda cells: b2.PoissonInput(cells, "v", 10, 5 * b2.Hz, 0.1),
        lambda cells: b2.NetworkOperation(lambda: None, clock=cells.clock),
    ],
)
def test_unsupported_features_name_the_way_out(extra):
    cells = group(4, "v : 1")
    with pytest.raises(UnsupportedError, match='engine="brian2"'):
        FusedSimulator(b2.Network(cells, extra(cells)), "cells")


@pytest.mark.parametrize("damage", ["truncated", "unwritable"])
def test_a_broken_cache_only_costs_time(damage, tmp_path, monkeypatch):
    def run():
        cache.compile_loop.cache_clear()
        return spikes(FusedSimulator, b2.Network(group(2, "dv/dt = 0.3/ms : 1")), 40)[1]

    monkeypatch.setenv("BASALGANGLIA_CACHE", str(tmp_path))
    expected = run()
    files = list(tmp_path.rglob("*.nb[ic]"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    if damage == "unwritable":
        monkeypatch.setenv("BASALGANGLIA_CACHE", str(files[0] / "below_a_file"))
    np.testing.assert_array_equal(run(), expected)


def test_a_build_is_kept_until_it_is_damaged_or_among_the_oldest(tmp_path, monkeypatch):
    monkeypatch.setenv("BASALGANGLIA_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_BUILDS", 2)
    assert [cache.kept("a", lambda: 1), cache.kept("a", lambda: 2)] == [1, 1]
    (file,) = tmp_path.glob("networks/*")
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    assert cache.kept("a", lambda: 3) == 3
    assert [cache.kept(name, lambda: 4) for name in "bcd"] == [4, 4, 4]
    assert len(list(tmp_path.glob("networks/*"))) == 2
    monkeypatch.setenv("BASALGANGLIA_CACHE", str(next(tmp_path.glob("networks/*")) / "below"))
    assert cache.kept("a", lambda: 5) == 5


def test_a_pickled_simulator_goes_on_without_brian2():
    simulator, _ = spikes(FusedSimulator, learning_network(1), 200)
    script = """
import pickle, sys
simulator = pickle.load(sys.stdin.buffer)
simulator.run(300)
assert "brian2" not in sys.modules
pickle.dump(simulator.take_spikes(), sys.stdout.buffer)
"""
    reply = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(simulator))
    simulator.run(300)
    np.testing.assert_array_equal(pickle.loads(reply), simulator.take_spikes())


def test_importing_brian2_leaves_the_hooks_alone():
    script = """
import signal, sys, warnings
hooks = lambda: (sys.excepthook, signal.getsignal(signal.SIGINT), warnings.showwarning)
before = hooks()
import basalganglia.engine.stock
assert "brian2" in sys.modules and hooks() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)

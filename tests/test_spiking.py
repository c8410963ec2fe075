"""The controls of the spiking animal: what must hold for its results to mean anything."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import basalganglia as bg
from basalganglia.anatomy.parameters import Parameter
from basalganglia.errors import DivergenceError
from basalganglia.interface import Delivery, Intervention
from basalganglia.spiking import Equations, SpikingAgent

BOX = bg.World((), ("press",), ("food",))
PRESS = frozenset({"press"})
REWARDED = {"press": {"kind": "fixed_ratio", "ratio": 1, "outcome": "food"}}
EAGER = {"populations.motor_cortex.bias": "-22 mV"}


@pytest.fixture(scope="module")
def two_loops():
    return bg.load_circuit("two_loops")


def rat(circuit, engine="fused", world=BOX, **options):
    agent = SpikingAgent(circuit, engine, **options)
    agent.create(world, 1)
    return agent


def work(agent, seconds):
    """Pay every press with food, and return the times of the presses."""
    presses, food = [], ()
    while press := agent.advance(bg.Observation(frozenset(), PRESS, food, {"food": 1}), seconds):
        presses.append(press.time_s)
        food = (Delivery("food"),)
    return presses


def session(agent, seconds, *interventions):
    agent.begin_session(
        1, interventions, [cells.name for cells in agent.populations(agent.layout.world)]
    )
    presses, spikes = work(agent, seconds), agent.take_spikes()
    agent.end_session()
    return presses, spikes


def weights(agent):
    names = [name for name in agent.signals(agent.layout.world) if name.startswith("weight.")]
    return np.concatenate([agent.read(name) for name in names])


def test_clamped_dopamine_stops_all_learning(two_loops):
    changes = {}
    for clamped in (True, False):
        agent = rat(two_loops.with_parameters(EAGER))
        agent.begin_session(1, [], [])
        for region in two_loops.dopamine.targets if clamped else ():
            agent.simulator.array(f"pool_{region}", "supply")[:] = 0
            for name in ("concentration", "tone", "evoked"):
                agent.simulator.array(f"pool_{region}", name)[:] = 50e-6
        before = weights(agent)
        assert len(work(agent, 120)) > 20
        changes[clamped] = np.abs(weights(agent) - before)
    assert changes[True].max() == 0
    assert changes[False].min() > 0


def test_without_the_expectation_path_there_is_no_omission_dip():
    cue = {"name": "tone", "duration": "1 s"}
    trials = [
        {"name": name, "count": count, "cues": [cue], "outcomes": [juice]}
        for name, count, juice in (
            ("paired", 120, {"name": "juice", "at": "1 s"}),
            ("omitted", 10, {"name": "juice", "at": "1 s", "probability": 0}),
        )
    ]
    experiment = bg.Experiment(
        cues=["tone"],
        outcomes={"juice": 1},
        record=["vta"],
        phases=[
            {"name": name, "intertrial": "6 s", "trials": [trial], "probe": name != "training"}
            for name, trial in (("training", trials[0]), ("intact", trials[1]), ("cut", trials[1]))
        ],
        manipulations=[
            {"kind": "inactivate", "region": f"value -> {relay}", "during": "cut"}
            for relay in ("pptg", "vta_gaba")
        ],
    )
    results = bg.run(experiment, "critic", subjects=1, workers=1)

    def dip(phase):
        due = results.onsets(due="juice", phase=phase)
        after, before = (
            results.spike_counts("vta", due, window)["rate_hz"].mean()
            for window in (("100 ms", "500 ms"), ("-3 s", "-1 s"))
        )
        assert before > 2
        return after / before

    assert dip("intact") < 0.5
    assert dip("cut") == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("kind", ["lesion", "inactivate", "deplete", "block_d1"])
def test_a_dose_of_zero_equals_sham(two_loops, kind):
    sham, zero, half = (
        session(rat(two_loops), 20, *treatment)[1]
        for treatment in ([], [Intervention(kind, "dls", 0)], [Intervention(kind, "dls", 0.5)])
    )
    np.testing.assert_equal(zero, sham)
    assert not np.array_equal(half["snr_lateral"].time_s, sham["snr_lateral"].time_s)


@pytest.mark.usefixtures("numpy_target")
def test_without_noise_the_engines_give_the_same_spikes_and_learn_the_same(two_loops):
    silent = {key: "0 mV" for key in two_loops.parameters() if key.endswith(".noise")}
    eager = {"populations.motor_cortex.bias": "-16 mV", "body.home_cage": "200 ms"}
    fused, stock = (
        rat(two_loops.with_parameters(silent | eager), engine) for engine in ("fused", "brian2")
    )
    naive = weights(fused)
    found, expected = session(fused, 4), session(stock, 4)

    assert len(expected[0]) >= 2
    assert sum(spikes.time_s.size for spikes in expected[1].values()) > 30_000
    np.testing.assert_equal(found, expected)
    assert np.abs(weights(stock) - naive).max() > 0.01
    np.testing.assert_allclose(weights(fused), weights(stock), atol=1e-9)


@pytest.mark.usefixtures("numpy_target")
def test_with_noise_the_engines_give_the_same_rates(two_loops):
    def rates(engine):
        agent = rat(two_loops.with_parameters({"body.home_cage": "1 s"}), engine)
        sizes = {cells.name: cells.size for cells in agent.populations(BOX) if cells.size}
        agent.begin_session(1, [], list(sizes))
        agent.advance(bg.Observation(worth={"food": 1}), 8)
        spikes = agent.take_spikes()
        agent.end_session()
        return {name: spikes[name].time_s.size / size / 8 for name, size in sizes.items()}

    expected = rates("brian2")
    assert sum(rate > 4 for rate in expected.values()) > 15
    assert rates("fused") == pytest.approx(expected, rel=0.15, abs=1)


def test_a_lesion_kills_its_fraction_and_a_larger_one_includes_it(two_loops):
    alive = [
        set(session(rat(two_loops), 2, Intervention("lesion", "snr", dose))[1]["snr_medial"].neuron)
        for dose in (0, 0.25, 0.5, 1)
    ]
    assert [len(cells) for cells in alive] == [16, 12, 8, 0]
    assert alive[2] < alive[1]


def test_one_target_can_be_depleted_alone(two_loops):
    agent = rat(two_loops)
    session(agent, 1, Intervention("deplete", "dls", 1))
    assert agent.read("concentration.dls") < 1e-6
    assert agent.read("concentration.dms") > 10


def test_light_adds_its_rate_while_it_is_on(two_loops):
    agent = rat(two_loops)
    agent.begin_session(1, [], ["vta"])
    agent.stimulate(Intervention("excite", "vta", 1), 5)
    agent.advance(bg.Observation(), 10)
    lit, dark = np.histogram(agent.take_spikes()["vta"].time_s, [0, 5, 10])[0] / 32 / 5
    assert lit - dark == pytest.approx(float(two_loops.light.excitation), rel=0.1)


@pytest.mark.parametrize("time_s", [0.15, 0.3, 0.7])
def test_an_event_lands_on_the_nearest_step(two_loops, time_s):
    agent = rat(two_loops)
    agent.begin_session(1, [], [])
    start = agent.simulator.step
    agent.advance(bg.Observation(), time_s)
    assert agent.simulator.step - start == round(time_s * 1000)


def lever(*phases, **keys):
    phases = [{"duration": "40 s", "schedules": REWARDED, **phase} for phase in phases]
    return bg.Experiment(
        actions=["press"], outcomes={"food": 1}, record=["dls"], phases=phases, **keys
    )


def tables(results, phase):
    events = results.events
    return events[events["phase"] == phase], results.spikes("dls", phase=phase)


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        assert len(one) > 5
        columns = one.columns.drop("phase")
        assert_frame_equal(*(each[columns].reset_index(drop=True) for each in (one, other)))


def test_saving_and_loading_changes_nothing(tmp_path):
    options = {"subjects": 1, "workers": 1, "parameters": EAGER}
    whole = bg.run(lever({"name": "train"}, {"name": "test"}), **options)
    bg.run(lever({"name": "train"}), out=tmp_path / "trained", **options)
    tested = bg.run(lever({"name": "test"}), start=tmp_path / "trained", workers=1)
    assert_same(tables(tested, "test"), tables(whole, "test"))


def test_probes_give_the_same_in_either_order():
    probes = [{"name": name, "probe": True} for name in "ab"]
    forward, backward = (
        bg.run(lever({"name": "train"}, *order), subjects=1, workers=1, parameters=EAGER)
        for order in (probes, probes[::-1])
    )
    for name in "ab":
        assert_same(tables(forward, name), tables(backward, name))


def test_a_dead_population_gives_a_histogram_of_zeros():
    lesion = {"kind": "lesion", "region": "dls", "before": "train"}
    experiment = lever({"name": "train"}, manipulations=[lesion])
    results = bg.run(experiment, subjects=1, workers=1, parameters=EAGER)
    histogram = results.histogram("dls", results.onsets(action="press"), ("-1 s", "1 s"), "0.5 s")
    assert list(histogram["rate_hz"]) == [0] * 4


def test_a_saved_animal_keeps_what_it_learned_in_a_larger_world(two_loops):
    trained = rat(two_loops.with_parameters(EAGER))
    session(trained, 60)
    grown = rat(trained.circuit, world=bg.World((), ("press", "pull"), ("food", "water")))
    grown.restore(trained.state())
    link = trained.read("weight.outcome_value.dms_d1")[0]
    assert link > 0.05
    assert list(grown.read("weight.outcome_value.dms_d1")) == [link, 0, 0, 0]


def test_animals_differ_unless_variation_is_zero(two_loops):
    def traits(variation, seed):
        agent = SpikingAgent(two_loops.with_parameters({"body.variation": variation}))
        agent.create(BOX, seed)
        agent.begin_session(1, [], [])
        return agent.simulator.array("pathway_outcome_value__dms_d1", "jump")[0]

    assert traits(1, 1) != traits(1, 2)
    assert traits(0, 1) == traits(0, 2)


def test_runaway_firing_stops_the_run_and_names_the_population(two_loops):
    agent = rat(two_loops.with_parameters({"populations.md.bias": "900 mV"}))
    with pytest.raises(DivergenceError, match=r"md.*: runaway firing, over 400 Hz, 10 s into"):
        session(agent, 60)


def test_a_voltage_that_is_no_number_stops_the_run():
    broken = Equations(reset="v = rest*log(-gain)")
    agent = rat(bg.load_circuit("critic"), world=bg.World(), equations=broken)
    with pytest.raises(DivergenceError, match="its voltage is not a number"):
        session(agent, 60)


def test_a_voltage_that_breaks_as_a_session_ends_stops_the_run_too(two_loops):
    agent = rat(two_loops)
    agent.begin_session(1, [], [])
    agent.advance(bg.Observation(), 1)
    agent.simulator.array("cells", "v")[agent.layout.cells("md")] = np.nan
    with pytest.raises(DivergenceError, match="md: its voltage is not a number, 1 s into"):
        agent.end_session()


def test_the_animal_reads_every_parameter(two_loops, monkeypatch):
    circuit = two_loops.with_parameters({"body.home_cage": "20 ms", "body.recovery": "20 ms"})
    read, to_float = set(), Parameter.__float__
    monkeypatch.setattr(Parameter, "__float__", lambda self: read.add(id(self)) or to_float(self))
    monkeypatch.setattr("basalganglia.spiking.engines.kept", lambda key, build: build())
    monkeypatch.setattr("basalganglia.engine.fused.FusedSimulator.run", lambda self, steps: ())
    monkeypatch.setattr("basalganglia.spiking.engines._latest", {})
    cues, actions = ("tone", "click", "shape"), ("left", "right")
    world = bg.World(cues, actions, ("food",), "lick", {"a": actions, "b": ()}, {"a": cues[:2]})
    agent = rat(circuit, world=world)
    for treatment in ([], [Intervention("lesion", "dls", 1)]):
        agent.begin_session(1, treatment, [])
    everything = frozenset(world.cues), frozenset(world.actions), (Delivery("food"),)
    for worth in (1, -1):
        agent.advance(bg.Observation(*everything, {"food": worth}, "a", True), 0)
    for kind in ("excite", "inhibit"):
        agent.stimulate(Intervention(kind, "dls", 1), 1)
    agent.prediction()
    assert [key for key, item in circuit.parameters().items() if id(item) not in read] == []

"""Circuit files, and how a circuit grows to fit a world. Nothing here simulates."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basalganglia as bg
from basalganglia import catalog
from basalganglia.anatomy.includes import locate, read_with_includes
from basalganglia.anatomy.layout import Layout
from basalganglia.interface import Intervention
from basalganglia.spiking import SpikingAgent
from basalganglia.spiking.wiring import Wiring

BOX = bg.World(("tone",), ("left", "right"), ("food",))
MAZE = bg.World((), ("left", "right"), ("food",), None, {"a": ("left", "right"), "b": ("left",)})


@pytest.fixture(scope="module")
def two_loops():
    return bg.load_circuit("two_loops")


def variant(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_text(f'include = "two_loops"\n{text}', encoding="utf-8")
    return bg.load_circuit(path)


@pytest.mark.parametrize("name", bg.available()["circuits"])
def test_every_shipped_parameter_states_its_basis(name):
    written = read_with_includes(catalog.find("circuits", name))
    for key in bg.load_circuit(name).parameters().keys() - {"scale"}:
        table, last = locate(written, key, where=key)
        assert "basis" in table[last], key


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cell.fast_decay = 10", r'cell.fast_decay: 10 has no unit. Write it as "10 s"'),
        ('cell.fast_decay = "10 mV"', "is not a time"),
        ('cell.fast_decay = "0.5 ms"', "shorter than clocks.step"),
        ('cell.rest = { value = "-70 mV", basis = "tuned" }', "needs `tuned_on`"),
        ('cell.rest = { value = "-70 mV", basis = "measured" }', "needs a `source`"),
        ('cell.rest = { value = "-70 mV", source = "nobody" }', "no source 'nobody'"),
        ('populations.va.bais = "1 mV"', "populations.va.bais: unknown key. Choose from: .*bias"),
        ("populations.va.size = -4", "from 1 to"),
        ("populations.va.size = 2.5", "whole number"),
        ('projections.va.dsl.weight = "1 mV/Hz"', "no population 'dsl'. Choose from: .*dls, "),
        ('projections.va.md = { weight = "0 mV/Hz", plasticity = "critic" }', "dopamine_receptor"),
        ('projections.va.md = { weight = "0 mV/Hz", association = "x" }', "no rule 'x'"),
        ('projections.setting.dls_d1.weight = "9 mV/Hz"', "outside its rule's bounds"),
        ('projections.va.md.receptor = "start"', "nothing to start"),
        (
            'projections.outcome_value.md = { weight = "1 mV/Hz", channels = "others" }',
            "the same `per`",
        ),
        ('populations.outcome_value.per = "cue"', 'write per = "outcome"'),
        ('populations."x; import os" = { region = "va", bias = "1 mV" }', "should match pattern"),
        ('remove = ["populations.nowhere"]', "no key 'nowhere'"),
        ('remove = ["populations.va"]', "no population 'va'"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(bg.DescriptionError, match=f"mine.toml.*{message}"):
        variant(tmp_path, text)


def test_a_file_states_only_how_it_differs(tmp_path, two_loops):
    mine = variant(tmp_path, 'remove = ["projections.il_gate"]\npopulations.va.bias = "30 mV"')
    assert "il_gate" not in mine.projections
    assert mine.populations["va"].bias.basis == "assumed"
    assert mine.populations["vm"] == two_loops.populations["vm"]


def test_the_critic_is_defined_once(two_loops):
    critic = bg.load_circuit("critic").parameters()
    assert critic.items() <= two_loops.parameters().items()


def test_a_circle_of_includes_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text('include = "b.toml"')
    (tmp_path / "b.toml").write_text('include = "a.toml"')
    with pytest.raises(bg.DescriptionError, match="includes itself"):
        bg.load_circuit(tmp_path / "a.toml")


def test_a_misspelt_region_lists_the_choices_and_guesses_none(two_loops):
    with pytest.raises(bg.DescriptionError, match=r"no region 'dsl'\. Choose from: .*dls.*dms"):
        SpikingAgent(two_loops).check_intervention(Intervention("lesion", "dsl", 1), where="x")


@pytest.mark.parametrize(
    ("scale", "world", "message"),
    [
        (1000, BOX, "cells, over 200,000"),
        (1, bg.World(places={str(n): () for n in range(10_000)}), "10,000 places, over 100"),
    ],
)
def test_a_network_too_large_is_refused_with_its_size(two_loops, scale, world, message):
    with pytest.raises(bg.DescriptionError, match=message):
        SpikingAgent(two_loops.with_parameters({"scale": scale})).check(world)


def test_a_value_given_to_a_whole_table_lists_the_keys_below_it(two_loops):
    with pytest.raises(bg.DescriptionError, match=r"dopamine: this is a table.*reuptake"):
        two_loops.with_parameters({"dopamine": 0.5})


def test_the_map_costs_nothing_outside_mazes(two_loops):
    sizes = {cells.name: cells.size for cells in SpikingAgent(two_loops).populations(BOX)}
    planning = read_with_includes(catalog.find("circuits/parts", "map"))["populations"]
    assert {sizes[name] for name in planning} == {0}


def test_moves_connect_by_their_place_and_action(two_loops):
    layout = Layout(two_loops, MAZE)
    blocks = {(path.source, path.target): layout.blocks(path) for path in two_loops.pathways()}
    assert blocks["best", "prospect"] == [(0, 0), (1, 0), (2, 1)]
    assert blocks["best", "best"] == [(0, 1), (1, 0)]
    assert blocks["choice", "dms_d1"] == [(0, 0), (1, 1), (2, 0)]
    assert blocks["choice", "dms_d2"] == [(0, 1), (1, 0), (2, 1)]
    assert len(blocks["prospect", "option"]) == 6


@settings(max_examples=4, derandomize=True, deadline=None)
@given(scale=st.integers(2, 7))
def test_scale_multiplies_the_cells_and_keeps_the_inputs_of_each(two_loops, scale):
    small, large = (
        Wiring(Layout(two_loops.with_parameters({"scale": each}), BOX)) for each in (1, scale)
    )
    assert large.layout.size == pytest.approx(scale * small.layout.size, rel=0.01)
    for name in small.bundles:
        for target in ("dls_d1", "vta", "command"):
            inputs = [
                np.bincount(each.bundles[name].post, each.bundles[name].jump, each.layout.size)[
                    each.layout.cells(target)
                ]
                for each in (small, large)
            ]
            np.testing.assert_allclose(inputs[1], np.resize(inputs[0], inputs[1].size))

"""The circuit's map, against the maze itself and closed forms, and the figures of both."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basalganglia as bg
from basalganglia.plot.floor_plan import Arrow, FloorPlan
from basalganglia.studies.fitting.choices import choices_in

PEOPLE = Path(__file__).parents[2] / "shared" / "data" / "feherdasilva2020_twostep"
MOVES = [
    {"from": "fork", "action": "left", "to": "corridor"},
    {"from": "fork", "action": "right", "to": "near box"},
    {"from": "corridor", "to": "far box"},
]
BAITS = {"far box": "cheese", "near box": "water"}


def phase(name, runs, **more):
    return {"name": name, "runs": runs, "intertrial": "3 s", **more}


def run(phases, moves=MOVES, model=None, start=None, manipulations=(), **maze):
    experiment = bg.Experiment(
        cues=["low", "high"] if maze else [],
        actions=["left", "right"],
        outcomes={"cheese": 2, "water": 1},
        maze={"start": "fork", "moves": moves, **maze},
        phases=phases,
        manipulations=manipulations,
    )
    return bg.run(experiment, model, subjects=1, seed=1, start=start, workers=1, progress=False)


def strong_links(results):
    links = results.learned_map().query("learned > 0.1")
    return {(each.place, each.action, each.to): each.learned for each in links.itertuples()}


@pytest.fixture(scope="module")
def explored():
    return run([phase("exploring", 14)])


@pytest.fixture(scope="module")
def fed(explored):
    reading = phase("reading", 1, probe=True, intertrial="10 s", signals={"rate.option": "10 Hz"})
    placed = [phase(name, 10, start=name, baits=BAITS) for name in BAITS]
    return run([*placed, reading], start=explored)


def test_the_map_is_learned_without_reward(explored):
    links = [
        ("fork", "left", "corridor"),
        ("fork", "right", "near box"),
        ("corridor", "", "far box"),
    ]
    assert strong_links(explored) == pytest.approx(dict.fromkeys(links, 1), abs=0.03)
    table = explored.learned_map()
    assert list(table["learned"]) == pytest.approx(list(table["true"]), abs=0.03)


def test_options_fire_at_discounted_values_of_food_that_no_run_has_led_to(fed):
    samples = fed.signals("rate.option").query("3 < time_s < 10")
    rates = samples.groupby("channel", observed=True)["value"].mean().to_dict()
    assert rates == pytest.approx({"fork left": 40 * 0.9**2, "fork right": 20 * 0.9}, abs=3)


def test_saved_animals_keep_their_map_in_a_maze_that_has_grown(fed):
    annex = [{"from": "annex", "action": side, "to": "fork"} for side in ("left", "right")]
    grown = run([phase("annex", 1, start="annex", ends=["fork"])], [*annex, *MOVES], start=fed)
    before, after = strong_links(fed), strong_links(grown)
    assert {link: after[link] for link in before} == pytest.approx(before, abs=0.01)
    assert after.keys() - before.keys() == {("annex", grown.runs()["first_choice"][0], "fork")}


def test_food_on_a_loop_neither_runs_away_nor_spoils_the_map():
    loop = [
        {"from": "fork", "action": "left", "to": "feeder"},
        {"from": "feeder", "to": "fork"},
    ]
    # This keeps the critic under 300 Hz. Twice as much would take it past the limit on firing.
    feast = {"feeder": {"outcome": "water", "amount": 4}}
    table = run([phase("laps", 1, baits=feast, timeout="90 s")], loop).learned_map()
    assert list(table["learned"]) == pytest.approx(list(table["true"]), abs=0.15)


def test_an_arm_is_known_by_the_instruction_that_led_to_it():
    results = run(
        [phase("cued", 16, baits=BAITS)], places={"fork": {"cue": {"low": 0.5, "high": 0.5}}}
    )
    true = results.learned_map().query("true > 0")
    assert ("corridor + low", "far box + low") in {*zip(true["place"], true["to"], strict=True)}
    assert list(true["learned"]) == pytest.approx(list(true["true"]), abs=0.1)
    assert len(bg.plot.learned_map(results).axes) == 2


def test_a_second_instruction_replaces_the_first():
    either = {"cue": {"low": 0.5, "high": 0.5}}
    results = run([phase("cued", 30, baits=BAITS)], places={"fork": either, "corridor": either})
    links = results.learned_map().query("kind == 'move' and to.str.startswith('far box')")
    assert {*zip(*links.query("learned > 0.1")[["place", "to"]].T.to_numpy(), strict=True)} == {
        (f"corridor + {cue}", f"far box + {cue}") for cue in ("low", "high")
    }


def test_the_instruction_is_remembered_by_cells_that_a_lesion_can_remove():
    results = run(
        [phase("cued", 10)],
        places={"fork": {"cue": {"low": 0.5, "high": 0.5}}},
        manipulations=[{"kind": "lesion", "region": "instruction", "before": "cued"}],
    )
    links = results.learned_map().query("place == 'fork + low' and action == 'right'")
    versions = links.query("to.str.startswith('near box')")["learned"]
    assert list(versions) == pytest.approx([1, 1, 1], abs=0.1)


def test_a_model_without_synapses_has_no_map_to_draw():
    with pytest.raises(bg.DescriptionError, match="no map in synapses"):
        bg.plot.learned_map(run([phase("exploring", 1)], model="model_based"))


def test_a_route_is_as_wide_as_its_share_of_the_runs():
    results = run([phase("training", 20, baits=BAITS)], model="q_learning")
    left = (results.runs()["first_choice"] == "left").mean()
    (axes,) = bg.plot.routes(results).axes
    widths = [line.get_linewidth() for line in axes.patches]
    assert 0 < left < 1
    assert widths == pytest.approx([0.3 + 4 * share for share in (left, 1 - left, left)])


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from("abcdefgh")), min_size=1))
def test_no_two_places_are_drawn_on_top_of_each_other(links):
    plan = FloorPlan([links[0][0]], [Arrow(origin, "go", to) for origin, to in links], ["go"])
    assert plan.positions.keys() == {name for link in links for name in link}
    points = np.array(list(plan.positions.values()))
    gaps = np.abs(points[:, None] - points).max(axis=2) + np.eye(len(points))
    assert gaps.min() >= 1


def test_stays_in_a_table_are_those_of_the_run_that_made_it():
    results = bg.run("two_step", "hybrid", subjects=2, seed=1, workers=1, progress=False)
    read, own = bg.read_stays(choices_in(results)), results.stay_probabilities()
    pd.testing.assert_frame_equal(read.iloc[:, 1:], own.iloc[:, 1:])
    (axes,) = bg.plot.stays({"hybrid": own}).axes
    means = own.groupby(["common", "after_reward"])["stay"].mean()
    assert [bar.get_height() for bar in axes.patches] == pytest.approx(list(means)[::-1])


@pytest.mark.skipif(not PEOPLE.is_dir(), reason="the shared data are not here")
def test_stays_of_people_match_the_figures_given_with_the_data():
    columns = {"choice": "choice1", "state": "final_state", "second_choice": "choice2"}
    means = bg.read_stays(PEOPLE, columns).groupby(["after_reward", "common"])["stay"].mean()
    assert list(means) == pytest.approx([0.825, 0.480, 0.473, 0.801], abs=0.001)

"""Mazes: what is refused, what happens when, and what the animal can and cannot sense."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from toy_agents import Metronome, run

import basalganglia as bg

EXAMPLE = Path(__file__).parents[2] / "shared" / "examples" / "maze.toml"
FORK = [{"from": "stem", "action": side, "to": f"{side} arm"} for side in ("left", "right")]


class Runner(bg.Agent):
    """Makes its choices in turn, each after half a second, and shows what it senses to `seen`."""

    def __init__(self, *choices, seen=lambda sensed: None):
        self.choices, self.seen = choices, seen

    def create(self, world, seed):
        self.seen(world)

    def begin_session(self, seed, interventions, record):
        self.now_s, self.made = 0.0, 0

    def advance(self, observation, until_s):
        self.seen((self.now_s, observation))
        if observation.actions and self.choices and self.now_s + 0.5 < until_s:
            self.now_s, self.made = self.now_s + 0.5, self.made + 1
            return bg.Action(self.choices[(self.made - 1) % len(self.choices)], self.now_s)
        self.now_s = until_s
        return None


def design(moves=FORK, maze=(), **phase):
    return bg.Experiment(
        cues=["tone", "light"],
        actions=["left", "right"],
        outcomes={"food": 2, "cost": -1},
        maze={"start": "stem", "moves": moves, **dict(maze)},
        phases=[{"name": "p", "runs": 1, "intertrial": "5 s", **phase}],
    )


def story(experiment, *choices):
    events = run(experiment, Runner(*choices), subjects=1).events
    return [" ".join(map(str, row)) for row in events[["time_s", "kind", "name"]].to_numpy()]


def test_a_run_takes_the_stated_times():
    moves = [
        {"from": "stem", "action": "left", "to": "alley", "outcome": "cost"},
        {"from": "alley", "to": "box", "duration": "3 s"},
    ]
    experiment = design(moves, {"places": {"stem": {"cue": "tone"}}}, baits={"box": "food"})
    assert story(experiment, "left") == [
        *("5.0 enter stem", "5.0 cue_on tone", "5.5 action left", "5.5 cue_off tone"),
        *("5.5 outcome cost", "6.5 enter alley", "9.5 enter box", "9.5 outcome food"),
        "11.5 leave box",
    ]
    results = run(experiment, Runner("left"), subjects=1)
    row = results.runs().iloc[0]
    assert (row["route"], row["goal"]) == (("stem", "alley", "box"), "box")
    assert (row["run_time_s"], row["earned"]) == (4.5, 1)
    assert list(results.sessions["duration_s"]) == [16.5]


@pytest.mark.parametrize("choices", [(), ("left",)])
def test_a_run_that_times_out_has_no_goal_and_the_next_begins(choices):
    experiment = design(runs=2, timeout="4 s", blocked=["left arm"])
    runs = run(experiment, Runner(*choices), subjects=1).runs()
    assert list(runs["start_s"]) == [5, 14]
    assert list(runs["run_time_s"]) == [4, 4]
    assert runs["goal"].isna().all()
    assert set(itertools.chain(*runs["route"])) == {"stem"}


def test_a_phase_changes_the_maze():
    swapped = design(moves=FORK).to_data()
    swapped["phases"][0]["moves"] = [FORK[0] | {"to": "right arm"}]
    assert "6.5 enter right arm" in story(bg.Experiment(**swapped), "left")
    placed = design(start="left arm", baits={"left arm": "food"})
    assert story(placed) == ["5.0 enter left arm", "5.0 outcome food", "7.0 leave left arm"]
    onward = [*FORK, {"from": "left arm", "to": "box"}]
    assert story(design(onward, ends=["left arm"]), "left")[-1] == "8.5 leave left arm"


def test_an_agent_senses_neither_hidden_places_nor_the_graph():
    seen = []
    places = {name: {"looks_like": "arm"} for name in ("left arm", "right arm")}
    places["stem"] = {"cue": "tone", "samples": 2}
    agent = Runner("left", seen=lambda sensed: seen.append(sensed))
    run(design(maze={"places": places}), agent, subjects=1)
    world, *moments = seen
    assert world.places == {"stem": ("left", "right"), "arm": ()}
    assert [(t, x.place, x.arrived, len(x.cues), len(x.actions)) for t, x in moments] == [
        (0, None, False, 0, 0),
        *((5, "stem", True, 1, 0), (5.4, "stem", False, 0, 0)),
        *((5.5, "stem", False, 1, 0), (5.9, "stem", False, 0, 0)),
        *((6, "stem", False, 0, 2), (6.5, "stem", False, 0, 0)),
        *((7.5, "arm", True, 0, 0), (9.5, None, False, 0, 0)),
    ]


def test_moves_and_baits_come_with_their_probabilities():
    moves = [FORK[0] | {"to": {"near": 0.7, "far": 0.3}}]
    baits = {"near": {"outcome": "food", "probability": 0.25, "amount": 2}}
    runs = run(design(moves, runs=3000, baits=baits), Runner("left"), subjects=1).runs()
    assert (runs["goal"] == "near").mean() == pytest.approx(0.7, abs=0.03)
    assert runs.groupby("goal")["earned"].mean().tolist() == pytest.approx([0, 1], abs=0.1)


def test_a_drifting_bait_wanders_within_its_bounds():
    bait = {"outcome": "food", "probability": 0.5, "drift": 0.02, "bounds": [0.25, 0.75]}
    runs = run(design(runs=6000, baits={"left arm": bait}), Runner("left"), subjects=1).runs()
    shares = (runs["earned"] > 0).to_numpy().reshape(-1, 150).mean(axis=1)
    assert 0.15 < shares.min() < shares.max() < 0.85
    assert shares.std() > 2 * np.sqrt(0.25 / 150)


def test_stay_probabilities_of_a_known_strategy():
    data = bg.load_experiment("two_step").to_data()
    results = run(bg.Experiment(**data), Runner("left", "left", "right", "left"), subjects=1)
    stays = results.stay_probabilities()
    assert (list(stays["stay"]), stays["pairs"].sum()) == ([0] * 4, 199)
    assert stays.query("common")["pairs"].sum() / 199 == pytest.approx(0.7, abs=0.1)


@pytest.mark.skipif(not EXAMPLE.is_file(), reason="the example is not beside the checkout")
@pytest.mark.parametrize(("model", "switches"), [("model_based", True), ("q_learning", False)])
def test_the_example_maze_parts_planning_from_habit(model, switches):
    runs = run(EXAMPLE, model, subjects=12).runs().query("trial == 1")
    left = (runs["first_choice"] == "left").groupby(runs["phase"]).mean()
    assert left["valued"] > 0.7
    assert (left["devalued"] < 0.5) == switches


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"moves": [*FORK, {"from": "lfet arm", "to": "box"}]}, "no run can get to 'lfet arm'"),
        ({"moves": [*FORK, FORK[0]]}, "already has this move"),
        ({"moves": [*FORK, {"from": "stem", "to": "box"}]}, "one without"),
        ({"moves": [FORK[0] | {"to": {"a": 0.7, "b": 0.2}}]}, "add up to 0.9"),
        ({"moves": [FORK[0] | {"action": "up"}]}, "no action 'up'"),
        ({"maze": {"start": "nowhere"}}, "no place 'nowhere'"),
        ({"maze": {"places": {"stem": {"cue": "bell"}}}}, "no cue 'bell'"),
        ({"maze": {"places": {"stem": {"samples": 2}}}}, "cue: missing"),
        ({"baits": {"G9": "food"}}, "no place 'G9'"),
        ({"baits": {"stem": "cake"}}, "no outcome 'cake'"),
        ({"baits": {"stem": {"outcome": "food", "bounds": [0.2, 0.8]}}}, "around the probability"),
        ({"duration": "1 min"}, "duration"),
        ({"runs": 10**6}, "limit"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(bg.DescriptionError, match=message):
        design(**changes)


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (bg.Event("cue_on", "lamp"), "no cue 'lamp'"),
        (bg.Event("outcome", "cake"), "no outcome 'cake'"),
        (bg.Event("reward", "food"), "no kind of event 'reward'"),
        (bg.Event("outcome", "food"), "the timer stays at 1 s"),
    ],
)
def test_a_mistake_in_ones_own_task_is_named(event, message):
    class Stuck(bg.Task):
        def __init__(self, random):
            self.timer_s = 1.0

        def on_timer(self):
            return [event]

    phase = bg.Phase(name="p", task=Stuck, duration="5 s")
    with pytest.raises(bg.DescriptionError, match=f"Stuck.on_timer: {message}"):
        run(bg.Experiment(outcomes={"food": 1}, phases=[phase]), Runner())


@pytest.mark.parametrize("time_s", [None, float("nan"), "3 s"])
def test_a_timer_of_ones_own_task_that_is_no_time_is_named(time_s):
    class Timeless(bg.Task):
        def __init__(self, random):
            self.timer_s = time_s

        def on_timer(self):
            return []

    phase = bg.Phase(name="p", task=Timeless, duration="5 s")
    with pytest.raises(bg.DescriptionError, match=r"Timeless\.__init__: timer_s is"):
        run(bg.Experiment(phases=[phase]), Metronome())

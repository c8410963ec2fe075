"""Experiment files and objects: what is accepted, and how a mistake is reported."""

import pickle
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_agents import (
    EXTINCTION,
    Learner,
    Metronome,
    Spy,
    experiment,
    operant,
    paired,
    pavlovian,
    run,
)

import basalganglia as bg
from basalganglia.cli.describe import describe_experiment
from basalganglia.experiment.columns import RESERVED

EXAMPLES = Path(__file__).parents[2] / "shared" / "examples"
FILE = """\
cues = ["tone"]
actions = ["press"]
outcomes = { food = 1 }
factors = { surgery = ["sham", "cut"] }
record = ["dopamine"]

[[manipulations]]
kind = "lesion"
region = "dls"
fraction = 0.5
before = "lever"
only = { surgery = "cut" }

[[phases]]
name = "pairing"
intertrial = { min = "4 s", max = "8 s" }

[[phases.trials]]
name = "paired"
count = 3
cues = [{ name = "tone", at = "0 s", duration = "1.5 s" }]
outcomes = [{ name = "food", at = "1.5 s", probability = 0.5 }]

[[phases]]
name = "lever"
sessions = 2
duration = "1 min"
schedules.press = { kind = "fixed_ratio", ratio = 2, outcome = "food" }
"""
TRIAL = "phases[0].trials[0]"
SCHEDULE = "phases[1].schedules.press"
MISTAKES = [
    ("count = 3", "cuont = 3", f"{TRIAL}.cuont", "Choose from: count, cues, name, only, outcomes"),
    ("ratio = 2", "ratoi = 2", f"{SCHEDULE}.ratoi", "probability, ratio, step"),
    ("count = 3", "count = -3", f"{TRIAL}.count", "1 or more"),
    ("count = 3", "count = true", f"{TRIAL}.count", "whole number"),
    ("count = 3", "count = 2.5", f"{TRIAL}.count", "whole number"),
    ("count = 3", "count = 999999", "phases[0].trials", "limit is 100,000"),
    ("sessions = 2", "sessions = 99999", "phases[1].sessions", "limit is 10,000"),
    ('"1 min"', '"1500 h"', "phases", "3,000 simulated hours"),
    ('"1 min"', "60", "phases[1].duration", '"60 s"'),
    ('"1 min"', '"0 s"', "phases[1].duration", "1 ms or more"),
    ('duration = "1 min"', "max_outcomes = 5", "phases[1].duration", "Add this key"),
    ('at = "0 s"', 'at = "-1 s"', f"{TRIAL}.cues[0].at", "from 0 s"),
    ('{ min = "4 s", max = "8 s" }', "5", "phases[0].intertrial:", '"5 s"'),
    ('max = "8 s"', 'max = "3 s"', "phases[0].intertrial", "Swap"),
    ("probability = 0.5", "probability = 50", f"{TRIAL}.outcomes[0].probability", "0 to 1"),
    ("probability = 0.5", "probability = true", "probability", "plain number"),
    ("probability = 0.5", "amount = -1", f"{TRIAL}.outcomes[0].amount", "above 0"),
    ("food = 1", "food = nan", "outcomes.food", "Write a number"),
    ("{ food = 1 }", '["food"]', "outcomes", "Write a table"),
    ('name = "tone"', 'name = "tome"', f"{TRIAL}.cues[0].name", "Choose from: tone"),
    ('cues = ["tone"]', "", f"{TRIAL}.cues[0].name", "Declare it in cues"),
    ('["tone"]', '["tone", "tone"]', "cues", "List it once"),
    ('"1.5 s" }]', '"1.5 s" }, { name = "tone", duration = "1 s" }]', TRIAL, "already on"),
    ("schedules.press", "schedules.pull", "phases[1].schedules", "Choose from: press"),
    ('outcome = "food"', 'outcome = "fod"', f"{SCHEDULE}.outcome", "Choose from: food"),
    ("ratio = 2", "ratio = 1.5", f"{SCHEDULE}.ratio", "whole"),
    ('"fixed_ratio"', '"random_interval"', f"{SCHEDULE}.ratio", "It takes: mean, outcome"),
    ('"fixed_ratio"', '"FR"', f"{SCHEDULE}.kind", "'random_ratio'"),
    ("sessions = 2", 'intertrial = "1 s"', "phases[1].intertrial", "It takes: duration"),
    ("sessions = 2", 'probe = "yes"', "phases[1].probe", "boolean"),
    ("sessions = 2", 'only = { surgery = "sham" }', "manipulations[0].only", "never applies"),
    ('name = "lever"', 'name = "pairing"', "phases", "its own name"),
    ('before = "lever"', 'before = "levers"', "manipulations[0].before", "lever, pairing"),
    ('before = "lever"', "", "manipulations[0]", "exactly one of"),
    ('before = "lever"', "during = []", "manipulations[0].during", "at least one"),
    ("fraction = 0.5", "strength = 0.5", "manipulations[0].strength", "region, fraction"),
    ('surgery = "cut"', 'surgery = "cat"', "manipulations[0].only.surgery", "cut, sham"),
    ('surgery = "cut"', 'surgeon = "cut"', "manipulations[0].only", "Choose from: surgery"),
    ("{ surgery = [", '{ phase = ["a"], surgery = [', "factors.phase", "Rename"),
    ('["sham", "cut"]', '["cut", 50]', "factors.surgery[1]", "in quotes"),
    ('"dls"', '"dsl"', "manipulations[0].region", "Choose from: dls, dms, dopamine."),
    ('["dopamine"]', '["dopamin"]', "record", "Choose from: dls, dms, dopamine."),
    ("sessions = 2", 'record = ["x"]', "phases[1].record", "Choose from: dls"),
]


def written(folder, text=FILE):
    path = folder / "mine.toml"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(("old", "new", "place", "fix"), MISTAKES)
def test_a_mistake_names_its_place_and_fix_before_a_folder_is_made(tmp_path, old, new, place, fix):
    with pytest.raises(bg.DescriptionError) as caught:
        run(written(tmp_path, FILE.replace(old, new)), Learner(), out=tmp_path / "out")
    message = str(caught.value)
    assert message.startswith(f"{tmp_path / 'mine.toml'}, ")
    assert place in message
    assert fix in message
    assert "\n" not in message
    assert not (tmp_path / "out").exists()


def test_python_objects_pass_the_checks_of_files():
    with pytest.raises(bg.DescriptionError, match=r"Phase, duration: 60 has no unit"):
        bg.Phase(**operant(duration=60))
    with pytest.raises(bg.DescriptionError, match=r"Manipulation, fraction: got 50"):
        bg.Manipulation(kind="lesion", region="dls", before="training", fraction=50)
    with pytest.raises(bg.DescriptionError, match=r"Experiment, phases\[0\].schedules: no action"):
        experiment(bg.Phase(**operant()), actions=["pull"])


def test_descriptions_are_frozen_all_the_way_down(tmp_path):
    loaded = bg.load_experiment(written(tmp_path))
    with pytest.raises(ValueError, match="frozen"):
        loaded.phases[0].sessions = -1
    with pytest.raises(TypeError, match="frozen"):
        loaded.outcomes["cake"] = 2
    assert pickle.loads(pickle.dumps(loaded)) == loaded


def test_regions_and_kinds_match_in_any_letter_case(tmp_path):
    shouted = FILE.replace('"dls"', '"DLS"').replace('"dopamine"', '"Dopamine"')
    shouted = shouted.replace("lesion", "Lesion").replace("fixed_ratio", "Fixed ratio")
    usual = bg.load_experiment(written(tmp_path))
    assert bg.load_experiment(written(tmp_path, shouted)) == usual


def test_no_column_of_any_table_can_be_taken_by_a_factor():
    devalue = {"kind": "devalue", "outcome": "food", "during": "test"}
    phases = pavlovian(), operant(), operant("test", EXTINCTION)
    results = run(experiment(*phases, manipulations=[devalue], record="vta"), Learner())
    sampled = run(experiment(*phases, signals={"clock": "1 Hz"}), Spy())
    around = "vta", results.reward_trials(), ("0 s", "1 s")
    tables = [results.subjects, results.trials, results.events, results.deliveries]
    tables += [results.rates("press"), results.mean_rates("press"), results.devaluation()]
    tables += [results.spike_counts(*around), results.histogram(*around), results.raster(*around)]
    tables += [results.average(*around), results.responses(*around)]
    tables += [sampled.signals("clock"), sampled.course("clock")]
    assert set().union(*tables) - RESERVED == set()


def test_the_manuals_examples_make_a_valid_experiment():
    text = (Path(__file__).parents[1] / "docs" / "experiments.md").read_text(encoding="utf-8")
    whole, box, light, signals = map(tomllib.loads, re.findall(r"```toml\n(.*?)```", text, re.S))
    whole["phases"][0] |= box
    whole["manipulations"] += light["manipulations"]
    whole |= signals | {"actions": list(box["schedules"]), "outcomes": {"food": 1, "shock": -1}}
    described = describe_experiment(bg.Experiment(**whole))
    for words in (
        "press: random_ratio 2 for shock",
        "pull: fixed_ratio 1 for 8 s of tone and food after 8 s",
        "free: contingency 0.05 in each 1 s with no action for food",
        "excite vta for 1 s, 0 s after food is due, in trials of paired during conditioning",
        "photometry.dls at 50 Hz",
    ):
        assert words in described


def test_too_many_groups_are_refused_without_listing_them():
    factors = {f"factor{index}": list("abcdefghij") for index in range(12)}
    with pytest.raises(bg.DescriptionError, match="1,000,000,000,000 groups"):
        experiment(operant(), factors=factors)


def test_a_trial_name_may_repeat_only_in_groups_that_never_get_both():
    factors = {"group": ["a", "b"]}
    apart = [paired() | {"only": {"group": level}} for level in "ab"]
    assert len(experiment(pavlovian(*apart), factors=factors).phases[0].trials) == 2
    with pytest.raises(bg.DescriptionError, match="two are named 'paired'"):
        experiment(pavlovian(paired(), apart[0]), factors=factors)


def test_a_trial_that_never_runs_and_a_group_with_no_phase_are_refused():
    factors = {"group": ["a", "b"]}
    phase = pavlovian(paired() | {"only": {"group": "a"}}, only={"group": "b"})
    with pytest.raises(bg.DescriptionError, match="never runs"):
        experiment(phase, operant(), factors=factors)
    with pytest.raises(bg.DescriptionError, match="group = 'b' has no phase"):
        experiment(operant(only={"group": "a"}), factors=factors)


@pytest.mark.parametrize("name", bg.available()["protocols"])
def test_a_shipped_protocol_cites_its_source_and_survives_a_round_trip(name):
    protocol = bg.load_experiment(name)
    assert protocol.title
    assert protocol.citation
    assert protocol.departures
    assert bg.Experiment(**protocol.to_data()) == protocol


@pytest.mark.skipif(not EXAMPLES.is_dir(), reason="the example files are not in this checkout")
def test_the_examples_run_as_written():
    blocking = run(EXAMPLES / "blocking.toml", Metronome()).trials
    assert len(blocking) == 470
    assert list(blocking["trial_type"].tail(10)) == ["X"] * 5 + ["Y"] * 5
    assert len(run(EXAMPLES / "maze.toml", Metronome()).trials) == 90
    habit = run(EXAMPLES / "habit.toml", Learner()).devaluation()
    assert list(habit["rewards_earned"]) == [120, 480, 120, 480, 120]
    assert (habit["devaluation_ratio"] < 0.5).all()


def slots(data):
    """Yield each container in `data` with each of its keys."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from slots(value)


WORDS = st.sampled_from(["tone", "food", "lever", "cut", "2 s", "1 ms", "$\\x$", "", "devalue"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.just(10**400) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(position=st.integers(0, 1000), value=VALUES, remove=st.booleans())
@pytest.mark.filterwarnings("ignore:.*every group gets")
def test_a_damaged_experiment_runs_or_is_refused(position, value, remove):
    data = tomllib.loads(FILE)
    places = list(slots(data))
    container, key = places[position % len(places)]
    if remove:
        del container[key]
    else:
        container[key] = value
    try:
        results = run(bg.Experiment(**data), Learner())
    except bg.DescriptionError:
        return
    assert (results.sessions["duration_s"] > 0).all()
    assert bg.load_results(results.folder).experiment == results.experiment

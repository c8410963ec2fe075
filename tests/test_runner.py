"""Groups, manipulations, seeds, probes, and going on from saved animals."""

import pytest
from pandas.testing import assert_frame_equal
from toy_agents import Learner, Metronome, Spy, experiment, operant, pavlovian, run

import basalganglia as bg
from basalganglia.runner.progress import Bar, Meter

SURGERY = {"surgery": ["sham", "cut"]}
INTERVAL = {"kind": "random_interval", "mean": "5 s", "outcome": "food"}


def rows(table, query):
    return table.query(query).reset_index(drop=True)


def test_tables_have_their_documented_columns():
    results = run(experiment(pavlovian(), factors=SURGERY, record="dopamine"), Learner())
    start = ["subject", "surgery", "phase", "session"]
    assert list(results.sessions) == [*start, "duration_s"]
    assert list(results.trials) == [*start, "trial", "trial_type", "start_s", "prediction"]
    assert list(results.events) == [*start, "trial", "time_s", "kind", "name", "value"]
    assert list(results.spikes("dopamine")) == [*start, "neuron", "time_s"]
    assert results.populations.iloc[1].to_dict() == {"name": "snc", "region": "dopamine", "size": 3}


def test_manipulations_start_stay_and_end_when_they_should():
    manipulations = [
        {"kind": "lesion", "region": "DLS", "fraction": 0.5, "before": "b"},
        {"kind": "inactivate", "region": "vta", "during": ["a", "b"]},
        {"kind": "devalue", "outcome": "food", "strength": 0.75, "during": "c"},
    ]
    phases = [operant("a", duration="1 s"), operant("b", duration="1 s", probe=True, record=[])]
    phases += [operant("c", duration="1 s", record="dls")]
    spy = Spy()
    keys = {"outcomes": {"food": 2, "shock": -1}, "record": "dopamine"}
    run(experiment(*phases, manipulations=manipulations, **keys), spy)
    lesion, silence = ("lesion", "dls", 0.5), ("inactivate", "vta", 1)
    assert [call[1:] for call in spy.calls("begin_session")] == [
        ([silence], ["vta", "snc"]),
        ([lesion, silence], []),
        ([lesion], ["dls_d1"]),
    ]
    worths = [seen.worth for _, seen, _ in spy.calls("advance")]
    assert worths == [{"food": food, "shock": -1} for food in (2, 2, 0.5)]


def test_a_group_skips_a_phase_with_no_trial_for_it():
    trial = {"name": "blank", "only": {"surgery": "cut"}}
    sessions = run(experiment(pavlovian(trial), operant(), factors=SURGERY), Metronome()).sessions
    assert sessions.groupby("surgery").size().to_dict() == {"cut": 2, "sham": 1}


def test_a_lesion_that_reaches_the_shams_too_is_pointed_out(recwarn):
    lesion = {"kind": "lesion", "region": "dls", "before": "training"}
    keys = {"factors": SURGERY, "manipulations": [lesion | {"only": {"surgery": "cut"}}]}
    trained = run(experiment(operant(), **keys), Learner())
    forgetful = experiment(operant(), factors=SURGERY, manipulations=[lesion])
    run(forgetful, Learner(), start=trained)
    assert [each for each in recwarn if each.category is UserWarning] == []
    with pytest.warns(UserWarning, match=r"every group gets 'lesion dls'.*only = \{ surgery"):
        run(forgetful, Learner())


def test_a_model_without_neurons_refuses_a_lesion_and_skips_recording():
    lesion = {"kind": "lesion", "region": "dls", "before": "training"}
    with pytest.raises(bg.DescriptionError, match="Metronome has no brain regions"):
        run(experiment(operant(), manipulations=[lesion]), Metronome())
    results = run(experiment(operant(), record="dopamine"), Metronome())
    with pytest.raises(bg.DescriptionError, match="no neurons"):
        results.spikes("dopamine")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"subjects": 0}, "subjects: got 0"),
        ({"subjects": True}, "subjects: got True"),
        ({"subjects": 10**9}, "limit is 100,000"),
        ({"subjects": 1000}, "1,000,000 simulated hours in all"),
        ({"seed": -1}, "seed: got -1"),
        ({"workers": 1.5}, "workers: got 1.5"),
        ({"parameters": {"a": 1}}, "parameters: does not apply"),
        ({"engine": "brian2"}, "engine: does not apply"),
        ({"start": "nowhere"}, "no recipe.json"),
    ],
)
def test_a_bad_argument_is_refused_before_a_folder_is_made(tmp_path, keys, message):
    with pytest.raises(bg.DescriptionError, match=message):
        run(experiment(operant(duration="1000 h")), Metronome(), out=tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()


def test_subjects_come_from_the_argument_then_the_file_then_the_default():
    def count(in_file, given):
        design = experiment(operant(duration="1 s"), subjects=in_file, factors=SURGERY)
        return run(design, Metronome(), subjects=given).sessions["subject"].nunique()

    assert [count(3, 2), count(3, None), count(None, None)] == [4, 6, 16]


def test_an_animal_depends_on_its_seed_and_not_on_other_animals_or_workers():
    def events(levels, **keys):
        design = experiment(operant(schedule=INTERVAL), factors={"surgery": levels})
        results = run(design, Learner(), **keys)
        return results.events.merge(results.subjects).drop(columns="subject")

    alone = events(["cut"])
    among = events(["sham", "cut"], subjects=2, workers=2)
    assert_frame_equal(alone, rows(among, "surgery == 'cut' and number_in_group == 1"))
    assert among.groupby(["surgery", "number_in_group"])["time_s"].first().nunique() == 4
    assert events(["cut"], seed=1)["time_s"][0] != alone["time_s"][0]


def test_probes_give_the_same_in_either_order_share_no_noise_and_leave_no_trace():
    def events(*probes):
        phases = operant(), *(operant(name, probe=True) for name in probes), operant("after")
        return run(experiment(*phases), Learner()).events

    forward, backward = events("a", "b"), events("b", "a")
    for query in ("phase == 'a'", "phase == 'b'"):
        assert_frame_equal(rows(forward, query), rows(backward, query))
    assert forward.groupby("phase")["time_s"].first().nunique() == 4
    assert_frame_equal(rows(forward, "phase == 'after'"), rows(events(), "phase == 'after'"))


def test_train_save_load_test_equals_train_test(tmp_path):
    only = {"surgery": "cut"}
    lesion = {"kind": "lesion", "region": "dopamine", "before": "training", "only": only}
    sated = {"kind": "devalue", "outcome": "food", "during": "training"}
    keys = {"factors": SURGERY, "record": "dopamine", "manipulations": [lesion, sated]}
    train, test = operant(), operant("test", INTERVAL)
    whole = run(experiment(train, test, **keys), Learner(), subjects=2, seed=7)
    run(experiment(train, **keys), Learner(), subjects=2, seed=7).save(tmp_path)

    later = run(experiment(test, record="dopamine"), Learner(), start=tmp_path, subjects=None)
    assert_frame_equal(later.events, rows(whole.events, "phase == 'test'"))
    assert_frame_equal(later.spikes("dopamine"), whole.spikes("dopamine", "test"))
    assert set(later.spikes("dopamine")["surgery"]) == {"sham"}


def test_going_on_in_the_same_phase_gives_its_next_sessions():
    once = experiment(operant(schedule=INTERVAL))
    third = run(once, Learner(), start=run(once, Learner(), start=run(once, Learner())))
    unbroken = run(experiment(operant(schedule=INTERVAL, sessions=3)), Learner())
    assert list(third.events["time_s"]) == list(rows(unbroken.events, "session == 3")["time_s"])


def test_saved_animals_join_every_new_group_in_a_world_that_has_grown():
    spy = Spy()
    trained = run(experiment(operant(), factors=SURGERY), spy, subjects=2)
    factors = {"drug": ["no", "yes"], "surgery": ["cut"]}
    keys = {"cues": ["light"], "outcomes": {"cake": 1, "food": 1}}
    tested = run(experiment(operant(), factors=factors, **keys), spy, start=trained, subjects=None)
    assert tested.subjects.drop(columns="subject").to_numpy().tolist() == [
        ["cut", drug, number] for number in (1, 2) for drug in ("no", "yes")
    ]
    worlds, seeds = zip(*spy.calls("create"), strict=True)
    assert worlds[-1] == bg.World(("tone", "light"), ("press",), ("food", "cake"))
    assert seeds[-4:] == (seeds[1], seeds[1], seeds[3], seeds[3])


def test_what_cannot_go_on_from_saved_animals_is_refused(tmp_path):
    design = experiment(operant(), factors=SURGERY)
    trained = run(design, Learner())
    for described, agent, keys, message in [
        (design, Learner(), {"subjects": 2}, "only 1 a group were saved"),
        (design, Metronome(), {}, "are of the model toy_agents.Learner"),
        (design, None, {}, "Pass an instance"),
        (experiment(operant(), factors={"surgery": ["new"]}), Learner(), {}, "no saved level"),
        (design, Metronome(), {"start": run(design, Metronome())}, r"state\(\) is empty"),
    ]:
        with pytest.raises(bg.DescriptionError, match=message):
            run(described, agent, out=tmp_path / "out", **{"start": trained} | keys)
    assert not (tmp_path / "out").exists()


def test_the_bar_moves_while_an_animal_is_unfinished(tmp_path):
    bar = Bar({(tmp_path, 1): 100.0, (tmp_path, 2): 300.0}, shown=False)
    Meter(tmp_path, 2, 300.0).reach(150.0)
    bar.get_renderables()
    assert bar.tasks[0].percentage == 37.5
    bar.finish(tmp_path, 2)
    bar.get_renderables()
    assert bar.tasks[0].percentage == 75

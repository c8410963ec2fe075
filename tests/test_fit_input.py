"""Choice files as labs really have them."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import basalganglia as bg

FIXED = {"learning_rate": 0.5, "inverse_temperature": 2, "perseveration": 0.5}
CURVE = "response,reward\n1,1\n"
ESTIMATES = ["learning_rate", "inverse_temperature", "log_likelihood"]


def fit(data, model="q_learning", **keys):
    return bg.fit(data, model, workers=1, progress=False, **keys)


def chances(choice, reward, **keys):
    more = {name: keys.pop(name) for name in ("trial", "session") if name in keys}
    table = pd.DataFrame({"choice": choice, "reward": reward, **more})
    return fit(table, parameters=FIXED, **keys).trials["probability"].tolist()


def logistic(x):
    return 1 / (1 + np.exp(-x))


def learner(subject, trials, labels=("left", "right")):
    random, values, rows = np.random.default_rng(trials), np.zeros(2), []
    for trial in range(trials):
        choice = int(random.random() < logistic(4 * (values[1] - values[0])))
        reward = int(random.random() < (0.8 if choice == trial // 25 % 2 else 0.2))
        values[choice] += 0.4 * (reward - values[choice])
        rows.append((subject, trial + 1, labels[choice], reward))
    return pd.DataFrame(rows, columns=["subject", "trial", "choice", "reward"])


def test_every_subject_has_a_row_and_the_unidentifiable_are_flagged():
    stubborn, absent = learner("stubborn", 50, ("left", "left")), learner("absent", 5, ("", ""))
    table = pd.concat([learner("one", 1), stubborn, absent, learner("good", 200)])
    result = fit(table, ["q_learning", "actor_critic"])
    fits = result.fits.query("model == 'q_learning'").set_index("subject")
    assert fits["flag"].to_dict() == {
        "one": "too few trials",
        "stubborn": "always the same choice",
        "absent": "no data",
        "good": "",
    }
    assert fits.drop("absent")[ESTIMATES].notna().all().all()
    assert result.comparison["model"][0] == "q_learning"
    assert len(bg.plot.fit(result).axes) == 3


def test_choices_made_by_a_coin_are_flagged():
    choice, reward = np.random.default_rng(3).integers(0, 2, (2, 200))
    flag = fit(pd.DataFrame({"choice": choice, "reward": reward})).fits["flag"][0]
    assert "do not bound learning_rate" in flag


@pytest.mark.parametrize("miss", [-1, "", "NA", "Timeout"])
def test_a_missed_trial_is_no_loss_and_parts_its_neighbours(miss):
    # Worth 0.5 after one reward. Next to it, the perseveration would add 0.5.
    found = chances([1, miss, 1, 1, 2], [1, 0, 1, 0, 0])
    assert found[:3] == pytest.approx([0.5, logistic(1), logistic(2 * (0.75 + 0.5))])


def test_a_deleted_row_or_a_new_session_parts_its_neighbours_too():
    assert chances([1, 1], [1, 1], trial=[1, 3]) == pytest.approx([0.5, logistic(1)])
    assert chances([1, 1], [1, 1], session=[1, 2]) == pytest.approx([0.5, logistic(1)])
    assert chances([1, -1, 1, 2], [1, 0, 1, 1], session=[1, 2, 2, 2], reset=True)[1] == 0.5


def test_a_choice_with_no_known_reward_is_scored_and_teaches_nothing():
    assert chances([1, 1, 1], [1, None, 1]) == pytest.approx([0.5, logistic(2), logistic(2)])


def test_a_missed_second_choice_keeps_the_first_and_is_no_loss():
    rows = [(1, 1, 1, 1), (1, 1, -1, 0), (1, 1, 1, 1), (2, 2, 2, 1)]
    table = pd.DataFrame(rows, columns=["choice", "state", "second_choice", "reward"])
    fixed = {"learning_rate": 0.5, "inverse_temperature": 2, "trace_decay": 1}
    trials = fit(table, "sarsa", parameters=fixed).trials
    assert trials["stage"].tolist() == [1, 2, 1, 1, 2, 1, 2]
    assert trials["probability"][4] == pytest.approx(logistic(1))


def test_minus_one_is_an_option_if_it_pays_and_asked_about_if_that_is_unclear():
    assert chances([1, -1, -1], [1, 1, 0]) == chances(["a", "b", "b"], [1, 1, 0])
    assert chances([1, -1, -1], [0, -1, 0]) == chances(["a", "b", "B."], [0, -1, 0])
    with pytest.raises(bg.DescriptionError, match="could be a missed trial or the second option"):
        chances([1, -1, 1], [1, 0, 1])
    assert [len(chances([1, -1, 1], [1, 0, 1], missed=each)) for each in (["-1"], [])] == [2, 3]
    with pytest.warns(UserWarning, match="add --missed 99"):
        chances([1, 2, 99], [1, 1, 0])
    with pytest.warns(UserWarning, match="'lfet' is rare"):
        chances(["left", "right"] * 50 + ["lfet"], [1] * 101)


def test_a_cue_is_the_same_however_it_is_typed():
    clean = pd.DataFrame({"cue": ["a", "b", "a+b"] * 4, "reward": 1, "response": np.arange(12)})
    typed = clean.assign(cue=["A.", "\uff42", "b + a", *clean["cue"][3:]])
    assert_frame_equal(fit(typed, "rescorla_wagner").fits, fit(clean, "rescorla_wagner").fits)


def test_labels_row_order_and_other_subjects_change_no_fit():
    clean = learner("a", 120)
    others = learner("b", 80, ("cat", "dog"))
    mixed = pd.concat([learner("a", 120, ("7", "Tône")), others]).sample(frac=1, random_state=1)
    found = fit(mixed).fits.set_index("subject").loc["a", ESTIMATES]
    assert found.tolist() == pytest.approx(fit(clean).fits.loc[0, ESTIMATES].tolist(), rel=1e-4)


def test_trial_numbers_that_start_again_keep_the_order_of_the_file():
    clean = learner("a", 120)
    assert_frame_equal(fit(clean.assign(trial=clean["trial"] % 30)).fits, fit(clean).fits)


def test_a_spreadsheets_file_gives_the_same_and_names_stay_text(tmp_path):
    clean, path = learner("=1+1", 120), tmp_path / "Rat data.csv"
    typed = clean.set_axis(["Subject", "Trial", "Lever ", "REWARD"], axis=1).astype({"REWARD": "f"})
    text = "\ufeffCohort 3\r\n\r\n" + typed.to_csv(sep=";", decimal=",", index=False) + ";;;\r\n"
    path.write_bytes(text.encode())
    found = fit(path, columns={"choice": "lever"}, out=tmp_path / "out")
    assert_frame_equal(found.fits, fit(clean).fits)
    assert path.read_bytes() == text.encode()
    assert pd.read_csv(tmp_path / "out" / "fits.csv")["subject"][0] == "'=1+1"

    fit(path, columns={"choice": "lever"}, out=tmp_path / "out")
    with pytest.raises(bg.DescriptionError, match=r"different fit \(not the same data"):
        fit(learner("b", 30), out=tmp_path / "out")
    with pytest.raises(bg.DescriptionError, match="files that are not a fit"):
        fit(clean, out=tmp_path)


def test_days_go_by_their_numbers_and_letter_case_parts_no_subject(tmp_path):
    clean = learner("a", 120).assign(session=np.repeat([2, 10], 60), trial=[*range(60)] * 2)
    days = clean.assign(session="day" + clean["session"].astype(str))
    assert_frame_equal(fit(days.sort_values("session")).fits, fit(clean).fits)
    for (day, rows), name in zip(days.groupby("session"), "Aa", strict=True):
        rows.assign(subject=name).drop(columns="session").to_csv(tmp_path / f"r1_{day}.csv")
    assert_frame_equal(fit(tmp_path).fits, fit(clean).fits)


def test_each_file_of_a_folder_is_a_subject(tmp_path):
    tables = [learner("007", 60), learner("008", 70)]
    for table in tables:
        table.drop(columns="subject").to_csv(tmp_path / f"{table['subject'][0]}.csv", index=False)
    assert_frame_equal(fit(tmp_path).fits, fit(pd.concat(tables)).fits)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("choice,reward\na,1\nb,lots\n", {}, r"data.csv, row 3, column 'reward': got 'lots'"),
        ("choice,reward\na,1\nb,1e200\n", {}, r"row 3, column 'reward'"),
        ("choice,reward\na,\uff11\n", {}, r"row 2, column 'reward'"),
        ("side,reward\na,1\n", {}, "choice"),
        ("choice,reward\na,1\n", {"columns": {"subject": "rat"}}, "rat"),
        ("choice,reward\na,1\n", {"columns": {"cue": "choice"}}, "no column of these data 'cue'"),
        ("choice,reward\n,1\n", {}, "every trial is missed"),
        ("choice,reward,second_choice\na,1,b\n", {}, "no column 'state'"),
        ("choice,reward\n" + "".join(f"{at},1\n" for at in range(200)), {}, "200 different"),
        ("choice,reward\na,1\n", {"only": {"choice": "z"}}, "Choose from: a"),
        ("choice,reward\na,1\n", {"model": "q"}, "Choose from: actor_critic"),
        ("choice,reward\na,1\n", {"model": ["sarsa", "kalman"]}, "Fit them apart"),
        ("choice,reward\na,1\n", {"free": ["trace_decay"]}, "no parameter that acts"),
        ("choice,reward\na,1\n", {"parameters": {"learning_rate": 2}}, "from 0 to 1"),
        ("choice,reward\na,1\n", {"block": 5}, "does not apply"),
        ("choice,reward\na,1\n", {"cue_duration": "2 s"}, "does not apply"),
        ("response\n1\n", {"model": "kalman"}, "reward"),
        (CURVE, {"model": "td_csc", "cue_duration": "500 h"}, "1,800,000 seconds"),
        (CURVE, {"model": "kalman", "block": 10**9}, "1,000,000,000 trials in all"),
        (CURVE, {"model": "mackintosh", "parameters": {"alpha": {"a": 1}}}, "one for all cues"),
    ],
)
def test_a_mistake_is_named_before_a_folder_is_made(tmp_path, text, keys, message):
    (tmp_path / "data.csv").write_text(text, encoding="utf-8")
    with pytest.raises(bg.DescriptionError, match=message):
        fit(tmp_path / "data.csv", out=tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()

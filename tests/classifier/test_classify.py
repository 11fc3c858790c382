from random import Random
from statistics import mean

import duckdb
import pytest

import infixdb
from benchmarks import classification
from datasets.process_models import random_model
from infixdb.classifier import automaton, classify, groups
from infixdb.errors import LimitError
from tests.logs import frame_of, log_of, trace

PROPER = ["a b c e f", "a c b e f", "a b c d b c e f", "a c b d b c e f", "a g f"]
DEVIANT = ["a b e f", "a b c e", "b a c e f", "a b c e e f", "a b c d e f", "a g e f", "a f"]


def traces(texts):
    return [trace(text) for text in texts]


def verdicts(texts, training):
    found = dict(log_of(traces(texts)).classify(training).select("case_id", "fits").rows())
    return [found[f"c{number}"] for number in range(1, len(texts) + 1)]


@pytest.fixture(scope="module")
def training():
    return log_of(traces(PROPER * 40))


def test_it_accepts_the_process_and_more_rounds_of_its_loop():
    proper = [*PROPER, "a b c d b c d b c e f"]
    training = log_of(traces(PROPER * 40 + ["a b c d b c d b c e f"] * 10))
    assert verdicts([*proper, "a c b d b c d b c d b c e f"], training) == [True] * 7


def test_it_rejects_near_misses(training):
    assert verdicts(PROPER + DEVIANT, training) == [True] * len(PROPER) + [False] * len(DEVIANT)


def test_noise_in_a_fifth_of_the_cases_does_not_become_behaviour():
    steps = list("abcdefgh")
    noisy = [" ".join(steps[:at] + steps[at + 1 :]) for at in range(8)]
    noisy += [" ".join(steps[: at + 1] + steps[at:]) for at in range(8)]
    training = log_of(traces([" ".join(steps)] * 192 + noisy * 3))
    assert verdicts([" ".join(steps), *noisy], training) == [True] + [False] * 16


def test_a_rare_path_of_a_clean_log_is_not_taken_for_noise():
    training = log_of(traces(["a b c d e"] * 490 + ["a b d e"] * 10))
    assert verdicts(["a b d e", "a c d e"], training) == [True, False]


@pytest.mark.parametrize("skips", [4, 10, 20])
def test_an_optional_last_step_is_not_taken_for_cut_off_cases(skips):
    training = log_of(traces(["a b c d e z"] * (200 - skips) + ["a b c d e"] * skips))
    assert verdicts(["a b c d e", "a b c d", "a b c d z"], training) == [True, False, False]


@pytest.mark.parametrize("seed", [1, 3])
def test_no_chance_condition_requires_an_optional_last_step(seed):
    random = Random(seed)
    model = random_model(random)
    played = [" ".join(model.play(random)) for _ in range(200)]
    training = log_of(traces(played[:10] + [f"{text} z" for text in played[10:]]))
    assert all(verdicts(played[-50:], training))


def test_cases_that_are_cut_off_anywhere_do_not_make_the_last_step_optional():
    cut_off = ["a", "a b", "a b c", "a b c d", "a b c d e"]
    training = log_of(traces(["a b c d e z"] * 160 + cut_off * 8))
    assert verdicts(["a b c d e z", *cut_off], training) == [True] + [False] * 5


def test_a_later_choice_can_depend_on_an_earlier_one():
    training = log_of(traces(["a x m n y", "b x m n z"] * 50))
    assert verdicts(["a x m n y", "a x m n z", "b x m n y"], training) == [True, False, False]


def test_concurrent_instances_do_not_follow_each_other():
    training = log_of(traces(["a b c|d e", "a b c d e", "a b d c e"] * 30))
    assert verdicts(["a b d|c e", "a|b c d e", "a b c d|e"], training) == [True, False, False]


def test_the_order_of_rows_does_not_matter():
    cases = traces(["a b|c d", "a b c d", "a e|d"] * 20 + ["a b d", "a d c"])
    logs = [infixdb.load(frame) for frame in (frame_of(cases), frame_of(cases).reverse())]
    first, second = (log.classify(log) for log in logs)
    assert first.equals(second)
    assert not first["fits"].all()


def test_a_verdict_does_not_depend_on_the_other_cases(training):
    alone = log_of(traces(DEVIANT[:1])).classify(training)
    together = log_of(traces(DEVIANT + PROPER * 3)).classify(training)
    assert together.filter(case_id="c1").equals(alone)


def test_every_rejection_names_a_rule_and_the_offender(training):
    log = log_of(traces(["a b c e f", "a b c e e f", "a g x f"]))
    scores = log.classify(training)["score"]
    assert scores[0] == 1 > max(scores[1:])
    found = log.sql(
        "SELECT violations.case_id, position, explanation FROM violations "
        "JOIN activity_instances USING (instance_id)"
    ).fetchall()
    assert ("c2", 5, "e is never followed by e, but here it is.") in found
    assert ("c3", 3, "x never occurs, but here it does.") in found
    assert {case for case, *_ in found} == {"c2", "c3"}


def test_a_large_log_is_sampled(monkeypatch, caplog):
    monkeypatch.setattr(classify, "MAX_CASES", 100)
    assert verdicts(["a g f", "a f"], log_of(traces(PROPER * 40))) == [True, False]
    assert "sample of 100 of 200 cases" in caplog.text


def test_one_case_gives_no_rules_and_says_so(caplog):
    assert verdicts(["b a", "a x"], log_of(traces(["a b"]))) == [True, False]
    assert "No rule has enough evidence" in caplog.text


def test_a_case_past_the_limit_is_refused(training, monkeypatch):
    monkeypatch.setattr(classify, "MAX_CELLS", 60)
    with pytest.raises(LimitError, match="too long"):
        training.classify(training)


def test_a_log_of_many_activities_is_learnt_in_groups(monkeypatch):
    for name, size in (("ONE_GROUP", 16), ("GROUP_SIZE", 16), ("_OVERLAP", 6)):
        monkeypatch.setattr(groups, name, size)
    paths = [f"start a{n} b{n} c{n} d{n} end" for n in range(6)]
    log = log_of(traces([*paths, *(path.replace(f"c{n} ", "") for n, path in enumerate(paths))]))
    found = dict(log.classify(log_of(traces(paths * 15))).select("case_id", "score").rows())
    assert [found[f"c{n}"] for n in range(1, 13)] == pytest.approx([1] * 6 + [1 - 1 / 11] * 6)
    assert log.sql("SELECT case_id, rule FROM violations").pl().is_unique().all()


def test_the_score_counts_edits_in_every_round_of_a_loop():
    rounds = [" ".join("a" + "bcde" * n + "f") for n in (1, 1, 1, 1, 2, 2, 3, 4)]
    edits = {"abcdebcdebcdef": 0, "abdebcdebcdef": 1, "abdebdebcdef": 2, "abdebdebdef": 3}
    edits |= {"abcdexxf": 2, "af": 4, "x": 7}
    log = log_of(traces(map(" ".join, edits)))
    scores = log.classify(log_of(traces(rounds * 25)))["score"].to_list()
    assert scores == pytest.approx([1 - cost / (len(text) + 6) for text, cost in edits.items()])


def test_without_an_automaton_the_score_counts_broken_rules(training, monkeypatch):
    monkeypatch.setattr(automaton, "MAX_STATES", 1)
    assert log_of(traces(["a g f", "a g x f"])).classify(training)["score"].to_list() == [1, 0.75]


def test_the_command_prints_the_rules_broken_most(cli):
    with duckdb.connect("logs.duckdb") as connection:
        infixdb.load(frame_of(traces(PROPER * 40)), connection, "past")
        infixdb.load(frame_of(traces(["a g f", "a g f f"])), connection)
    result = cli("classify", "logs.duckdb", "--against", "past")
    assert "1 of 2 cases" in result.stdout
    assert "f is never followed by f" in result.stdout
    assert "It holds: main, past" in cli("classify", "logs.duckdb", "--against", "x").stderr


def test_a_noisy_generated_log():
    (result,) = classification.generated("edits", [3])
    assert result.f_score >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["none", "edits", "cut_off"])
def test_generated_logs(noise):
    assert min(result.f_score for result in classification.generated(noise, range(8))) >= 0.87


@pytest.mark.slow
def test_the_contest_of_2019(reference):
    assert sum(result.correct for result in classification.contest_2019(reference)) >= 867


@pytest.mark.slow
def test_the_contest_of_2025(reference):
    assert mean(result.f_score for result in classification.contest_2025(reference)) >= 0.97

from itertools import combinations, product

import numpy as np
import polars as pl

from infixdb.classifier import classify
from infixdb.classifier.cases import END, FIRST, START, Cases
from infixdb.classifier.evidence import Evidence
from infixdb.classifier.rules import LearntRules, Terms, WitnessRule, places_of
from infixdb.classifier.slips import SLIPS, Trial
from infixdb.classifier.wording import Wording, wording
from tests.examples import drawn
from tests.logs import interval_cases, log_of, trace
from tests.naive import classifier as naive

A, B, C, A_TWICE = range(FIRST, FIRST + 4)
TERMS = Terms(np.array([*range(A_TWICE), A]), np.array([1] * A_TWICE + [2]))
NAMES = {START: naive.START, END: naive.END, A: "a", B: "b", C: "c"}


def cases_of(cases):
    """Times serve as ranks."""
    rows = [
        (number, position, None if activity[0] == "[" else activity, start + 1, end + 1)
        for number, case in enumerate(cases)
        for position, (activity, start, end) in enumerate(
            naive.framed(sorted(case, key=lambda instance: instance[1]))
        )
    ]
    columns = ["case", "position", "activity", "start_rank", "end_rank"]
    return Cases.of(pl.DataFrame(rows, columns, orient="row"), ["a", "b", "c"])


def every_rule():
    for family, terms, targets in (
        ("between", [A, B, C], [A, B, END]),
        ("together", [A, B, C, A_TWICE], [B, A_TWICE, END]),
        ("count", [A, B, C], [END]),
    ):
        lists = [found for size in range(3) for found in combinations(terms, size)]
        for source, target, witnesses in product([START, *terms], targets, lists):
            yield WitnessRule(family, source, target, witnesses, 1)


def naively_breaks(case, rule, terms):
    source, target, *witnesses = (
        (NAMES[terms.activity[term]], terms.times[term])
        for term in (rule.source, rule.target, *rule.witnesses)
    )
    return naive.breaks(case, rule.family, source, target, witnesses)


def test_learning_and_judging_agree_with_the_definition(monkeypatch):
    cases, rules = drawn(interval_cases(), 100), list(every_rule())
    expected = {
        (c, r)
        for (c, one), (r, rule) in product(enumerate(cases), enumerate(rules))
        if naively_breaks(one, rule, TERMS)
    }
    arrays, seen = cases_of(cases), set()
    for r, rule in enumerate(rules):
        places = places_of(arrays, TERMS, rule.family, rule.target)
        (broken,) = places.broken(np.array([rule.source]), np.array([rule.witnesses], int))
        seen |= {(c, r) for c in places.case[broken]}
    assert seen == expected

    def by_number(rule, *_):
        return Wording("", None, None, str(rules.index(rule)), "", 1)

    monkeypatch.setattr(classify, "wording", by_number)
    learnt = classify.Classifier([([*"abc"], LearntRules(TERMS, rules))], [*"abc"], 1, [])
    monkeypatch.setattr(classify.Classifier, "learnt_from", lambda _: learnt)
    log = log_of(cases, back_to_back="concurrent", open_cases="none")
    log.classify(log)
    found = log.sql("SELECT case_id[2:]::INTEGER - 1, rule::INTEGER FROM violations").fetchall()
    assert set(found) == expected


def test_slips_are_one_edit_away():
    trial = Trial.of(cases_of([trace("a b c")]), 1)
    made = {}
    for case, kind in enumerate(trial.kind):
        slip = trial.cases.rows(trial.cases.case == case)
        codes = slip.activity[np.argsort(slip.start)]
        assert (codes[0], codes[-1]) == (START, END)
        made.setdefault(kind, set()).add("".join(NAMES[code] for code in codes[1:-1]))
    real, missing, moved, repeated, stuttered, overlapped, inserted, swapped, replaced, *rest = (
        made.values()
    )
    assert real == {"abc"}
    assert missing == {"ab", "ac", "bc"}
    assert moved == {"abc", "bac", "bca", "acb", "cab"}
    assert (
        repeated
        == inserted
        == {"abc"[:at] + extra + "abc"[at:] for at in range(4) for extra in "abc"}
    )
    assert (stuttered, overlapped) == ({"aabc", "abbc", "abcc"}, {"abc"})
    assert swapped == {"abc", "bac", "acb"}
    assert replaced == {"abc"[:at] + new + "abc"[at + 1 :] for at in range(3) for new in "abc"}
    assert rest == [{"", "a", "c", "ab", "ac", "bc"}, {"a", "ab"}, {"a", "ab"}]


def test_a_few_breaches_are_put_down_to_noise_only_in_a_noisy_log():
    def tally(broken, missing):
        return np.array([[broken, missing] + [0] * (len(SLIPS) - 1)])

    def worth_after(broken):
        evidence = Evidence(np.ones(len(SLIPS) + 1, int))
        evidence.bound(tally(broken, 1000))
        evidence.adopt(tally(broken, 1000)[0])
        return evidence.weigh(tally(8, 100), np.array([900.0]), np.array([1]), np.zeros(1))[0]

    assert worth_after(80) > 0 > worth_after(0)


def test_each_kind_of_rule_has_its_sentence():
    expected = {
        ("between", START, END, (A, B)): ("existence", None, None, "Every case has a or b"),
        ("between", START, A, ()): ("absence", "a", None, "a never occurs"),
        ("between", START, B, (A,)): ("precedence", "b", "a", "b is always preceded by a"),
        ("between", A, END, (B, C)): ("response", "a", None, "a is always followed by b or c"),
        ("between", B, A, ()): ("not_response", "b", "a", "b is never followed by a"),
        ("between", A, C, (B,)): ("between", "a", "c", "Between a and a later c comes b"),
        ("together", A, B, ()): ("not_coexistence", "a", "b", "a and b never occur together"),
        ("together", B, A_TWICE, (C,)): (
            "implication",
            "b",
            "a",
            "A case with b and a (2 or more) has c",
        ),
        ("count", A, END, (B,)): ("count", "a", "b", "a occurs no more often than b"),
    }
    assert {rule: wording(WitnessRule(*rule, 1), TERMS, "abc")[:4] for rule in expected} == expected

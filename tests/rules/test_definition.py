"""Each kind of rule agrees with its naive definition, on ties, overlaps, bare dates and sets."""

import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import product

import polars as pl
import pytest

import infixdb
from infixdb.rules.rulebook import UNORDERED
from tests.naive import gaps
from tests.naive import rules as naive
from tests.naive.variants import CONCURRENT, SEQUENCE

STATES = "SELECT rule, case_id, state FROM case_findings JOIN checked_rules USING (rule_id)"
ORDERED = [
    "".join(it) for it in product(["", "not_", "alternate_", "chain_"], ["response", "precedence"])
]
PATTERNS = [
    ((SEQUENCE, ("a", "b")),),
    ((SEQUENCE, ("a", "b", "a")),),
    ((CONCURRENT, ("a", "b")),),
    ((SEQUENCE, ("c", (CONCURRENT, ("a", "b")))),),
    ("a", "b"),
    ("b", (SEQUENCE, ("a", "c"))),
]


def random_cases(seed, count, has_bare_dates=False):
    dice = random.Random(seed)
    unit = 480 if has_bare_dates else 1

    def instance(step):
        activity, who = dice.choice("aaabbbccdz"), dice.choice([*"xxxyyw?-", "n/a", "Null", None])
        if has_bare_dates and dice.random() < 0.25:
            return activity, step // 3 * naive.DAY, None, who
        start = step * unit
        return activity, start, start + dice.choice([0, 0, 0, 1, 2, 4]) * unit, who

    steps = (
        dice.choices(range(dice.choice([3, 8])), k=dice.randint(1, 6 - has_bare_dates))
        for _ in range(count)
    )
    return [[*map(instance, it)] for it in steps]


def load(cases):
    def text(minutes, is_bare):
        return str(datetime(2024, 1, 1) + timedelta(minutes=minutes))[: 10 if is_bare else None]

    rows = [
        (f"c{n}", activity, text(start, end is None), text(end or start, end is None), who)
        for n, case in enumerate(cases)
        for activity, start, end, who in case
    ]
    columns = ["case_id", "activity", "start_time", "end_time", "who"]
    return infixdb.load(pl.DataFrame(rows, columns, orient="row"), end_activity="z")


def between(kinds, *pairs):
    return [
        kind | {"source": [*a], "target": [*b]}
        for kind, (a, b) in product(kinds, map(str.split, pairs))
        if not (kind["relation"] in UNORDERED and {*a} & {*b}) and (a != b or len(kind) > 1)
    ]


def assert_agree(cases, rules, boundary=()):
    log, named = load(cases), [rule | {"name": str(n)} for n, rule in enumerate(rules)]
    written = [{key: it for key, it in rule.items() if key != "parts"} for rule in named]
    verdicts = log.check(rules={"rule": written, "boundary": boundary})

    now = max(x[2] or 0 for case in cases for x in case)
    states = [
        (rule["name"], f"c{n}", state)
        for rule, (n, case) in product(named, enumerate(cases))
        if "where" not in rule or len(case) > 3
        if (state := naive.state(rule, case, all(x[0] != "z" for x in case), now, boundary))
    ]
    assert {it[2] for it in states} == {"kept", "broken", "due", "unjudged"}
    differing = {*log.sql(STATES).fetchall()} ^ {it for it in states if it[2] != "kept"}
    assert not [(rules[int(rule)], cases[int(case[1:])], it) for rule, case, it in differing][:3]
    applied = log.sql("SELECT rule, applied_count FROM checked_rules").fetchall()
    assert Counter(dict(applied)) == Counter(it[0] for it in states)
    broken = Counter(case for _, case, state in states if state == "broken")
    assert all(
        (fits, score) == (not broken[c], 1 / (1 + broken[c])) for c, fits, score in verdicts.rows()
    )
    assert log.sql("SELECT count(explanation) FROM violations").fetchall() == [(broken.total(),)]


@pytest.mark.parametrize("has_bare_dates", [False, True])
def test_relations(has_bare_dates):
    kinds = [{"relation": it} for it in (*ORDERED, *UNORDERED)]
    rules = between(kinds, "a b", "ac bd", "a ab")
    rules += [rule | {"where": "instance_count > 3"} for rule in between(kinds[::3], "b a")]
    assert_agree(random_cases(1, 200, has_bare_dates), rules)


def test_a_boundary_limits_the_four_relations_of_a_skeleton():
    rules = between([{"relation": it} for it in ORDERED], "a b")
    assert_agree(random_cases(2, 200), rules, boundary=["c", "b"])


def test_deadlines_attributes_and_counts():
    kinds = [{"relation": "deadline", "within": f"{n} min"} for n in (0, 2, 6)]
    kinds += [{"relation": it, "attribute": "who"} for it in ("separation", "binding")]
    rules = between(kinds, "a b", "c a", "a a", "ac bd", "ab bc")
    bounds = [{"min": 1}, {"max": 0}, {"min": 1, "max": 2}, {"min": 2, "max": 2}]
    rules += [{"relation": "count", "source": [*a]} | it for a in ("a", "ab") for it in bounds]
    rules += [rule | {"where": "instance_count > 3"} for rule in rules]
    assert_agree(random_cases(3, 200), rules)


@pytest.mark.parametrize("has_bare_dates", [False, True])
def test_patterns(has_bare_dates):
    rules = [
        {"relation": relation, "pattern": gaps.text(parts), "parts": parts}
        for relation, parts in product(["always", "never"], PATTERNS)
    ]
    assert_agree(random_cases(4, 200, has_bare_dates), rules)

"""The view of waits and the function time_between, against their definitions."""

import re
from collections import Counter

import duckdb
import pytest

from infixdb.errors import OptionError
from tests.logs import EPOCH
from tests.naive import timing, variants


def minute(column):
    return f"(epoch({column}) - {EPOCH.timestamp()}) / 60"


def test_waits_are_as_defined(log, cases):
    expected = Counter(
        (f"c{number}", *wait, round(length * 60, 6))
        for number, case in enumerate(cases, 1)
        for *wait, length in variants.waits(case)
    )
    columns = f"source, target, {minute('start_time')}, {minute('end_time')}, round(seconds, 6)"
    assert Counter(log.sql(f"SELECT case_id, {columns} FROM waits").fetchall()) == expected


def test_a_filter_on_the_case_reaches_the_events(log):
    for view in ("waits", "activity_instances"):
        ((_, plan),) = log.sql(f"EXPLAIN (FORMAT json) FROM {view} WHERE case_id = 'c7'").fetchall()
        assert re.search(r'"Filters": "[^"]*c7', plan)


@pytest.mark.parametrize("every", [False, True])
@pytest.mark.parametrize("pair", ["ab", "aa", "da"])
def test_times_between_are_as_defined(log, cases, pair, every):
    expected = Counter(
        (f"c{number}", *time)
        for number, case in enumerate(cases, 1)
        for time in timing.times_between(case, *pair, every)
    )
    query = (
        f"SELECT case_id, {minute('start_time')}, seconds / 60 FROM time_between(?, ?, every := ?)"
    )
    assert Counter(log.sql(query, [*pair, every]).fetchall()) == expected


def test_the_function_refuses_an_unknown_activity(log):
    with pytest.raises((duckdb.Error, OptionError), match="no activity 'A'"):
        log.sql("SELECT count(*) FROM time_between('a', 'A')").fetchall()

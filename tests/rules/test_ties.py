"""What counts as a tie under each way to write and to order times."""

import polars as pl
import pytest

import infixdb
from infixdb.rules import orderings
from tests.logs import log_of, trace

APPROVED = {"relation": "precedence", "source": "Pay", "target": "Approve"}
QUICK = {"relation": "deadline", "source": "Approve", "target": "Pay"}


def state(rule, approve, pay, **options):
    """The times are days of a month, or spans of them such as "02 09:00/03 10:00"."""
    rows = [
        ("c", activity, *(f"2024-01-{span.split('/')[end]}" for end in (0, -1)))
        for activity, span in (("Approve", approve), ("Pay", pay))
    ]
    frame = pl.DataFrame(rows, ["case_id", "activity", "start_time", "end_time"], orient="row")
    log = infixdb.load(frame, open_cases="none", **options)
    log.check(rules=[rule])
    return log.sql("SELECT coalesce(min(state), 'kept') FROM case_findings").pl().item()


@pytest.mark.parametrize(
    ("approve", "pay", "options", "expected"),
    [
        ("02 09:00", "02 09:00", {}, "unjudged"),
        ("02 09:00", "02 09:00", {"order_by": "row"}, "kept"),
        ("02 09:00/02 11:00", "02 10:00", {}, "broken"),
        ("02 09:00/02 10:00", "02 10:00", {"back_to_back": "concurrent"}, "broken"),
        ("02", "02", {}, "unjudged"),
        ("02/04", "03", {}, "broken"),
        ("02/03", "03/04", {"back_to_back": "concurrent"}, "unjudged"),
        ("02", "02 09:00/03 10:00", {"time_zone": "Asia/Tokyo"}, "unjudged"),
        ("02", "01 23:00/03 10:00", {"time_zone": "Asia/Tokyo"}, "broken"),
        ("02 11:00", "02 10:00", {"granularity": "day"}, "unjudged"),
        ("01 09:00/02 09:00", "02 10:00", {"granularity": "day"}, "unjudged"),
        ("01 09:00/03 09:00", "02 10:00", {"granularity": "day"}, "broken"),
    ],
)
def test_a_tie_is_not_judged_and_an_overlap_is(approve, pay, options, expected):
    assert state(APPROVED, approve, pay, **options) == expected


@pytest.mark.parametrize(
    ("approve", "pay", "within", "expected"),
    [
        ("02", "03 10:00", "34h", "kept"),
        ("02", "03 10:00", "11h", "unjudged"),
        ("02", "03 10:00", "10h", "broken"),
        ("02", "03", "4h", "unjudged"),
        ("02", "04", "1 day", "broken"),
    ],
)
def test_a_deadline_allows_for_the_whole_of_a_bare_date(approve, pay, within, expected):
    assert state(QUICK | {"within": within}, approve, pay) == expected


def test_too_many_orders_leave_a_case_unjudged_unless_one_instance_decides(monkeypatch):
    monkeypatch.setattr(orderings, "MOST_TRIED", 5)
    log = log_of(map(trace, ["a a|b", "a a a|b", "a b a|b"]))
    alternate = {
        "name": "alternate",
        "relation": "alternate_response",
        "source": "a",
        "target": "b",
    }
    log.check(rules=[alternate, {"name": "never", "relation": "never", "pattern": "a -> b"}])
    found = "SELECT case_id FROM case_findings WHERE state = 'broken' ORDER BY rule_id, case_id"
    assert log.sql(found).fetchall() == [("c2",), ("c3",)]

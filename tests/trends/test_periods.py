"""Periods against their definition, their chart, and the commands."""

from collections import Counter
from datetime import timedelta
from pathlib import Path
from random import Random
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import polars as pl
import pytest

import infixdb
from datasets.drift import office
from infixdb.errors import LimitError, OptionError
from tests.logs import EPOCH, log_of, trace
from tests.naive import trends as naive

DAY, ZONE = 24 * 60, ZoneInfo("America/New_York")


def local(minutes):
    return (EPOCH + timedelta(minutes=minutes)).astimezone(ZONE)


@pytest.fixture(scope="module")
def cases():
    """They span both changes of the clocks, and tie in their durations. A third stay open."""
    random, found = Random(1), []
    for _ in range(500):
        start = random.randrange(360 * 24) * 60
        end = min(start + random.choice([1, 2, 5, 30, 90]) * DAY, 361 * DAY)
        found.append([("a", start, start), (random.choice(["end", "end", "b"]), end, end)])
    return found


@pytest.fixture(scope="module")
def log(cases):
    with log_of(cases, end_activity="end", time_zone=ZONE.key) as log:
        log.mine(min_count=1)
        yield log


@pytest.mark.parametrize("every", ["day", "week", "month", "quarter"])
def test_periods_are_as_defined(log, cases, every):
    found = log.trend(every=every).periods.drop("is_recent")
    spans = [(local(first[1]), local(last[1]), last[0] != "end") for first, last in cases]
    assert [(start.date(), *rest) for start, *rest in found.rows()] == [
        *naive.periods(spans, every)
    ]
    assert {start.hour for start in found["period_start"]} == {0}


def test_a_pattern_has_its_share_in_each_period_in_which_cases_started(log, cases):
    log.trend(every="week")
    weeks = [naive.period_of(local(case[0][1]), "week") for case in cases]
    having = Counter(week for week, case in zip(weeks, cases, strict=True) if case[1][0] == "b")
    rows = log.sql(
        f"SELECT timezone('{ZONE.key}', period_start)::DATE, found.case_count, found.share "
        "FROM pattern_periods found JOIN patterns USING (pattern_id) WHERE pattern = 'a -> b'"
    ).fetchall()
    assert sorted(rows) == [
        (week, having[week], having[week] / started)
        for week, started in sorted(Counter(weeks).items())
    ]


@pytest.mark.parametrize(
    ("days", "every"), [(10, "day"), (80, "week"), (400, "month"), (4000, "quarter")]
)
def test_the_period_suits_the_log(days, every):
    assert log_of([[("a", 0, 1)], [("a", days * DAY, days * DAY)]]).trend().every == every


def test_an_extract_of_ended_cases_marks_the_periods_that_lack_slow_ones():
    cases = [[("a", day * DAY, (day + 1 + day % 2 * 9) * DAY)] for day in range(60)]
    ended = [case for case in cases if case[0][2] <= 60 * DAY]
    periods = log_of(ended, open_cases="none").trend(every="day").periods
    # The log ends on day 59, and the slow cases take ten days.
    assert periods["is_recent"].to_list() == [False] * 50 + [True] * 10


def test_one_moment_is_one_period():
    trend = log_of([trace("a")] * 60).trend()
    assert trend.periods.drop("period_start").rows() == [(60, 60, 60, 0, False)]
    assert trend.changes.is_empty()
    assert ElementTree.fromstring(trend.svg).tag.endswith("svg")


def test_too_many_periods_and_logs_without_times_are_refused():
    with pytest.raises(LimitError, match="longer"):
        log_of([[("a", 0, 0)], [("a", 25_000 * DAY, 25_000 * DAY)]]).trend(every="day")
    untimed = infixdb.load(pl.DataFrame({"case_id": "1", "activity": ["a", "b"]}), order_by="row")
    with pytest.raises(OptionError, match="A trend"):
        untimed.trend()


def test_too_many_patterns_for_their_periods_are_refused():
    long = [(f"a{at}", at, at) for at in range(80)]
    log = log_of([long, [("b", 19_000 * DAY, 19_000 * DAY)]])
    log.mine(min_count=1, keep="all")
    with pytest.raises(LimitError, match="pattern_periods"):
        log.trend(every="day")


def test_the_commands_the_report_and_the_export_tell_a_change(cli):
    events = office(1, 600, wait=lambda t: 1 + 4 * (t > 0.5))
    events.with_columns(pl.col("activity").cast(str).replace("Pay", "<b>Pay")).write_csv("a.csv")
    assert "Pay rose from" in " ".join(cli("analyze", "a.csv").stdout.split())
    assert "The median wait Check damage → &lt;b&gt;Pay rose" in Path("a.html").read_text("utf-8")
    assert "The median wait Check damage" in cli("changes", "a.duckdb").stdout
    assert "Cases by month" in cli("trend", "a.duckdb", "--every=month", "--output=a.svg").stdout
    assert "Dashed lines are the largest changes." in Path("a.svg").read_text()
    assert ".svg" in cli("trend", "a.duckdb", "--output=a.png").stderr
    cli("export", "a.duckdb", "out")
    assert {"periods", "pattern_periods", "changes"} <= {it.stem for it in Path("out").iterdir()}


def test_a_change_of_volume_is_told_before_the_echoes_of_a_change_of_behaviour():
    events = office(
        1, 900, overlaps=lambda t: t < 0.5, volume=lambda t: 1 + 2 * (t > 0.5), load=0.1
    )
    _, (lead, second, *_) = infixdb.load(events).trend().sentences()[0]
    assert lead.startswith("Cases with Check") and second.startswith("New cases rose")


def test_a_table_of_the_users_called_changes_stays(cli):
    office(1, 100).write_csv("a.csv")
    infixdb.load("a.csv", "a.duckdb").close()
    with infixdb.open("a.duckdb") as log:
        log.sql("DROP TABLE changes; CREATE TABLE changes AS SELECT 1 AS mine")
    assert cli("analyze", "a.csv").exit_code == 0
    with infixdb.open("a.duckdb") as log:
        assert log.sql("FROM changes").fetchall() == [(1,)]

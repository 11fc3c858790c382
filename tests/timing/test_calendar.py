"""Working time: against a count of minutes and against pm4py, and on each surface."""

import os
import random
import subprocess
import sys
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from statistics import median

import duckdb
import polars as pl
import pytest

import infixdb
from infixdb.errors import OptionError, StorageError
from infixdb.models.extra import import_pm4py
from tests.logs import EPOCH, frame_of, log_of
from tests.naive import timing, variants

HOUR, DAY = 60, 24 * 60
# From Friday at 16:00 to Monday at 10:00.
WEEKEND = [("a", 4 * DAY + 16 * HOUR, 4 * DAY + 16 * HOUR), ("b", 7 * DAY + 600, 7 * DAY + 600)]
SECONDS = "SELECT working_seconds(start_time, end_time) FROM cases ORDER BY case_id"


def spans_log(spans, **options):
    rows = [(f"c{number:03}", "a", *span) for number, span in enumerate(spans)]
    frame = pl.DataFrame(rows, ["case_id", "activity", "start_time", "end_time"], orient="row")
    return infixdb.load(frame, **options)


def spans_near(*days):
    dice = random.Random(5)
    starts = [
        datetime(*day, tzinfo=UTC) + timedelta(minutes=dice.randint(-3 * DAY, DAY))
        for day in days * 20
    ]
    return [(it, it + timedelta(minutes=dice.randint(0, 4 * DAY))) for it in starts]


@pytest.mark.parametrize(
    ("zone", "changes"),
    [
        ("Europe/Amsterdam", [(2024, 3, 31), (2024, 10, 27)]),
        ("Australia/Lord_Howe", [(2024, 4, 7), (2024, 10, 6)]),
        ("America/Sao_Paulo", [(1968, 3, 1), (2017, 10, 15), (2018, 2, 18)]),
    ],
)
def test_working_time_is_a_count_of_minutes(zone, changes):
    spans, holidays = spans_near(*changes), [date(*day) + timedelta(1) for day in changes]

    def is_open(local):
        day, minute = local.weekday(), local.hour * 60 + local.minute
        by_day = day < 5 and (510 <= minute < 720 or 780 <= minute < 1027)
        by_night = (day in (5, 6) and minute >= 1320) or (day in (6, 0) and minute < 135)
        return (by_day or by_night or day == 3) and local.date() not in holidays

    log = spans_log(spans, time_zone=zone)
    hours = ["mon - Friday 8:30-12:00, 13:00-17:07", "Sat,Sun 22:00-02:15", "Thu 00:00-24:00"]
    log.calendar(hours=hours, holiday=holidays)
    expected = [(60 * timing.working_minutes(*span, zone, is_open),) for span in spans]
    assert log.sql(SECONDS).fetchall() == expected
    summed = """
        SELECT sum(greatest(0, epoch(least(c.end_time, p.end_time))
            - epoch(greatest(c.start_time, p.start_time))))
        FROM cases AS c, working_periods AS p GROUP BY case_id ORDER BY case_id"""
    assert log.sql(summed).fetchall() == expected


def test_pm4py_agrees():
    import_pm4py()
    from pm4py.util.business_hours import BusinessHours

    class Dutch:
        def is_working_day(self, day):
            return day not in (date(2024, 12, 25), date(2024, 12, 26))

    spans = spans_near((2024, 12, 25), (2024, 7, 1))
    log = spans_log(spans)
    log.calendar(country="nl")
    slots = [(60 * (day * DAY + 9 * HOUR), 60 * (day * DAY + 17 * HOUR)) for day in range(5)]
    assert log.sql(SECONDS).fetchall() == [
        (BusinessHours(*span, business_hour_slots=slots, workcalendar=Dutch()).get_seconds(),)
        for span in spans
    ]


def test_periods_that_touch_are_one():
    log = log_of([WEEKEND])
    log.calendar(hours=["Mon-Fri 00:00-24:00", "Fri 20:00-04:00"])
    lengths = "SELECT mode(epoch(end_time) - epoch(start_time)) / 3600 FROM working_periods"
    assert log.sql(lengths).fetchall() == [(124,)]


def test_the_map_and_between_count_working_time(cases):
    cases = [[(name, 200 * start, 200 * end) for name, start, end in case] for case in cases[:60]]
    log = log_of(cases)
    log.calendar()

    def worked(start, end):
        moments = (EPOCH + timedelta(minutes=it) for it in (start, end))
        return 60 * timing.working_minutes(*moments, "UTC", lambda local: 9 <= local.hour < 17)

    lengths = defaultdict(list)
    for a, b, start, end, length in (it for case in cases for it in variants.waits(case)):
        lengths[a, b].append(worked(start, end) * length / (end - start))
    found = log.map(clock="working", show="waiting")
    columns = "source", "target", "total_waiting_seconds", "median_waiting_seconds"
    assert {
        row[:2]: row[2:] for row in found.paths.filter(pl.col("wait_count") > 0)[columns].rows()
    } == {pair: pytest.approx((sum(each), median(each))) for pair, each in lengths.items()}
    assert "in working time" in found.svg
    assert " d<" not in found.svg
    times = [it for case in cases for it in timing.times_between(case, "a", "b", True)]
    found = log.between("a", "b", every=True, clock="working").times["seconds"]
    assert found.drop_nulls().sort().to_list() == sorted(
        worked(start, start + length) for start, length in times if length is not None
    )


def test_an_open_case_is_overdue_by_working_time():
    log = log_of([WEEKEND, WEEKEND[:1]], end_activity="b")
    log.calendar()
    for within, states in {"2h": ["reached", "open"], "119min": ["late", "overdue"]}.items():
        found = log.between("a", "b", within=within, clock="working")
        assert found.times["state"].to_list() == states
    with pytest.raises(OptionError, match="in hours"):
        log.between("a", "b", within="2d", clock="working")


def test_a_calendar_outlives_a_reload_and_grows_with_appends(tmp_path):
    with log_of([WEEKEND], database=tmp_path / "x.duckdb") as log:
        log.calendar(hours="Mon 09:30-17:00")
    with log_of([WEEKEND], database=tmp_path / "x.duckdb", replace=True) as log:
        later = [(name, *(it + 2000 * 7 * DAY for it in times)) for name, *times in WEEKEND]
        log.append(frame_of([WEEKEND, later]))
        assert log.sql(SECONDS).fetchall() == [(1800,), (1800,)]


@pytest.mark.parametrize("python", ["python", "INFIXDB_OLD_PYTHON"])
def test_each_log_has_its_own_calendar_in_any_client(tmp_path, python):
    if not (python := sys.executable if python == "python" else os.environ.get(python)):
        pytest.skip("INFIXDB_OLD_PYTHON does not name a Python that has DuckDB 1.4")
    with log_of([WEEKEND], database=tmp_path / "x.duckdb") as log:
        log.calendar()
        other, bare = (log.filter(name, required="a") for name in ("other", "bare"))
        other.calendar(hours="Sat 10:00-11:00")
        assert [it.sql(SECONDS).fetchall() for it in (log, other)] == [[(7200,)], [(3600,)]]
        with pytest.raises(duckdb.Error, match="`infixdb calendar`"):
            bare.sql(SECONDS).fetchall()
        other.export(tmp_path / "copy.duckdb")
    program = """
import duckdb
call = "SELECT {}working_seconds(start_time, end_time{}) FROM {}cases".format
for file, query in [
    ("x.duckdb", call("", "", "")),
    ("x.duckdb", "USE other;" + call("", "", "")),
    ("x.duckdb", call("", ", log := 'other'", "")),
    ("copy.duckdb", call("", "", "other.")),
    ("x.duckdb", "ATTACH 'copy.duckdb' AS bi;" + call("bi.", ", log := 'bi.other'", "")),
    ("x.duckdb", "ATTACH 'copy.duckdb' AS bi;" + call("bi.", ", log := 'main'", "")),
]:
    with duckdb.connect(file, read_only=True) as client:
        print(client.sql(query).fetchall()[0][0], flush=True)
"""
    ran = subprocess.run([python, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout.split() == ["7200.0"] + ["3600.0"] * 4
    assert "stored in another database" in ran.stderr


def test_the_function_takes_any_moments_that_the_calendar_covers():
    log = log_of([WEEKEND])
    log.calendar()
    query = """
        SELECT working_seconds(max(end_time), min(start_time)), working_seconds(NULL, now()),
            working_seconds(DATE '2040-01-02', TIMESTAMP '2040-01-02 09:00:00.5') FROM cases"""
    assert log.sql(query).fetchall() == [(-7200, None, 0.5)]
    with pytest.raises(duckdb.Error, match="no calendar for the time from 1990"):
        log.sql("SELECT working_seconds('1990-01-01', end_time) FROM cases").fetchall()


def test_the_users_own_macro_and_table_stay():
    connection = duckdb.connect()
    connection.execute("CREATE MACRO working_seconds(a, b) AS 1")
    connection.execute("CREATE TABLE working_periods AS SELECT 2")
    log = log_of([WEEKEND], database=connection)
    log.calendar()
    assert log.sql("SELECT working_seconds(0, 0), * FROM working_periods").fetchall() == [(1, 2)]
    assert log.between("a", "b", clock="working").times["seconds"].to_list() == [7200]


def test_mistakes_name_the_remedy(log):
    for hours in ("9-5", "Mon-Fri", "Mo-Fr 09:00-17:00", "Mon 09:00-24:30", "Mon 9:00-09:00", ""):
        with pytest.raises(OptionError, match="such as 'Mon-Fri 09:00-17:00'"):
            log.calendar(hours=hours)
    for options, remedy in [
        ({"holiday": "25/12/2024"}, "such as 2024-12-25"),
        ({"country": "Holland"}, "such as NL"),
        ({"country": "DE-BAY"}, "Did you mean 'DE-BY'"),
    ]:
        with pytest.raises(OptionError, match=remedy):
            log.calendar(**options)
    for job in (lambda: log.map(clock="working"), lambda: log.between("a", "b", clock="working")):
        with pytest.raises(StorageError, match="Run `infixdb calendar`"):
            job()


def test_the_command(cli):
    frame_of([WEEKEND]).write_csv("x.csv")
    cli("load", "x.duckdb", "x.csv")
    said = cli("calendar", "x.duckdb", "--hours", "Fri-Mon 00:00-24:00", "--country", "DE-BY")
    assert (
        said.stdout == "Working time is Fri-Mon 00:00-24:00, in UTC.\nHolidays: those of DE-BY.\n"
    )
    assert "--time-zone" in said.stderr
    said = cli("between", "x.duckdb", "a", "b", "--clock", "working")
    assert "The median is 42.0 h of working time" in said.stdout


def test_deadlines_and_due_times_are_in_working_time():
    log = log_of([WEEKEND, WEEKEND[:1]], end_activity="b")
    deadline = {"relation": "deadline", "source": "a", "target": "b", "clock": "working"}
    rules = [deadline | {"name": it, "within": it} for it in ("1h", "9h", "3000h", "999999h")]
    rules.append(deadline | {"name": "elapsed", "within": "3d", "clock": "elapsed"})
    with pytest.raises(StorageError, match="Run `infixdb calendar`"):
        log.check(rules=rules)
    log.calendar()
    log.check(rules=rules)
    late, overdue = log.sql("SELECT explanation FROM violations ORDER BY case_id").fetchall()
    assert "within 1h of working time" in late[0]
    assert "it took 2 h of working time" in late[0]
    assert "it has not come after 2 h of working time" in overdue[0]
    due = "SELECT rule, strftime(due_time, '%Y-%m-%d %H:%M') FROM obligations"
    assert dict(log.sql(due).fetchall()) == {
        "9h": "2024-01-08 17:00",
        "3000h": "2025-06-13 16:00",
        "999999h": None,
        "elapsed": "2024-01-08 16:00",
    }
    log.calendar(holiday="2024-01-08")
    assert log.refresh() == {}
    assert dict(log.sql(due).fetchall())["9h"] == "2024-01-09 17:00"
    for wrong, remedy in [({"within": "2d"}, "in hours"), ({"clock": "work"}, "elapsed, working")]:
        with pytest.raises(OptionError, match=remedy):
            log.check(rules=[rules[0] | wrong])


def test_a_bare_date_leaves_its_working_hours_in_doubt():
    times = ["2024-01-01", "2024-01-02 12:00"]
    log = infixdb.load(pl.DataFrame({"case_id": "1", "activity": ["a", "b"], "time": times}))
    log.calendar()
    deadline = {"relation": "deadline", "source": "a", "target": "b", "clock": "working"}
    log.check(rules=[deadline | {"within": it} for it in ("2h", "4h", "11h")])
    verdicts = "SELECT broken_count, unjudged_count FROM checked_rules ORDER BY rule_id"
    assert log.sql(verdicts).fetchall() == [(1, 0), (0, 1), (0, 0)]

"""Causes of waiting: against a simulation that knows them, and in words."""

import random
from dataclasses import replace

import duckdb
import polars as pl
import pytest

import infixdb
from datasets.waiting import DAY, HOUR, OFFICE, SCENARIOS, Stage, simulate
from infixdb.errors import OptionError
from infixdb.timing.reasons import explained_waits
from tests.logs import frame_of, log_of, trace

UNBALANCED = """
    SELECT case_id, source, target, start_time FROM (
        SELECT case_id, source, target, start_time, seconds FROM waits
        UNION ALL SELECT case_id, source, target, start_time, -seconds FROM wait_causes
    ) GROUP BY ALL HAVING abs(sum(seconds)) > 1e-6"""


def explained(frame, **options):
    log = infixdb.load(frame, open_cases="none")
    log.causes(**options)
    return log


def shares(log):
    query = "SELECT cause, sum(seconds) / sum(sum(seconds)) OVER () FROM wait_causes GROUP BY cause"
    return dict(log.sql(query).fetchall())


def reasons(log):
    with log.store.session() as session:
        return {wait["target"]: wait["reason"] for wait in explained_waits(session, 9)}


WORDS = {
    "planned": "Travel has a date of its own.",
    "timer": "A fixed period of about 3.0 d has to pass.",
    "batch": "Ship is done for about 12 cases at once.",
    "off_hours": "Check is only done from Monday to Friday, between 09:00 and 17:00 UTC.",
    "queue": "Cases queue, and are served mostly in order of arrival.",
    "other": "The log does not say why.",
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_true_causes_are_found(name):
    frame, truth = simulate(SCENARIOS[name])
    log = explained(frame)
    found = shares(log)
    for cause in {*truth, *found}:
        assert found.get(cause, 0) == pytest.approx(truth[cause] / truth.total(), abs=0.05), cause
    assert log.sql(UNBALANCED).fetchall() == []
    assert name not in WORDS or list(reasons(log).values()) == [WORDS[name]]


def test_a_queue_shows_without_resources_and_start_times():
    frame, _ = simulate([Stage("Assess", servers=1, duration=1650)])
    assert shares(explained(frame.drop("resource", "start_time")))["queue"] > 0.85


def test_a_queue_in_no_order_shows_by_its_resource_or_its_backlog():
    dice, waiting, cases = random.Random(2), [], []
    for minute in range(0, 9000, 10):
        waiting += [minute - dice.random() * 9 for _ in range(dice.choice([0, 1, 1, 2, 2]))]
        if waiting:
            arrived = waiting.pop(dice.randrange(len(waiting)))
            cases.append([("a", arrived, arrived), ("b", minute, minute + 10)])
    assert "the longer the backlog" in reasons(explained(frame_of(cases)))["b"]
    staffed = frame_of(cases[:15]).with_columns(resource=pl.col("activity") + "'s clerk")
    assert reasons(explained(staffed))["b"].startswith("Whoever does b is busy")


def test_a_timer_shows_behind_a_batch_and_a_night_is_no_timer():
    frame, truth = simulate([Stage("Ship", timer=8 * HOUR, batch_size=30)])
    assert shares(explained(frame))["timer"] == pytest.approx(truth["timer"] / truth.total())
    evenings = (day * 1440 + 1000 + day % 17 for day in range(60))
    nights = [[("a", it, it), ("b", it + 990, it + 990)] for it in evenings]
    assert "timer" not in shares(explained(frame_of(nights)))


def test_a_job_at_midnight_is_a_batch_and_bare_dates_are_planned():
    frame, _ = simulate([Stage("Book", days_ahead=1, duration=0)], cases=600)
    assert reasons(explained(frame))["Book"].endswith("at once, and only around 00:00 UTC.")
    times = ["2024-01-01 10:00", "2024-02-01", "2024-02-02 09:00"]
    rows = pl.DataFrame({"case_id": "1", "activity": ["Ask", "Travel", "Claim"], "time": times})
    assert reasons(explained(rows))["Travel"] == WORDS["planned"]


def test_a_log_of_dates_has_days_off_but_no_batches_or_plans():
    frame, _ = simulate([Stage("Reply", outside_delay=4 * DAY, hours=OFFICE)], cases=3000)
    log = explained(frame.select("case_id", "activity", date=pl.col("start_time").dt.date()))
    assert set(shares(log)) == {"off_hours", "other"}
    assert "only done from Monday to Friday (" in reasons(log)["Reply"]


def test_a_calendar_gives_the_off_hours():
    frame, _ = simulate([replace(SCENARIOS["other"][0], hours=OFFICE)], cases=40)
    log = explained(frame)
    log.calendar(holiday="2024-01-02")
    ((found, expected),) = log.sql("""
        SELECT (SELECT sum(seconds) FROM wait_causes WHERE cause = 'off_hours'),
            sum(seconds - working_seconds(start_time, end_time)) FROM waits""").fetchall()
    assert found == expected
    assert "outside the calendar's hours" in reasons(log)["Reply"]


@pytest.mark.parametrize("options", [{}, {"order_by": "row"}, {"granularity": "hour"}])
def test_the_causes_of_each_wait_add_up_to_it(cases, options):
    dice = random.Random(1)
    shifts = (dice.randrange(-40, 40) * 1440 for _ in cases)
    moved = [
        [(name, shift + 25 * start, shift + 25 * end) for name, start, end in case]
        for case, shift in zip(cases, shifts, strict=True)
    ]
    frame = frame_of(moved).with_columns(resource=pl.col("case_id").str.slice(-1))
    log = infixdb.load(frame, time_zone="America/Santiago", **options)
    paths = log.causes(planned="d")
    assert log.sql(UNBALANCED).fetchall() == []
    assert {"planned", "other"} <= set(shares(log))
    ((total,),) = log.sql("SELECT sum(seconds) FROM waits").fetchall()
    assert paths["seconds"].sum() == pytest.approx(total)


def test_planned_waits_are_listed_apart_and_analyze_keeps_them(cli, tmp_path):
    frame_of([[("Ask", 0, 0), ("Go", 900, 900), ("Claim", 1000, 1000)]]).write_csv("x.csv")
    assert "1. Ask to Go: 90.0% of all waiting, 15.0 h." in cli("analyze", "x.csv").stdout
    assert "Did you mean 'Go'" in cli("causes", "x.duckdb", "--planned", "go").stderr
    assert "90.0%  planned" in cli("causes", "x.duckdb", "--planned", "Go").stdout
    costly, planned = cli("analyze", "x.csv").stdout.split("Planned waits")
    assert "1. Go to Claim: 10.0%" in costly
    assert "Go has a date of its own." in planned
    assert (
        "Go has a date of its own." in (tmp_path / "x.html").read_text().split("Planned waits")[1]
    )


def test_logs_without_waits_or_times_and_names_that_are_taken(tmp_path):
    assert log_of([trace("a|b")]).causes().is_empty()
    untimed = frame_of([trace("a b")]).select("case_id", "activity")
    with pytest.raises(OptionError, match="needs timestamps"):
        infixdb.load(untimed, order_by="row").causes()
    connection = duckdb.connect()
    connection.execute("CREATE TABLE path_causes AS SELECT 1")
    infixdb.analyze(frame_of([trace("a b")]), connection, output=tmp_path / "r.html")
    assert connection.sql("FROM path_causes").fetchall() == [(1,)]


def test_payment_runs(public_log):
    log = public_log("bpi2020_prepaid", time_zone="Europe/Amsterdam")
    log.causes()
    assert "only done on Mondays and Thursdays, around 17:30" in reasons(log)["Payment Handled"]

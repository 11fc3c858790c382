import random
from collections import Counter
from datetime import datetime, timedelta

import polars as pl
import pytest
from hypothesis import strategies as st

import infixdb
from infixdb.errors import OptionError
from infixdb.variants import derive
from tests.examples import drawn
from tests.logs import EPOCH, interval_cases, log_of, side_by_side
from tests.naive import variants as naive

WORDS = ["start", "START", "started", "complete", "End", "Finish", "", "ate_abort", "odd"]
WORDS += ["schedule", "withdraw", "suspend", "resume"]
events = st.tuples(
    st.sampled_from("xy"),
    st.sampled_from("ab"),
    st.sampled_from(["1", "1", "2"]),
    st.sampled_from(WORDS),
    st.integers(0, 6),
)


def variants(log):
    query = "SELECT variant FROM cases JOIN variants USING (variant_id) ORDER BY case_id[2:]::INT"
    return [variant for (variant,) in log.sql(query).fetchall()]


def minute(number):
    return EPOCH + timedelta(minutes=number)


def test_a_close_takes_the_oldest_open_start():
    logs = drawn(st.lists(events, min_size=1), 100) + drawn(st.lists(events, min_size=25), 40)
    rows = [(f"{case}{n}", *rest) for n, log in enumerate(logs) for case, *rest in log]
    columns = ["case_id", "activity", "run", "lifecycle", "timestamp"]
    frame = pl.DataFrame([(*row[:-1], minute(row[-1])) for row in rows], columns, orient="row")
    log = infixdb.load(frame, instance="run")
    found = log.sql(
        "SELECT case_id, activity, start_time, end_time, is_unfinished, is_aborted "
        "FROM activity_instances"
    )
    assert sorted(found.pl().rows()) == sorted(
        (case, activity, minute(start), minute(end), *flags)
        for case, activity, start, end, *flags in naive.paired(rows)
    )
    assert log.totals()["cases"] == len({row[0] for row in rows})


def test_pairing_notes_count_what_it_decided():
    words = ["schedule", "start", "start", "complete", "ate_abort", "withdraw", "odd", "start"]
    frame = pl.DataFrame({"lifecycle": words, "timestamp": map(minute, range(len(words)))})
    log = infixdb.load(frame.with_columns(case_id=pl.lit("x"), activity=pl.lit("a")))
    notes = dict(log.sql("SELECT topic, row_count FROM load_notes").fetchall())
    wanted = {"no_instance": 2, "unknown_lifecycle": 1, "unfinished": 1, "pairing_choice": 1}
    assert {topic: notes[topic] for topic in wanted} == wanted


def test_order_by_breaks_ties():
    cases = drawn(interval_cases(horizon=3), 400)

    def before(x, y):
        are_instants = x[1] == x[2] and y[1] == y[2]
        return x[2] < y[1] or (x[2] == y[1] and (not are_instants or x[3] < y[3]))

    numbered = [[(*instance, row) for row, instance in enumerate(case)] for case in cases]
    expected = [naive.text_of(naive.tree_of(case, before)) for case in numbered]
    assert variants(log_of(cases, order_by="row")) == expected


def test_granularity_orders_by_whole_units_and_can_be_undone():
    cases = drawn(interval_cases(), 400)
    spread = [[(a, 25 * start, 25 * end) for a, start, end in case] for case in cases]
    log = log_of(spread)
    exact = variants(log)
    log.derive(granularity="hour")
    assert variants(log) == [
        naive.text_of(naive.tree_of(case, lambda x, y: x[2] // 60 < y[1] // 60)) for case in spread
    ]
    log.derive()
    assert variants(log) == exact


@pytest.mark.parametrize(
    ("times", "granularity", "zone", "variant"),
    [
        (["2024-03-05T22:30Z", "2024-03-05T23:30Z"], "day", "UTC", "a || b"),
        (["2024-03-05T22:30Z", "2024-03-05T23:30Z"], "day", "Europe/Berlin", "a -> b"),
        (["2024-03-05T10:10Z", "2024-03-05T10:40Z"], "hour", "Asia/Kolkata", "a -> b"),
        # The hour from two to three happens twice as summer time ends.
        (["2024-10-27T00:40Z", "2024-10-27T01:10Z"], "hour", "Europe/Berlin", "a -> b"),
        (["2024-10-27T00:40Z", "2024-10-27T01:10Z"], "minute", "Europe/Berlin", "a -> b"),
        (["2024-10-27T00:40Z", "2024-10-27T21:10Z"], "day", "Europe/Berlin", "a || b"),
    ],
)
def test_units_begin_in_the_time_zone_of_the_log(times, granularity, zone, variant):
    moments = list(map(datetime.fromisoformat, times))
    frame = pl.DataFrame({"case_id": "c1", "activity": ["a", "b"], "timestamp": moments})
    assert variants(infixdb.load(frame, granularity=granularity, time_zone=zone)) == [variant]


@pytest.mark.parametrize("year", [1500, 2500])
def test_times_of_other_centuries_are_ordered(year):
    moments = [datetime.fromisoformat(f"{year}-03-05T{hour}:00Z") for hour in (11, 10)]
    frame = pl.DataFrame({"case_id": "c1", "activity": ["a", "b"], "timestamp": moments})
    assert variants(infixdb.load(frame)) == ["b -> a"]


def test_granularity_and_order_by_exclude_each_other():
    with pytest.raises(OptionError, match="order_by"):
        log_of([[("a", 0, 0)]], granularity="day", order_by="row")


def test_batches_do_not_change_the_tables(monkeypatch):
    def tables():
        log = infixdb.load("datasets/loans.xes.gz")
        names = ("activity_instances", "cases", "orders", "variants", "variant_nodes", "load_notes")
        return [log.sql(f"FROM {name} ORDER BY ALL").pl().rows() for name in names]

    at_once = tables()
    monkeypatch.setattr(derive, "BATCH_EVENTS", 3000)
    assert tables() == at_once


def instances_of(words, columns):
    frame = pl.DataFrame({"lifecycle": words, "timestamp": map(minute, range(len(words)))})
    log = infixdb.load(frame.with_columns(case_id=pl.lit("x"), activity=pl.lit("a")))
    return log.sql(f"SELECT {columns} FROM activity_instances ORDER BY start_time").fetchall()


@pytest.mark.parametrize(
    ("words", "minutes"),
    [
        ("start suspend resume suspend suspend resume complete", [3]),
        ("start suspend x ate_abort", [1, 0]),
        ("suspend start resume complete start suspend resume complete", [2, 2]),
        ("start start suspend resume complete complete", [3, 4]),
        ("Open.Running Open.Running.Suspended Open.Running.InProgress Closed.Completed", [2]),
    ],
)
def test_suspended_time_is_not_active(words, minutes):
    assert instances_of(words.split(), "active_seconds / 60") == [(it,) for it in minutes]


def test_a_row_with_a_start_and_no_end_is_unfinished():
    times = {"start_time": [minute(0), minute(2), None], "end_time": [minute(1), None, minute(3)]}
    log = infixdb.load(pl.DataFrame({"case_id": "x", "activity": ["a", "b", "c"], **times}))
    found = log.sql("SELECT is_unfinished FROM activity_instances ORDER BY activity")
    assert found.fetchall() == [(False,), (True,), (False,)]


@pytest.mark.parametrize("breaks_ties", [False, True])
def test_idle_time_is_counted_once(breaks_ties):
    cases = side_by_side([case] for case in drawn(interval_cases(horizon=12), 300))

    def by_row(x, y):
        are_instants = x[1] == x[2] and y[1] == y[2]
        return x[2] < y[1] or (x[2] == y[1] and (not are_instants or x[3] < y[3]))

    expected = Counter()
    for case in cases:
        numbered = [(*instance, row) for row, instance in enumerate(case)]
        for *pair, _, _, length in naive.waits(numbered, by_row if breaks_ties else naive.precedes):
            expected[tuple(pair)] += length * 60
    found = log_of(cases, order_by="row" if breaks_ties else None).sql(
        "SELECT source, target, total_waiting_seconds FROM activity_relations "
        "WHERE total_waiting_seconds > 0"
    )
    assert {(a, b): seconds for a, b, seconds in found.fetchall()} == pytest.approx(expected)


def test_suspended_time_is_no_work_inside_a_pattern():
    events = [("a", "start", 0), ("a", "suspend", 1), ("b", "start", 3), ("b", "complete", 5)]
    events += [("a", "resume", 8), ("a", "complete", 10)]
    rows = [("x", activity, word, minute(time)) for activity, word, time in events]
    columns = ["case_id", "activity", "lifecycle", "timestamp"]
    log = infixdb.load(pl.DataFrame(rows, columns, orient="row"))
    log.mine()
    found = log.sql(
        "SELECT working_seconds, waiting_seconds, instance_ids FROM pattern_occurrences"
    )
    assert found.fetchall() == [(300, 300, [1, 2])]


def variant_of(times, **options):
    """Of one case in which each activity has a start, or a start and an end, in March."""
    rows = [
        (name, *(it and f"2024-03-{it}" for it in (*at, at[0])[:2])) for name, at in times.items()
    ]
    frame = pl.DataFrame(rows, ["activity", "start_time", "end_time"], orient="row")
    return variants(infixdb.load(frame.with_columns(case_id=pl.lit("c1")), **options))


@pytest.mark.parametrize("back_to_back", ["sequential", "concurrent"])
def test_a_bare_date_is_concurrent_with_its_day_midnight_included(back_to_back):
    times = {"a": ["03"], "b": ["04"], "c": ["04 00:00"], "d": ["05 00:00"]}
    assert variant_of(times, back_to_back=back_to_back) == ["a -> (b || c) -> d"]
    assert variant_of({"a": ["03 09:00", "04 00:00"], "b": ["04"]}) == ["a || b"]


def test_order_by_places_a_bare_date_among_the_times_of_its_day():
    times = {
        "a": ["04"],
        "b": ["04 09:00"],
        "c": ["04"],
        "d": ["04"],
        "e": ["04 11:00"],
        "f": ["05"],
    }
    assert variant_of(times, order_by="row") == ["a -> b -> c -> d -> e -> f"]


@pytest.mark.parametrize(
    "options",
    [{}, {"granularity": "hour"}, {"order_by": "turn"}, {"instance": "turn"}, {"bare": True}],
)
def test_a_case_is_ordered_as_it_would_be_alone(options):
    """Few kinds of event and many cases, so that many share a signature."""
    draw = random.Random(1)
    times = ["2024-03-04 00:00", "2024-03-04 09:10", "2024-03-04 09:50", "2024-03-05 00:00"]
    times += ["2024-03-04", "2024-03-05"] * options.pop("bare", False)
    rows = [
        (case, "a", draw.choice(["start", "complete"]), draw.choice(times), draw.randrange(2))
        for case in range(1500)
        for _ in range(3)
    ]
    frame = pl.DataFrame(rows, ["case", "activity", "lifecycle", "time", "turn"], orient="row")

    def instances(events):
        log = infixdb.load(events, **options)
        columns = (
            "* EXCLUDE (activity) FROM activity_instances",
            "* EXCLUDE (source, target) FROM waits",
        )
        found = [log.sql(f"SELECT {it} ORDER BY ALL").fetchall() for it in columns]
        return found, len(log.sql("FROM infixdb_slots"))

    shared, few = instances(frame)
    alone, many = instances(frame.with_columns(activity=pl.col("case").cast(pl.String)))
    assert shared == alone
    assert few < many / 2

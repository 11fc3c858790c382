"""Predictions for open cases, on a generated process whose future is known."""

import random
from datetime import timedelta
from functools import cache

import duckdb
import numpy as np
import polars as pl
import pytest

import infixdb
from benchmarks.predictions import cut_off
from infixdb import extras
from infixdb.errors import InfixError, OptionError, StorageError
from infixdb.mining.search import Finder
from infixdb.prediction.chances import awaiting
from infixdb.prediction.features import Vocabulary
from infixdb.prediction.history import History, read_points
from infixdb.prediction.remaining import Remaining, plain_medians
from tests.examples import drawn
from tests.logs import EPOCH, frame_of, interval_cases, log_of, trace

HOUR, NOW = 3600, 600
RULE = {
    "name": "quick",
    "relation": "deadline",
    "source": "Open",
    "target": ["Pay", "Reject"],
    "within": "40h",
}
time = pl.col("timestamp")


@cache
def claims(seed_after_now=0):
    """Two come each hour. Large ones wait long for an expert, who rejects most."""
    rows = []
    for number in range(2 * NOW):
        chance, hours = random.Random(number), number / 2
        size = chance.choice(["small", "small", "large"])
        is_paid = chance.random() < (0.9 if size == "small" else 0.2)
        steps = {"Open": 0, "Check": 10, **({"Expert": 60} if size == "large" else {})}
        for activity, wait in (steps | {"Pay" if is_paid else "Reject": 20}).items():
            hours += wait * chance.uniform(0.5, 1.5)
            hours += seed_after_now * (hours > NOW - 150) * chance.random()
            rows.append((f"c{number}", activity, EPOCH + timedelta(hours=hours), size))
    return pl.DataFrame(rows, ["case_id", "activity", "timestamp", "size"], orient="row")


def until(hours, events=None):
    return (claims() if events is None else events).filter(time <= EPOCH + timedelta(hours=hours))


def history_of(log):
    with log.store.session() as session:
        points = read_points(session, log.sql("SELECT case_id FROM cases").pl())
    return History.of(points, points["time"].max())


@pytest.fixture(scope="module")
def log():
    log = infixdb.load(until(NOW))
    log.check(rules=[RULE])
    log.predict()
    return log


def test_the_predictions_beat_the_median_and_are_calibrated():
    found = cut_off(infixdb.load(claims()), RULE, (0.5, 0.8))
    error, plain = (
        (found[it] - found["truth"]).abs().mean() for it in ("remaining_seconds", "plain")
    )
    assert error < 0.8 * plain
    assert (
        0.7
        < found["truth"].is_between(found["remaining_low"], found["remaining_high"]).mean()
        < 0.9
    )
    due = found.drop_nulls("due")
    for _, alike in due.group_by(pl.col("miss_chance") > 0.5):
        assert alike["miss_chance"].mean() == pytest.approx(alike["missed"].mean(), abs=0.1)
    ended = found.join(claims().group_by("case_id").last(), "case_id")
    assert ended["outcome_chance"].mean() == pytest.approx(
        (ended["outcome"] == ended["activity"]).mean(), abs=0.1
    )
    assert ended["outcome_chance"].mean() > 0.75


def test_each_open_case_has_a_reason_and_each_deadline_a_chance(log):
    found = log.sql("FROM predictions JOIN cases USING (case_id)").pl()
    assert sorted(found["case_id"]) == sorted(log.sql("FROM open_case_ids").pl()["case_id"])
    assert (
        found.filter(current_activity="Open", size="large")["reason"]
        .str.contains("More to go: .*size = large")
        .all()
    )
    chances = dict(
        log.sql(
            "SELECT size, avg(miss_chance) FROM obligations JOIN cases USING (case_id) GROUP BY 1"
        ).fetchall()
    )
    assert chances["large"] > 0.9 > 0.3 > chances["small"]


def test_appending_keeps_them_current_whatever_the_order_of_the_rows(log):
    grown = infixdb.load(until(NOW - 50).reverse())
    grown.check(rules=[RULE])
    grown.predict()
    grown.append(until(NOW))
    for table in ("predictions", "obligations"):
        query = f"FROM {table} ORDER BY case_id"
        assert grown.sql(query).fetchall() == log.sql(query).fetchall()
    grown.forget("predict")
    assert grown.sql("SELECT count(*) > 0, count(miss_chance) FROM obligations").fetchall() == [
        (True, 0)
    ]


def test_what_happens_after_the_cut_changes_no_prediction():
    def predicted(events):
        log, then = infixdb.load(events), EPOCH.timestamp() + (NOW - 150) * HOUR
        with log.store.session() as session:
            earlier = history_of(log).cut(session, then, ())
        known, present = Vocabulary(earlier), earlier.present()
        model = Remaining(known, earlier.moments())
        features, plain = known.features(earlier, present), plain_medians(earlier, present)
        return np.array(model.quantiles(features, plain))

    assert not claims().equals(claims(30))
    found = predicted(claims())
    assert found.size > 100
    assert np.array_equal(found, predicted(claims(30)))
    assert np.array_equal(found, predicted(until(NOW - 150)))


def test_attributes_that_hold_the_future_change_no_prediction(log):
    of_case = lambda it: it.over("case_id")  # noqa: E731
    last = of_case(pl.col("activity").last())
    has_ended = last.is_in(["Pay", "Reject"])
    whole = claims().with_columns(
        took=of_case(time.max() - time.min()).dt.total_seconds(), verdict=last
    )
    later = {
        "status": pl.when(has_ended).then(pl.lit("closed")).otherwise(pl.lit("open")),
        "cost": of_case(pl.len()) * 100 + pl.col("case_id").hash() % 100,
        "case:rating": pl.when(has_ended).then(pl.col("case_id").hash() % 5),
    }
    leaking = infixdb.load(until(NOW, whole).with_columns(**later))
    found = leaking.predict()
    assert set(leaking.store.require("predict")["left_out"]) == {"took", "verdict", *later}
    assert found.equals(log.sql("FROM predictions ORDER BY case_id").pl())


def test_open_cases_count_as_censored():
    """Half take 300 hours, and in a log of 400 few of those have ended."""
    cases = [
        [("a", 60 * n, 60 * n), ("z", *[60 * (n + (20, 300)[n % 2] + n % 7)] * 2)]
        for n in range(400)
    ]
    log = log_of([[it for it in case if it[1] < 60 * 400] for case in cases], end_activity="z")
    found = log.predict().join(log.sql("SELECT case_id, start_time FROM cases").pl(), "case_id")
    hours = (found["start_time"] - EPOCH).dt.total_hours() + 303 - 399
    is_slow = hours < 303 - 30
    assert (found["remaining_seconds"] / HOUR - hours).filter(is_slow).abs().median() < 15


def test_a_young_case_has_more_to_go_because_it_is_young():
    cases = [
        [("a", n, n), ("b", *[n + 1 + n * 7 % 40] * 2), ("z", n + 60, n + 60)] for n in range(400)
    ]
    log = log_of([[it for it in case if it[1] < 400] for case in cases], end_activity="z")
    youngest = log.predict().filter(pl.col("case_id").is_in(["c398", "c399"]))
    assert youngest["reason"].str.contains("More to go: open for").to_list() == [True, True]


def test_the_stretches_hold_what_the_variant_holds_so_far():
    cases = drawn(interval_cases(["a", 'b -> "(', "c)"]), 60)
    log = log_of(cases)
    stretches = history_of(log).points.drop_nulls("stretch")
    variants = dict(
        log.sql("SELECT case_id, variant FROM cases JOIN variants USING (variant_id)").fetchall()
    )
    assert stretches["case_id"].n_unique() == len(cases)
    for case, stretch, is_last in stretches.select(
        "case_id", "stretch", pl.col("until").is_null()
    ).rows():
        assert Finder([variants[case]]).containing(stretch)
        assert variants[case].endswith(stretch) or not is_last


def test_a_target_is_awaited_from_the_first_source_that_it_has_not_followed():
    cases = [
        trace("a a b a x"),
        trace("b a|b x"),
        [("b", 0, 2), ("a", 1, 3)],
        [("a", 0, 1), ("b", 4, 9)],
    ]
    points = awaiting(history_of(log_of(cases)).points, ("a",), ("b",))
    minutes = (points["since"] - EPOCH.timestamp()) / 60
    assert minutes.to_list() == [0, 0, None, 3, 3, None, 1, *[None] * 7, 1, None, None]


def test_the_command_lists_the_cases_at_risk_and_says_how_good_it_is(cli):
    with infixdb.load(until(NOW), "log.duckdb") as log:
        log.check(rules=[RULE])
    printed = " ".join(cli("predict", "log.duckdb", "--limit", 2).stdout.split())
    assert "after an earlier cut of the log, the remaining time was off by" in printed
    assert "quick: of" in printed and "Longest to go" in printed and "{" not in printed
    assert "Did you mean 'size'" in cli("predict", "log.duckdb", "--ignore", "sise").output


def test_where_trees_do_no_better_the_median_is_used(cli):
    cases = [[("a", n, n), ("z", n + 30, n + 30)] for n in range(200)]
    log_of([[it for it in case if it[1] < 200] for case in cases], database="log.duckdb").close()
    assert "That is not clearly better" in " ".join(cli("predict", "log.duckdb").stdout.split())
    with infixdb.open("log.duckdb") as log:
        assert log.sql(
            "SELECT remaining_seconds, reason FROM predictions WHERE case_id = 'c200'"
        ).fetchall() == [(1800, "The median after a")]


@pytest.mark.parametrize(
    ("options", "told", "count"),
    [
        ({}, "No case is open", 0),
        ({"end_activity": "z"}, "Too few cases have run to their end", 1),
        ({"end_activity": "z", "order_by": "row"}, "The log has no times", 1),
    ],
)
def test_it_says_why_it_predicts_nothing(cli, options, told, count):
    events = frame_of([trace("a z"), trace("a")])
    events = events["case_id", "activity"] if "order_by" in options else events
    infixdb.load(events, "log.duckdb", **options).close()
    assert cli("predict", "log.duckdb").stdout == f"{told}, so nothing is predicted.\n"
    with infixdb.open("log.duckdb") as log:
        assert (
            log.sql("SELECT remaining_seconds, reason FROM predictions").fetchall()
            == [(None, told)] * count
        )


def test_a_deadline_that_no_case_has_reached_gets_no_chance(cli):
    with infixdb.load(until(200), "log.duckdb") as log:
        log.check(rules=[RULE | {"within": "30d"}])
    assert "deadline of 'quick'" in " ".join(cli("predict", "log.duckdb").stdout.split())


def test_mistakes_name_their_remedy(monkeypatch):
    connection = duckdb.connect()
    connection.execute("CREATE TABLE predictions (mine INTEGER)")
    log = infixdb.load(until(100), connection)
    log.check(rules=[RULE])
    with pytest.raises(StorageError, match="already has predictions"):
        log.predict()
    with pytest.raises(OptionError, match="outcome must be a column"):
        infixdb.load(until(100)).predict(outcome="result")
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(InfixError, match=r"infixdb\[predict\]"):
        log_of([trace("a")]).predict()

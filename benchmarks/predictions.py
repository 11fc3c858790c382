"""How well `predict` does on whole logs that are cut off at a date, and by PGTNet's protocol."""

from datetime import datetime

import numpy as np
import polars as pl

import infixdb
from benchmarks.open_cases import dates_of, loaded, until
from infixdb.prediction.attributes import from_later, with_attributes
from infixdb.prediction.features import Vocabulary
from infixdb.prediction.history import History, is_last, read_points, time
from infixdb.prediction.remaining import Remaining, plain_medians

CUTS = (0.35, 0.5, 0.65, 0.8)
_DAY = 86400

_FIRST_AND_LATE = """
    SELECT arg_max(activity, (firsts, activity)), arg_max(activity, (place, activity))
    FROM (
        SELECT activity, count_if("position" = 1) AS firsts, avg("position") AS place
        FROM activity_instances
        GROUP BY activity
        HAVING count(DISTINCT case_id) > 0.35 * (SELECT count(*) FROM cases)
    )
"""
# What each open case went on to do, and what the plain median expected of it.
_BESIDE_THE_MEDIAN = """
    WITH rests AS (
        SELECT activity, median(epoch(ended) - epoch(end_time)) AS rest
        FROM activity_instances
        JOIN (SELECT case_id, is_open, end_time AS ended FROM cases) USING (case_id)
        WHERE NOT is_open
        GROUP BY activity
    )
    SELECT
        predictions.*, miss_chance, epoch(due_time) AS due,
        greatest(coalesce(rest, 0) - ($now - epoch(end_time)), 0) AS plain
    FROM predictions
    JOIN (SELECT case_id, end_time FROM cases) USING (case_id)
    LEFT JOIN rests ON activity = current_activity
    LEFT JOIN obligations USING (case_id)
"""


def events_with_attributes(log: infixdb.Log) -> pl.DataFrame:
    events = log.sql("SELECT * EXCLUDE (event_id, source_file) FROM events ORDER BY event_id").pl()
    cases = log.sql("FROM cases").pl()
    names = [it for it in cases.columns[7:] if it not in (*events.columns, "is_open", "outcome")]
    of_cases = cases.select("case_id", pl.col(names).name.prefix("case:"))
    events = events.join(of_cases, "case_id", maintain_order="left")
    return events.select(column for column in events if column.count())


def usual_deadline(log: infixdb.Log) -> dict:
    """From the commonest first activity to the latest one that over a third of the cases hold."""
    source, target = log.sql(_FIRST_AND_LATE).fetchall()[0]
    query = "SELECT quantile_disc(seconds, 0.7) FROM time_between($1, $2)"
    within = f"{int(log.sql(query, [source, target]).fetchall()[0][0]) + 1}s"
    return {"relation": "deadline", "source": source, "target": target, "within": within}


def cut_off(log: infixdb.Log, rule: dict, cuts: tuple[float, ...] = CUTS) -> pl.DataFrame:
    """The predictions at each `cut`, with the `truth` and whether the deadline was `missed`."""
    log.check(rules=[rule])
    facts = log.sql(
        "SELECT case_id, epoch(end_time) AS ended, case_id IN (SELECT case_id FROM violations) "
        "AS missed FROM cases WHERE NOT is_open"
    ).pl()
    events = events_with_attributes(log)
    found = pl.concat(_predicted(until(events, date), date, rule) for date in dates_of(log, cuts))
    return found.join(facts, "case_id").with_columns(
        truth=(pl.col("ended") - pl.col("cut")).clip(0)
    )


def _predicted(events: pl.DataFrame, date: datetime, rule: dict) -> pl.DataFrame:
    with loaded(events) as log:
        log.check(rules=[rule])
        log.predict()
        found = log.sql(_BESIDE_THE_MEDIAN, {"now": date.timestamp()}).pl()
        uses_trees = log.store.require("predict").get("uses_trees")
    return found.with_columns(cut=date.timestamp(), uses_trees=uses_trees)


def holdout_error(log: infixdb.Log) -> float:
    """In days, over the prefixes of the latest fifth of the cases, having learnt the others whole.

    Each event is a step, in the file's order. A prefix has two at least, and is no whole case.
    """
    label = pl.concat_str("activity", pl.selectors.matches("^lifecycle$"), separator=" ")
    events = (
        events_with_attributes(log).with_columns(activity=label).drop("lifecycle", strict=False)
    )
    events = events.filter(pl.len().over("case_id") >= 3)
    with (
        infixdb.load(events, order_by="row", open_cases="none") as steps,
        steps.store.session() as session,
    ):
        cases = steps.sql("SELECT case_id FROM cases ORDER BY start_time, case_id").pl()
        points = with_attributes(session, read_points(session, cases), ["lifecycle_instance"])
    is_learnt = pl.col("case_id").is_in(cases["case_id"][: len(cases) * 4 // 5].implode())
    learnt, whole = (
        History.of(it, points["time"].max()) for it in (points.filter(is_learnt), points)
    )
    prefixes, tested = (
        it.filter(pl.col("point") > pl.col("first"), ~is_last).with_columns(moment=time)
        for it in (learnt.points, whole.points)
    )
    tested = tested.filter(~is_learnt)
    left_out = from_later(learnt, learnt.present())
    vocabulary = Vocabulary(History(learnt.points.drop(left_out), learnt.now))
    model = Remaining(vocabulary, prefixes.gather_every(1 + len(prefixes) // 20_000))
    features = vocabulary.features(whole, tested, whole)
    _, medians, _ = model.quantiles(features, plain_medians(learnt, tested))
    return float(np.abs(medians - (tested["end"] - tested["time"]).to_numpy()).mean() / _DAY)

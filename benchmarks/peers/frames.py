"""Frames of events that both sides of a comparison take or give."""

from hashlib import sha256
from pathlib import Path

import polars as pl

import infixdb


def digest(events: pl.DataFrame) -> str:
    """Of a case, an activity and a time column, whatever the order of the rows."""
    case, activity, time = map(pl.col, events.columns)
    plain = events.select(case=case, activity=activity, time=time.dt.epoch("us"))
    return sha256(plain.sort(pl.all()).write_csv().encode()).hexdigest()


def write_completions(source: Path, copies: int, target: Path) -> int:
    """The complete events, under pm4py's names, with each case so many times. Counts them."""
    query = """
        SELECT
            concat(copy, '-', case_id) AS "case:concept:name",
            activity AS "concept:name",
            "timestamp" AS "time:timestamp"
        FROM events, range(?) AS copies (copy)
        WHERE lower(lifecycle) = 'complete'
        ORDER BY 1, "timestamp", event_id
    """
    events = infixdb.load(source).sql(query, [copies]).pl()
    events.write_parquet(target)
    return len(events)

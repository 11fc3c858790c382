"""How well open cases are estimated, on whole logs that are cut off at a date."""

from datetime import datetime

import polars as pl

import infixdb

# The log is cut off once these shares of its activity instances have ended.
CUTS = (0.2, 0.35, 0.5, 0.65, 0.8)
_ROLES = {
    "timestamp": "timestamp",
    "start": "start_timestamp",
    "lifecycle": "lifecycle",
    "instance": "lifecycle_instance",
}


def f_scores(log: infixdb.Log, cuts: tuple[float, ...] = CUTS) -> list[float]:
    """Of `is_open` against "has later events", one for each cut."""
    events = events_of(log)
    return [_f_score(events, until(events, date)) for date in dates_of(log, cuts)]


def broken_off_score(log: infixdb.Log) -> float:
    """The same where the export has only the first half of most cases in the latest tenth."""
    events, time = events_of(log), pl.col("timestamp")
    began = time.min().over("case_id")
    is_recent = began.rank("dense") > 0.9 * began.n_unique()
    is_lost = is_recent & (pl.col("case_id").rank("dense") % 3 > 0)
    return _f_score(events, events.filter(~is_lost | (time <= time.median().over("case_id"))))


def events_of(log: infixdb.Log) -> pl.DataFrame:
    events = log.sql(
        'SELECT case_id, activity, "timestamp", start_timestamp, lifecycle, lifecycle_instance '
        "FROM events ORDER BY event_id"
    ).pl()
    return events.select(column for column in events if column.count())


def dates_of(log: infixdb.Log, cuts: tuple[float, ...]) -> list[datetime]:
    dates = log.sql("SELECT quantile_disc(end_time, $1) FROM activity_instances", [list(cuts)])
    return dates.pl().item().to_list()


def until(events: pl.DataFrame, date: datetime) -> pl.DataFrame:
    began = pl.min_horizontal(pl.selectors.matches("^(start_)?timestamp$"))
    return events.filter(began <= date).with_columns(
        pl.when(pl.col("timestamp") <= date).then("timestamp")
    )


def loaded(events: pl.DataFrame) -> infixdb.Log:
    return infixdb.load(events, **{role: it for role, it in _ROLES.items() if it in events})


def _f_score(events: pl.DataFrame, seen: pl.DataFrame) -> float:
    whole, part = (it.group_by("case_id").agg(pl.count("timestamp")) for it in (events, seen))
    running = set(part.join(whole, whole.columns, "anti")["case_id"])
    with loaded(seen) as cut:
        found = set(cut.sql("SELECT case_id FROM cases WHERE is_open").pl()["case_id"])
    return 2 * len(found & running) / (len(found) + len(running)) if found or running else 1

"""How well open cases are estimated, on whole logs that are cut off at a date."""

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
    events = log.sql(
        'SELECT case_id, activity, "timestamp", start_timestamp, lifecycle, lifecycle_instance '
        "FROM events ORDER BY event_id"
    ).pl()
    events = events.select(column for column in events if column.count())
    dates = log.sql("SELECT quantile_disc(end_time, $1) FROM activity_instances", [list(cuts)])
    return [_f_score(events, date) for date in dates.pl().item()]


def _f_score(events: pl.DataFrame, date: object) -> float:
    is_past = pl.col("timestamp") <= date
    roles = {role: column for role, column in _ROLES.items() if column in events}
    began = pl.min_horizontal(pl.selectors.datetime())
    seen = events.filter(began <= date).with_columns(pl.when(is_past).then("timestamp"))
    running = set(events.filter(~is_past)["case_id"]) & set(seen["case_id"])
    with infixdb.load(seen, **roles) as cut:
        found = set(cut.sql("SELECT case_id FROM cases WHERE is_open").pl()["case_id"])
    return 2 * len(found & running) / (len(found) + len(running)) if found or running else 1

"""Splitting the waits by cause. sql/causes/ does it, with these thresholds."""

import polars as pl

from infixdb.arguments import require_known
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.options import CausesOptions
from infixdb.timing.waiting import require_few_pairs, require_times
from infixdb.variants.stored import activities_of

DATED_PATHS = pl.Schema({"source": str, "target": str, "is_planned": bool, "has_timer": bool})
_MINUTE = 60_000_000
_THRESHOLDS = {
    # Chance gives a sign that is so many standard deviations strong about once in a thousand tries.
    "deviations": 3.2,
    # Fewer waits of one length, or fewer batches, may be a coincidence.
    "occasions": 8,
    # This share is several times what chance brings together.
    "many": 0.2,
    # An activity of which this share is in batches has no other way of being done.
    "nearly_all": 0.9,
    # Overtime and corrections leave off hours with up to this share of an even load.
    "quiet": 0.1,
    # This share may be exceptions: starts outside the usual hours, or waits below a timer.
    "exceptions": 0.02,
    # Chance empties a run of hours so clearly for about this share of the activities.
    "false_alarms": 0.01,
    # The items of one batch are booked within a minute of each other. A shorter wait is no timer.
    "together": _MINUTE,
    # Where work is dense they must be closer, so that only this share of the starts meet by chance.
    "chance_together": 0.02,
    # After a pause as long as this, work has piled up.
    "night": 360 * _MINUTE,
    # A timer's waits end within 10% of it, and outnumber those of the 40% below so many times.
    "steps_above": 39,
    "steps_below": 165,
    "edge": 3,
    # If only the shortest waits show a timer, they are so many times as dense as the next.
    "spike": 4,
    # As points on a dial, moments within a quarter of a day or week have a longer mean than this.
    "aligned": 0.9,
    # A date of the case's own lies, on average, more than so many of the activity's days ahead.
    "runs_passed": 2,
    # Between two tasks a resource needs a share of a task's length, but not for ever.
    "changeover": 0.25,
    "longest_break": 15 * _MINUTE,
    # Several servers let cases overtake if starts are not logged, but half as much as chance does.
    "most_overtaking": 0.5,
    # Weekends and the end of a log tie waits to the backlog too, but with a lower correlation.
    "correlated": 0.4,
}


def store_causes(session: Session, options: CausesOptions) -> pl.DataFrame:
    """Returns `path_causes`, the costliest first."""
    require_times(session, "causes")
    require_known("planned", options.planned, activities_of(session))
    _run(session, options, "causes/paths", "causes/causes")
    paths: pl.DataFrame = session.query(Sql("FROM path_causes ORDER BY seconds DESC, path_id")).pl()
    return paths


def dated_paths(session: Session) -> pl.DataFrame:
    """The `source` and `target` of each path with waits, and `is_planned` and `has_timer`."""
    if runs.settings_of(session, "causes") is None:
        _run(session, CausesOptions(), "causes/paths")
        query = "SELECT source, target, is_planned, length IS NOT NULL FROM waiting_paths"
    else:
        query = "SELECT source, target, planned_seconds > 0, timer_seconds > 0 FROM path_causes"
    return pl.DataFrame(session.rows(Sql(query)), DATED_PATHS, orient="row")


def _run(session: Session, options: CausesOptions, *files: str) -> None:
    require_few_pairs(session)
    done = runs.recorded(session)
    for file in files:
        session.run(
            file,
            zone=done["load"].settings["time_zone"],
            has_calendar="calendar" in done,
            planned=list(options.planned),
            holidays=[],
            **_THRESHOLDS,
        )

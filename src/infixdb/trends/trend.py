"""A log's periods and changes: storing them, and giving them as a chart and in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
import polars.selectors as cs

from infixdb.errors import LimitError, OptionError
from infixdb.phrases import counted, duration, percent
from infixdb.pictures.svg import Drawn, Picture
from infixdb.storage import runs
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.waiting import require_times
from infixdb.trends.changes import changes
from infixdb.trends.chart import chart
from infixdb.trends.pace import WHOLE_CASE

MAX_PERIODS, MAX_PATTERN_PERIODS = 20_000, 50_000_000
_DAYS = {"day": 1, "week": 7, "month": 30, "quarter": 91}
# A chart has room for so many periods. A median needs so many cases, unless that leaves too few.
_MOST_PERIODS, _LEAST_CASES, _LEAST_PERIODS = 70, 20, 15

_JUDGED = Sql("FROM dated_cases WHERE NOT is_recent ORDER BY start_time, case_id")
_PATTERNS = Sql("SELECT count(*) FROM patterns")
_EXTENT = Sql("""
    SELECT count(*), max(last_day) - min(first_day) + 1, (min(first_day) FILTER (is_recent))::TEXT
    FROM dated_cases
""")


@dataclass(frozen=True, repr=False)
class Trend(Drawn):
    """`periods` and `changes` have the rows of those tables, in the log's time zone."""

    periods: pl.DataFrame
    changes: pl.DataFrame
    every: str
    # The day from which cases are left out of the changes, if any are.
    recent_from: str | None

    @cached_property
    def picture(self) -> Picture:
        return chart(self.periods, self.changes, self.every)

    def sentences(self) -> list[tuple[str, list[str]]]:
        """For each change, the largest first: when it was, and what changed, less its echoes."""
        before, after, kind = pl.col("value_before"), pl.col("value_after"), pl.col("kind")
        is_pace = kind.is_in(["wait", "duration", "volume"])
        is_first = pl.struct("change_id", kind, after > before).is_first_distinct()
        is_new = pl.struct("change_id", before, after).is_first_distinct()
        # Times and volume follow the lead at once, since the other rows mostly say it again.
        told = self.changes.filter(is_pace | is_first & is_new).sort(
            "change_id", pl.col("position") > 1, ~is_pace, "position"
        )
        return [
            (_when(rows[0]), [*map(_what, rows)])
            for rows in map(pl.DataFrame.to_dicts, told.partition_by("change_id"))
        ]

    @property
    def note(self) -> str:
        """To stand below the changes, or in their place."""
        recent = f"Cases that started from {self.recent_from} on are too recent to judge."
        lead = (
            "Changes are dated by when cases started."
            if len(self.changes)
            else "No lasting change shows."
        )
        return " ".join([lead, *[recent] * bool(self.recent_from)])

    def __repr__(self) -> str:
        return f"<Trend of {counted(len(self.periods), self.every)}>"


def store_trend(session: Session, every: str | None) -> Trend:
    require_times(session, "A trend")
    loaded, ours = runs.require(session, "load"), Schema(session).ours()
    zone = loaded["time_zone"]
    session.run("trends/dated_cases", zone=zone, now=loaded.get("now"))
    ((cases, days, recent_from),) = session.rows(_EXTENT)
    if not cases:
        raise OptionError("No case has an activity, so there is no trend.")
    most = min(max(cases / _LEAST_CASES, _LEAST_PERIODS), _MOST_PERIODS)
    every = every or next((it for it in _DAYS if days <= most * _DAYS[it]), "quarter")
    if days > MAX_PERIODS * _DAYS[every]:
        raise LimitError(
            f"The log spans {days:,} days, which is over {MAX_PERIODS:,} periods. Choose a longer "
            "--every, or leave out the cases with stray dates with `filter`."
        )
    has_patterns = "pattern_periods" in ours and runs.settings_of(session, "mine")
    if has_patterns and session.column(_PATTERNS)[0] * days > MAX_PATTERN_PERIODS * _DAYS[every]:
        raise LimitError(
            f"The patterns would have over {MAX_PATTERN_PERIODS:,} rows in pattern_periods. "
            "Choose a longer --every, or `mine` fewer."
        )
    judged = session.query(_JUDGED).pl()
    frames = session.query("trends/periods", every=every, zone=zone).pl(), changes(session, judged)
    found = Trend(*_local(zone, *frames), every, recent_from)
    for table in ours.keys() & {"periods", "changes"}:
        session.insert(table, getattr(found, table))
    if has_patterns:
        session.run("trends/pattern_periods", every=every, zone=zone)
    return found


def stored(session: Session) -> Trend | None:
    settings = runs.settings_of(session, "trend")
    if settings is None or not {"periods", "changes"} <= Schema(session).ours().keys():
        return None
    frames = (session.query(Sql(f"FROM {it} ORDER BY ALL")).pl() for it in ("periods", "changes"))
    zone = runs.require(session, "load")["time_zone"]
    return Trend(*_local(zone, *frames), settings["every"], settings["recent_from"])


def _local(zone: str, *frames: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    periods, found = (it.with_columns(cs.datetime().dt.convert_time_zone(zone)) for it in frames)
    return periods, found


def _when(row: dict[str, Any]) -> str:
    begin, end = row["change_time"].date(), row["until_time"].date()
    return f"From {begin}" if begin == end else f"Gradually, from {begin} to {end}"


def _what(row: dict[str, Any]) -> str:
    kind, item, before, after = (row[it] for it in ("kind", "item", "value_before", "value_after"))
    goes = "rose" if after > before else "fell"
    if kind == "volume":
        return f"New cases {goes} from {before:,.1f} to {after:,.1f} a week."
    if kind in ("wait", "duration"):
        what = "wait" if kind == "wait" else "duration of"
        item = "a case" if item == WHOLE_CASE else item
        return f"The median {what} {item} {goes} from {duration(before)} to {duration(after)}."
    if kind == "rule":
        return f'Keeping to "{item}" {goes} from {percent(before)} to {percent(after)}.'
    return f"Cases with {item} {goes} from {percent(before)} to {percent(after)}."

"""The attributes of cases and events, as far as they were known at each point.

The log does not say when a case got an attribute, and an export may write a case's latest value
on all its rows. Such an attribute would tell the future of the closed cases, so it is left out.
"""

import polars as pl

from infixdb.analysis.measures import NUMERIC
from infixdb.prediction.history import History, activity, end, is_open, time
from infixdb.storage.schema import MIRRORS, SOURCE_FILE, added_columns, is_of_a_load
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote

# It keeps an attribute's column apart from those of the points.
MARK = "@"
ATTRIBUTES = pl.selectors.starts_with(MARK)
_MOST_ATTRIBUTES = 40
# An attribute that follows the ending, the variant or the duration this closely is made from it.
_NEARLY_ALWAYS = 0.95
# But one with so few values may well be what decides the variant.
_MOST_ROUTES = 8
# Rarer values come and go.
_COMMON_SHARE = 0.05
_TABLES = {table.name: table for file in ("load", "variants") for table in tables_in(file)}

value, count = pl.col("value"), pl.col("len")


def with_attributes(session: Session, points: pl.DataFrame, ignored: list[str]) -> pl.DataFrame:
    """Of the `read_cases`. One of the events has its latest value up to the point."""
    taken = {name.lower().removeprefix("case:") for name in ignored}
    for table, key in {"events": "event_id", "cases": "case_id"}.items():
        columns = [key]
        for it in added_columns(session, _TABLES[table]):
            kind = "DOUBLE" if it.type.partition("(")[0].endswith(NUMERIC) else it.type
            name = it.name.lower().removeprefix("case:")
            is_own = is_of_a_load(it) and it not in MIRRORS and it.comment != SOURCE_FILE
            if is_own and kind in ("DOUBLE", "VARCHAR") and name not in taken:
                columns.append(f"{quote(it.name)}::{kind} AS {quote(MARK + it.name)}")
                taken.add(name)
        if columns[1:]:
            chosen = ", ".join(columns[: 1 + _MOST_ATTRIBUTES])
            query = Sql(f"SELECT {chosen} FROM {table} WHERE case_id IN (FROM read_cases)")
            found = session.query(query).pl().fill_nan(None)
            points = points.join(found, key, "left", maintain_order="left")
    return points.with_columns(ATTRIBUTES.forward_fill().over("case_id"))


def from_later(history: History, present: pl.DataFrame) -> list[str]:
    """Those that seem to hold what was only known later, given the `present` of the open cases."""
    past, closed = history.moments().filter(~is_open), history.points.filter(~is_open)
    whole = {"lasted": end - time.min().over("first"), "ending": activity.last().over("first")}
    closed = closed.with_columns(**whole)
    return [
        it.name
        for it in history.points.select(ATTRIBUTES)
        if _is_lacking_now(past[it.name], present[it.name])
        or _sums_up(closed.select("first", "variant_id", *whole, value=it.name).drop_nulls(), it)
    ]


def _sums_up(closed: pl.DataFrame, of_all: pl.Series) -> bool:
    """Whether it follows from the whole case, like a status, a variant's number or a total time."""
    held, values = closed.unique(["first", "value"]), of_all.drop_nulls().n_unique()
    # A group of one case agrees with itself, which shows nothing.
    group = "variant_id" if values > _MOST_ROUTES else "ending"
    shared = held.filter(pl.len().over(group) > 1)
    usual = shared.group_by(group, value).len().group_by(group).agg(count.max())["len"].sum()
    spread = len(shared) - shared.select(value.unique_counts().max().fill_null(0)).item()
    if values > 1 and len(shared) and len(shared) - usual <= (1 - _NEARLY_ALWAYS) * spread:
        return True
    likeness = pl.corr(value, "lasted", method="spearman").abs().fill_nan(0)
    return held["value"].dtype.is_float() and bool(held.select(likeness > _NEARLY_ALWAYS).item())


def _is_lacking_now(past: pl.Series, present: pl.Series) -> bool:
    """Whether open cases have some common value clearly less than half as often as cases had it."""
    if len(present) and not present.count():
        return past.count() > len(past) / 2
    pairs = [(past.is_null(), present.is_null())]
    past, present = past.drop_nulls(), present.drop_nulls()
    if past.dtype.is_float() and len(past):
        quartiles = pl.Series([past.quantile(it) for it in (0.25, 0.5, 0.75)])
        past, present = quartiles.search_sorted(past), quartiles.search_sorted(present)
    return any(
        (now == held).sum() < share * len(now) / 2 - (share * len(now)) ** 0.5
        for then, now in (*pairs, (past, present))
        for held, share in then.value_counts(normalize=True).rows()
        if share >= _COMMON_SHARE
    )

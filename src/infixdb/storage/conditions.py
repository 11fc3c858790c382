"""A user's condition on the rows of a table."""

import re
from typing import TYPE_CHECKING

import duckdb

from infixdb.arguments import nearest
from infixdb.errors import OptionError

if TYPE_CHECKING:
    import polars as pl


def cases_where(
    cases: duckdb.DuckDBPyRelation, where: str | None, option: str = "where"
) -> "pl.DataFrame":
    """The `case_id` of the cases that meet a condition, which is one SQL expression."""
    return _keys_where(
        cases, "case_id", where, f"{option} must be a condition on the columns of cases"
    )


def events_where(events: duckdb.DuckDBPyRelation, where: str | None) -> "pl.DataFrame":
    """Likewise, the `event_id` of events."""
    rule = "events_where must be a condition on the columns of events"
    return _keys_where(events, "event_id", where, rule)


def _keys_where(
    rows: duckdb.DuckDBPyRelation, key: str, where: str | None, rule: str
) -> "pl.DataFrame":
    try:
        chosen = rows if where is None else rows.filter(duckdb.SQLExpression(where))
        found: pl.DataFrame = chosen.select(key).pl()
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        cause, columns = str(error).splitlines()[0], ", ".join(rows.columns)
        if unknown := re.search(r'column "(.+)" (?:was )?not found', cause):
            cause += f" {nearest(unknown[1], rows.columns)}"
        raise OptionError(f"{rule} ({columns}). {cause}") from error
    return found

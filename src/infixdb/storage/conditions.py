"""A user's condition on the rows of a table."""

from typing import TYPE_CHECKING

import duckdb

from infixdb.errors import OptionError

if TYPE_CHECKING:
    import polars as pl


def cases_where(cases: duckdb.DuckDBPyRelation, where: str | None) -> "pl.DataFrame":
    """The `case_id` of the cases that meet a condition, which is one SQL expression."""
    try:
        chosen = cases if where is None else cases.filter(duckdb.SQLExpression(where))
        found: pl.DataFrame = chosen.select("case_id").pl()
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        cause, columns = str(error).splitlines()[0], ", ".join(cases.columns)
        raise OptionError(
            f"where must be a condition on the columns of cases ({columns}). {cause}"
        ) from error
    return found

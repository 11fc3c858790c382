"""Columns in the plain types that every tool takes.

Columns are addressed by position, since the result of a query may repeat a name.
"""

from collections.abc import Iterator

import duckdb
import polars as pl
from duckdb.sqltypes import DuckDBPyType

from infixdb.storage.templates import quote

_BATCH_ROWS = 100_000
_NESTED = ("list", "array", "struct", "map", "union", "variant")
_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_NUMBERS = (*_INTEGERS, *(f"u{name}" for name in _INTEGERS), "bignum", "float", "double", "decimal")


def is_number(kind: DuckDBPyType) -> bool:
    return kind.id in _NUMBERS


def flat(rows: duckdb.DuckDBPyRelation, *, zones: bool = True) -> duckdb.DuckDBPyRelation:
    """Nested values become JSON text. Without `zones`, times are those of the session's zone."""

    def flattened(column: str, kind: DuckDBPyType) -> str:
        if kind.id in _NESTED:
            return f"to_json({column})::VARCHAR"
        if kind.id == "timestamp with time zone" and not zones:
            return f"{column}::TIMESTAMP"
        return column

    columns = enumerate(zip(rows.columns, rows.types, strict=True), 1)
    return rows.project(
        ", ".join(f"{flattened(f'#{at}', kind)} AS {quote(name)}" for at, (name, kind) in columns)
    )


def as_text(rows: duckdb.DuckDBPyRelation) -> Iterator[pl.DataFrame]:
    """Batches in which each value is spelled as DuckDB spells it, and NULL stays null."""
    places = range(1, len(rows.columns) + 1)
    texts = rows.project(", ".join(f"#{at}::VARCHAR AS column_{at}" for at in places))
    return map(pl.DataFrame, texts.to_arrow_reader(_BATCH_ROWS))

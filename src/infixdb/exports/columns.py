"""Columns in the plain types that every tool takes.

Columns are addressed by position, since the result of a query may repeat a name.
"""

import re
from collections.abc import Callable, Iterator

import duckdb
import polars as pl
from duckdb.sqltypes import DuckDBPyType

from infixdb.storage.templates import quote

_BATCH_ROWS = 100_000
_NESTED = ("list", "array", "struct", "map", "union", "variant")
_NOT_IN_POLARS = ("VARIANT", "UNION", "INTERVAL", "BIT", "BIGNUM", "TIME WITH TIME ZONE")
_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_NUMBERS = (*_INTEGERS, *(f"u{name}" for name in _INTEGERS), "bignum", "float", "double", "decimal")


def is_number(kind: DuckDBPyType) -> bool:
    return kind.id in _NUMBERS


def holds(type_name: str, *kinds: str) -> bool:
    """Whether a type is one of these, or has one inside."""
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", type_name)
    return bool(re.search(rf"\b({'|'.join(kinds)})\b", unquoted))


def for_frames(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """What Polars would refuse, or show as raw bytes, becomes text, and an interval microseconds.

    `with_durations` then gives the intervals their type.
    """

    def readable(column: str, kind: DuckDBPyType) -> str:
        if kind.id == "interval":
            return f"epoch_us({column})"
        if not holds(str(kind), *_NOT_IN_POLARS):
            return column
        return f"to_json({column})::VARCHAR" if kind.id in _NESTED else f"{column}::VARCHAR"

    # DuckDB pushes no filter through a projection into a view.
    is_readable = not any(holds(str(kind), *_NOT_IN_POLARS) for kind in rows.types)
    return rows if is_readable else _converted(rows, readable)


def with_durations(frame: pl.LazyFrame, rows: duckdb.DuckDBPyRelation) -> pl.LazyFrame:
    columns = zip(rows.columns, rows.types, strict=True)
    intervals = [name for name, kind in columns if kind.id == "interval"]
    return frame.cast(dict.fromkeys(intervals, pl.Duration("us"))) if intervals else frame


def flat(rows: duckdb.DuckDBPyRelation, *, zones: bool = True) -> duckdb.DuckDBPyRelation:
    """Nested values become JSON text. Without `zones`, times are those of the session's zone."""

    def flattened(column: str, kind: DuckDBPyType) -> str:
        if kind.id in _NESTED:
            return f"to_json({column})::VARCHAR"
        if kind.id == "timestamp with time zone" and not zones:
            return f"{column}::TIMESTAMP"
        return column

    return _converted(rows, flattened)


def _converted(
    rows: duckdb.DuckDBPyRelation, convert: Callable[[str, DuckDBPyType], str]
) -> duckdb.DuckDBPyRelation:
    columns = enumerate(zip(rows.columns, rows.types, strict=True), 1)
    return rows.project(
        ", ".join(f"{convert(f'#{at}', kind)} AS {quote(name)}" for at, (name, kind) in columns)
    )


def as_text(rows: duckdb.DuckDBPyRelation) -> Iterator[pl.DataFrame]:
    """Batches in which each value is spelled as DuckDB spells it, and NULL stays null."""
    places = range(1, len(rows.columns) + 1)
    texts = rows.project(", ".join(f"#{at}::VARCHAR AS column_{at}" for at in places))
    return map(pl.DataFrame, texts.to_arrow_reader(_BATCH_ROWS))

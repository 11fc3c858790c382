"""The types of a source's other columns. Text gets a type only where no value changes by it."""

import re

from infixdb.readers.staging import UNDECLARED, Column, Source, Stage
from infixdb.storage.templates import Sql, render

# Most columns of text show within this many rows that they are text, and need no second look.
_FIRST_ROWS = 2_048


def attribute_types(source: Source, stage: Stage, columns: list[Column]) -> dict[str, str]:
    """The type in which each column is to be stored, by its id."""
    types = {column.id: _storable(column.type) for column in columns}
    # XES writers often declare every attribute a string, so there it says little about numbers.
    strings = [it for it in columns if "VARCHAR" in it.declared] if source.traces else []
    untyped = [column for column in columns if UNDECLARED in column.declared] + strings
    if stage.row_count > _FIRST_ROWS:
        seen = _inferred(source, stage, untyped, _FIRST_ROWS)
        untyped = [column for column in untyped if seen.get(column.id) != "VARCHAR"]
    types |= _inferred(source, stage, untyped, stage.row_count)
    types |= {it.id: "VARCHAR" for it in strings if types[it.id] not in ("BIGINT", "DOUBLE")}
    return types | _declared(source, stage, columns)


def _inferred(source: Source, stage: Stage, columns: list[Column], rows: int) -> dict[str, str]:
    if not columns:
        return {}
    query = render("readers/infer_types", stage=stage.table, columns=[it.id for it in columns])
    return dict(source.session.rows(query, rows=rows))


def _declared(source: Source, stage: Stage, columns: list[Column]) -> dict[str, str]:
    claims: list[tuple[Column, str]] = []
    for column in columns:
        kinds = {"DOUBLE"} if column.declared == {"BIGINT", "DOUBLE"} else column.declared
        if len(kinds) == 1 and kinds.isdisjoint({UNDECLARED, "VARCHAR"}):
            claims.append((column, min(kinds)))
    if not claims:
        return {}
    misfits = ", ".join(
        f"min({it.id}) FILTER "
        f"(try_cast({it.id} AS {kind}) IS NULL OR NOT regexp_matches({it.id}, {_SHAPES[kind]}))"
        for it, kind in claims
    )
    query = Sql(f"SELECT [{misfits}] AS misfits FROM {stage.table}")
    types = {}
    for (column, kind), misfit in zip(claims, source.session.row(query)["misfits"], strict=True):
        if misfit is None:
            types[column.id] = kind
        else:
            reason = f"{misfit[:80]!r} does not fit its declared type"
            source.note("attribute_type", f"Kept {column.name!r} as text, since {reason}.")
    return types


# What a cast would take, but change: 1.5 as an integer, or 30-01-24 as a date in the year 30.
_SHAPES = {
    "BIGINT": r"'^\s*[+-]?\d+\s*$'",
    "DOUBLE": r"'[.eEnNfF]|^\s*[+-]?\d{1,15}\s*$'",
    "BOOLEAN": "''",
    "TIMESTAMPTZ": r"'^\s*\d{4}-'",
}


def _storable(column_type: str) -> str:
    """The nearest type that a file for DuckDB 1.4 can hold."""
    if column_type == "TIMESTAMPTZ_NS":
        return "TIMESTAMPTZ"
    is_newer = re.search(
        r'\b(TIMESTAMPTZ_NS|TIME_NS|VARIANT|GEOMETRY)\b|"NULL"|STRUCT(?!\([^)])|TUPLE', column_type
    )
    return "VARCHAR" if is_newer else column_type

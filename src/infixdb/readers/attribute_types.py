"""The types of a source's other columns. Text gets a type only where no value changes by it.

A type follows from *signs*, which the values of each source add to. Those of value_signs.sql are
about text, and `is BIGINT` and the like are types that a source has stated.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from infixdb.readers.staging import UNDECLARED, Column, Source, Stage
from infixdb.storage.templates import Sql, literal, quote, render

# What people and programs write where a number, a time or a person is missing.
NONE_WORDS = ("?", "-", "N/A", "n/a", "N/a", "NULL", "null", "Null", "\\N")
_NONE = quote([literal(word) for word in NONE_WORDS])

# Most columns of text show within this many rows that they are text, and need no second look.
_FIRST_ROWS = 2_048
# Each of these holds all the values of those before it.
_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE")
_TIMES = ("DATE", "TIMESTAMP", "TIMESTAMPTZ")
# What a cast would take, but change: 1.5 as an integer, or 30-01-24 as a date in the year 30.
_SHAPES = {
    "BIGINT": r"'^\s*[+-]?\d+\s*$'",
    "DOUBLE": r"'[.eEnNfF]|^\s*[+-]?\d{1,15}\s*$'",
    "BOOLEAN": "''",
    "TIMESTAMPTZ": r"'^\s*\d{4}-'",
}


class Typing(NamedTuple):
    type: str
    # The decimal mark, for numbers that are written with a comma or in groups of digits.
    point: str | None = None
    # Whether the words for none are no value.
    has_blanks: bool = False

    def value(self, written: str) -> str:
        """SQL for the stored value, from SQL for its text."""
        if self.has_blanks:
            written = f"CASE WHEN {written} NOT IN ({_NONE}) THEN {written} END"
        if self.point:
            digits = f"regexp_replace({written}, '[^-+e0-9{self.point}]', '', 'g')"
            written = f"replace({digits}, ',', '.')"
        return f"({written})::{self.type}"


def typing_of(signs: Collection[str]) -> Typing:
    stated = {sign.removeprefix("is ") for sign in signs if sign.startswith("is ")}
    inferred = _inferred(signs)
    kind = _common_type(stated | {inferred.type} if inferred else stated)
    if kind == "VARCHAR":
        return Typing(kind, None, {"none", "resource"} <= {*signs})
    return Typing(kind, inferred and inferred.point, "none" in signs)


def signs_of(source: Source, stage: Stage, columns: list[Column]) -> dict[Column, set[str]]:
    signs = {column: set[str]() for column in columns}
    claims = {column: kind for column in columns if (kind := _claimed_type(column))}
    for (column, kind), misfit in zip(claims.items(), _misfits(stage, claims), strict=True):
        signs[column].add(f"is {kind}" if misfit is None else "text")
        if misfit is not None:
            reason = f"{misfit[:80]!r} does not fit its declared type"
            source.note("attribute_type", f"Kept {column.name!r} as text, since {reason}.")
    untyped = []
    for column in (it for it in columns if it not in claims):
        # XES writers often declare every attribute a string, so there it says little about numbers.
        if source.traces and "VARCHAR" in column.declared:
            signs[column].add("string")
            untyped.append(column)
        elif UNDECLARED in column.declared:
            untyped.append(column)
        elif column.declared or column.type != "VARCHAR" or has_values(stage, column):
            signs[column].add(f"is {_storable(column.type)}")
    for rows in sorted({min(_FIRST_ROWS, stage.row_count), stage.row_count}):
        ids = {it.id: it for it in untyped if "text" not in signs[it]}
        query = render("readers/value_signs", stage=stage.table, columns=[*ids])
        for id, found in source.session.rows(query, rows=rows, none=NONE_WORDS) if ids else ():
            signs[ids[id]].update(found)
    return signs


def has_values(stage: Stage, column: Column) -> bool:
    return bool(stage.session.rows(Sql(f"FROM {stage.table} WHERE {column.id} NOTNULL LIMIT 1")))


def count_none_words(stage: Stage, column: Column) -> int:
    words = f"FROM {stage.table} WHERE {column.as_text.text} IN ({_NONE})"
    return int(stage.session.column(Sql(f"SELECT count(*) {words}"))[0])


def is_ambiguous(signs: Collection[str]) -> bool:
    """Whether only a doubt about their marks keeps these numbers text."""
    return _kinds(signs) == {"number"} and len(_points(signs)) > 1 and ". marked" in signs


def _kinds(signs: Collection[str]) -> set[str]:
    return {"text", "boolean", "date", "time", "number"}.intersection(signs)


def _inferred(signs: Collection[str]) -> Typing | None:
    kinds = _kinds(signs)
    if kinds == {"number"}:
        return _number(signs)
    if kinds and "string" not in signs:
        if kinds <= {"date", "time"}:
            return Typing("TIMESTAMPTZ" if "time" in kinds else "DATE")
        if kinds == {"boolean"} and "none" not in signs:
            return Typing("BOOLEAN")
    return Typing("VARCHAR") if kinds else None


def _points(signs: Collection[str]) -> list[str]:
    """The decimal marks with which all the values can be read."""
    points = [it for it in ".," if f"{it} misfit" not in signs]
    # Whoever groups the digits of 3.100 would not write 12345.
    return [it for it in points if not {f"{it} grouped", f"{it} ungrouped"} <= {*signs}] or points


def _number(signs: Collection[str]) -> Typing:
    if not (points := _points(signs)) or is_ambiguous(signs):
        return Typing("VARCHAR")
    own = {sign[2:] for sign in signs if sign.startswith(f"{points[0]} ")}
    decimals = [sign for sign in own if sign.startswith("decimals")]
    point = points[0] if "grouped" in own or points[0] == "," else None
    if not decimals:
        return Typing("BIGINT", point)
    # 12.50 beside 3.25 is an amount, but 4.10 beside 4.1 may be another version or id.
    is_changed = "long" in own or (len(decimals) > 1 and "padded" in own)
    return Typing("VARCHAR") if is_changed else Typing("DOUBLE", point)


def _common_type(types: set[str]) -> str:
    if len(types) == 1:
        return min(types)
    if types and types <= {*_TIMES}:
        return max(types, key=_TIMES.index)
    if types and all(it in _NUMBERS or it.startswith("DECIMAL(") for it in types):
        are_whole = types <= {*_NUMBERS[:4]}
        return max(types, key=_NUMBERS.index) if are_whole else "DOUBLE"
    return "VARCHAR"


def _claimed_type(column: Column) -> str | None:
    kinds = {"DOUBLE"} if column.declared == {"BIGINT", "DOUBLE"} else column.declared
    return min(kinds) if len(kinds) == 1 and kinds.isdisjoint({UNDECLARED, "VARCHAR"}) else None


def _misfits(stage: Stage, claims: dict[Column, str]) -> Iterable[str | None]:
    misfits = ", ".join(
        f"min({it.id}) FILTER "
        f"(try_cast({it.id} AS {kind}) IS NULL OR NOT regexp_matches({it.id}, {_SHAPES[kind]}))"
        for it, kind in claims.items()
    )
    return stage.session.rows(Sql(f"SELECT {misfits} FROM {stage.table}"))[0] if claims else ()


def _storable(column_type: str) -> str:
    """The nearest type that a file for DuckDB 1.4 can hold."""
    if column_type in ("TIMESTAMPTZ_NS", "TIMESTAMP WITH TIME ZONE"):
        return "TIMESTAMPTZ"
    is_newer = re.search(
        r'\b(TIMESTAMPTZ_NS|TIME_NS|VARIANT|GEOMETRY)\b|"NULL"|STRUCT(?!\([^)])|TUPLE', column_type
    )
    return "VARCHAR" if is_newer else column_type

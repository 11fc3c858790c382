"""The types of a source's other columns. Text gets a type only where no value changes by it.

A type follows from *signs*, which the values of each source add to. Those of value_signs.sql are
about text, and `is BIGINT` and the like are types that a source has stated.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from infixdb.readers.names import clarity
from infixdb.readers.staging import UNDECLARED, Column, Source, Stage
from infixdb.storage.templates import Sql, literal, quote, render

# What people and programs write where a number, a time or a person is missing.
NONE_WORDS = ("?", "-", "N/A", "n/a", "N/a", "NULL", "null", "Null", "\\N")
# A calculation that failed leaves these, or one of the errors in id_macros.sql.
_NO_VALUES = (*NONE_WORDS, "NaN", "nan")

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
    # Whether some numbers have a currency, or unusual signs or digits.
    is_dressed: bool = False

    def value(self, written: str) -> str:
        """SQL for the stored value, from SQL for its text."""
        if self.has_blanks:
            written = f"CASE WHEN NOT {_is_none(written)} THEN {written} END"
        if self.is_dressed:
            written = f"bare_amount({written})"
        if self.point:
            digits = f"regexp_replace({written}, '[^-+eE0-9{self.point}]', '', 'g')"
            written = f"replace({digits}, ',', '.')"
        return f"({written})::{self.type}"


def typing_of(signs: Collection[str]) -> Typing:
    stated = {sign.removeprefix("is ") for sign in signs if sign.startswith("is ")}
    inferred = _inferred(signs)
    kind = _common_type(stated | {inferred.type} if inferred else stated)
    if kind == "VARCHAR":
        return Typing(kind, None, {"none", "resource"} <= {*signs})
    return Typing(kind, inferred and inferred.point, "none" in signs, "dressed" in signs)


def signs_of(source: Source, stage: Stage, columns: list[Column]) -> dict[Column, set[str]]:
    signs = {column: set[str]() for column in columns}
    claims = {column: kind for column in columns if (kind := _claimed_type(column))}
    for (column, kind), misfit in zip(claims.items(), _misfits(stage, claims), strict=True):
        signs[column].add(f"is {kind}" if misfit is None else "text")
        if misfit is not None:
            note_text(source, column, f"{misfit[:80]!r} does not fit its declared type")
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
        found = source.session.rows(query, rows=rows, none=_NO_VALUES) if ids else []
        for id, own, stray in found:
            signs[ids[id]].update(own)
            if stray and clarity("resource", ids[id].name) is None:
                note_text(source, ids[id], f"{stray[:80]!r} is no plain number")
    return signs


def has_values(stage: Stage, column: Column) -> bool:
    return bool(stage.session.rows(Sql(f"FROM {stage.table} WHERE {column.id} NOTNULL LIMIT 1")))


def count_none_words(stage: Stage, column: Column) -> int:
    words = f"FROM {stage.table} WHERE {_is_none(column.as_text.text)}"
    return int(stage.session.column(Sql(f"SELECT count(*) {words}"))[0])


def note_text(source: Source, column: Column, reason: str) -> None:
    source.note("attribute_type", f"Kept {column.name!r} as text, since {reason}.")


def doubt_of(signs: Collection[str]) -> str | None:
    """What keeps a column text, though all its values are numbers."""
    if _kinds(signs) != {"number"}:
        return None
    if len(currencies(signs)) > 1:
        return f"it has amounts in {' and '.join(currencies(signs))}"
    if len(_points(signs)) > 1 and ". marked" in signs:
        return "its points or commas could group thousands or begin decimals"
    return None


def currencies(signs: Collection[str]) -> list[str]:
    return sorted(it.removeprefix("currency ") for it in signs if it.startswith("currency "))


def _is_none(text: str) -> str:
    return f"({text} IN ({quote(list(map(literal, _NO_VALUES)))}) OR is_null_word({text}))"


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
    if not (points := _points(signs)) or doubt_of(signs):
        return Typing("VARCHAR")
    own = {sign[2:] for sign in signs if sign.startswith(f"{points[0]} ")}
    decimals = [sign for sign in own if sign.startswith("decimals")]
    point = points[0] if "grouped" in own or points[0] == "," else None
    if not decimals and "exponent" not in own:
        return Typing("BIGINT", point)
    # 12.50 beside 3.25 is an amount, but 4.10 beside 4.1 may be another version or id.
    is_code = len(decimals) > 1 and "padded" in own and "dressed" not in signs
    return Typing("VARCHAR") if is_code or "long" in own else Typing("DOUBLE", point)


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

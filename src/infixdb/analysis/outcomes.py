"""What a contrast compares: a value for each case."""

import re
from typing import NamedTuple

import duckdb

from infixdb.analysis.findings import DURATION
from infixdb.analysis.incidence import Array
from infixdb.errors import OptionError
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote, render

_NUMERIC = ("INT", "INTEGER", "FLOAT", "DOUBLE", "DECIMAL", "BOOLEAN")
_IDS = ("variant_id", "order_id")


class NoDifferenceError(OptionError):
    """The cases do not differ in what was to be compared."""


class Outcomes(NamedTuple):
    """Per case with a value, by rising value."""

    variants: Array
    values: Array


def measure_named(cases: duckdb.DuckDBPyRelation, name: str) -> str:
    """The numeric or boolean column of this name, letter case aside."""
    measures = [
        column
        for column, column_type in zip(cases.columns, cases.types, strict=True)
        if column_type.id.upper().endswith(_NUMERIC) and column not in _IDS
    ]
    for column in cases.columns:
        if column.lower() == name.lower() and (column in measures or _holds_digits(cases, column)):
            return column
    raise OptionError(
        f"measure must be a numeric column of cases ({', '.join(measures)}), not {name!r}. "
        "For anything else, use --where."
    )


def _holds_digits(cases: duckdb.DuckDBPyRelation, column: str) -> bool:
    """XES files often declare their amounts as text."""
    check = rf"bool_and(regexp_full_match({quote(column)}::VARCHAR, '-?\d+'))"
    return column not in _IDS and bool(cases.aggregate(check).fetchall()[0][0])


def measured(session: Session, measure: str) -> Outcomes:
    outcomes = _read(session, measure, closed_only=measure == DURATION)
    if _are_equal(outcomes.values):
        fault = "Every case has the same" if len(outcomes.values) else "No case has a value for"
        if measure == DURATION and session.column(Sql("FROM open_case_ids LIMIT 1")):
            fault = fault.replace("case", "closed case")
        raise NoDifferenceError(
            f"{fault} {measure}, so there is nothing to compare. Use another --measure, or --where."
        )
    return outcomes


def chosen(session: Session, where: str) -> Outcomes:
    cases = cases_where(session.cursor.table("cases"), where)
    session.register(chosen_cases=cases)
    is_timed = re.search(rf"\b({DURATION}|end_time)\b", where, re.IGNORECASE) is not None
    outcomes = _read(session, Sql("(case_id IN (FROM chosen_cases))"), closed_only=is_timed)
    if _are_equal(outcomes.values):
        which = "Every" if outcomes.values.any() else "No"
        raise NoDifferenceError(
            f"{which} case meets the condition, so there is nothing "
            "to compare. Use another --where."
        )
    return outcomes


def _read(session: Session, measure: str | Sql, *, closed_only: bool) -> Outcomes:
    """How long an open case will take is not known."""
    query = render("analysis/measured", measure=measure, closed_only=Sql(str(closed_only)))
    frame = session.query(query).pl()
    return Outcomes(frame["variant_id"].to_numpy(), frame["value"].to_numpy())


def _are_equal(rising: Array) -> bool:
    return not len(rising) or bool(rising[0] == rising[-1])

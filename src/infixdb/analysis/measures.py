"""What a contrast compares: a value for each case."""

import duckdb
import polars as pl

from infixdb.analysis.findings import DURATION
from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.outcomes import Outcomes
from infixdb.errors import OptionError
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

NUMERIC = ("INT", "INTEGER", "FLOAT", "DOUBLE", "DECIMAL", "BOOLEAN")
_IDS = ("variant_id", "order_id")


class NoDifferenceError(OptionError):
    """The cases do not differ in what was to be compared."""


def measured(
    session: Session, outcomes: Outcomes, options: ContrastOptions, planned: pl.DataFrame
) -> tuple[str | None, pl.DataFrame]:
    """The measure's own name, and the cases that have a `value`, from the lowest to the highest.

    It reads `stretch`. The waits on the `planned` paths are no part of a duration.
    """
    table, measure, cases = session.cursor.table("cases"), None, outcomes.cases
    if options.has_stretch:
        reached = session.column(Sql("SELECT DISTINCT order_id FROM stretch"))
        cases = cases.filter(pl.col("order_id").is_in(reached))
        if cases.is_empty():
            raise NoDifferenceError(
                "No closed case has that stretch. Check --start-at and --end-at."
            )
    if options.among is not None:
        chosen = cases_where(table, options.among, "among")
        cases = cases.join(chosen, "case_id", "semi", maintain_order="left")
        if cases.is_empty():
            raise NoDifferenceError("No closed case meets the condition. Use another --among.")
    if options.where is not None:
        chosen = cases_where(table, options.where)
        cases = cases.with_columns(value=pl.col("case_id").is_in(chosen["case_id"].implode()))
    elif (measure := _measure_named(table, options.measure or DURATION)) == DURATION:
        cases = cases.with_columns(value=DURATION)
        # What follows the usual end, such as a return after months, would drown all else.
        sequels = [] if options.has_stretch else outcomes.sequels
        if sequels or len(planned) or options.has_stretch or options.clock != "elapsed":
            session.register(planned_paths=planned)
            asked = {"endings": outcomes.endings, "sequels": sequels, "clock": options.clock}
            times = session.query("analysis/measured_times", **asked).pl()
            cases = cases.update(times, on="case_id")
    else:
        values = Sql(f"SELECT case_id, {quote(measure)}::DOUBLE AS value FROM cases")
        cases = cases.join(session.query(values).pl(), "case_id", maintain_order="left")
    cases = cases.cast({"value": pl.Float64}).filter(pl.col("value").is_finite())
    if cases["value"].n_unique() > 1:
        return measure, cases.sort("value", maintain_order=True)

    case = "closed case" if len(outcomes.cases) < len(table) else "case"
    if measure is None:
        fault = f"{'Every' if cases['value'].sum() else 'No'} {case} meets the condition"
    elif cases.is_empty():
        fault = f"No {case} has a value for {measure}"
    else:
        fault = f"Every {case} has the same {measure}"
    remedy = "--measure, or --where" if measure else "--where"
    raise NoDifferenceError(f"{fault}, so there is nothing to compare. Use another {remedy}.")


def _measure_named(cases: duckdb.DuckDBPyRelation, name: str) -> str:
    """The numeric or boolean column of this name, letter case aside."""
    measures = [
        column
        for column, column_type in zip(cases.columns, cases.types, strict=True)
        if column_type.id.upper().endswith(NUMERIC) and column not in _IDS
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

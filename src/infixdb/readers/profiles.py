"""What a column's values show, where its name leaves a doubt."""

from collections.abc import Sequence
from typing import NamedTuple

from infixdb.readers.staging import Column, Source
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote, render


class Profile(NamedTuple):
    has_repeats: bool
    holds_codes: bool  # each value has a digit, and none is a fraction
    holds_labels: bool  # words, and not just yes or no
    holds_times: bool
    holds_clocks: bool  # times of day without a date
    shows_hours: bool
    times_events: bool  # times that differ within a case
    timed_cases: int  # how many cases have several times in it, equal or not
    pairs_events: bool  # a start and a completion for one activity of a case


def profile(
    source: Source,
    column: Column,
    case: Sequence[Column] = (),
    activity: Sequence[Column] = (),
    rows: Slot = "source_rows",
) -> Profile:
    of_rows = [part for part in case if part in source.rows.columns.values()]
    query = render(
        "readers/column_profile",
        case=[it.as_text for it in of_rows] or Sql("trace" if source.traces else "0"),
        activity=[it.as_text for it in activity],
        column=column.id,
        rows=_filled_rows(column, rows),
    )
    return Profile(**source.session.row(query))


def is_empty(source: Source, column: Column) -> bool:
    return not source.session.column(Sql(f"SELECT 1 {_filled_rows(column).text} LIMIT 1"))


def are_equal(source: Source, one: Column, other: Column) -> bool:
    query = render("readers/are_equal", one=one.id, other=other.id)
    return bool(source.session.row(query)["are_equal"])


def _filled_rows(column: Column, rows: Slot = "source_rows") -> Sql:
    is_filled = f"trim({column.id}) <> ''" if column.type == "VARCHAR" else f"{column.id} NOTNULL"
    return Sql(f"FROM {quote(rows)} WHERE {is_filled}")


def holds_transitions(session: Session, column: str, rows: Slot = "source_rows") -> bool:
    query = render("readers/holds_transitions", column=column, rows=rows)
    return bool(session.row(query)["holds_transitions"])

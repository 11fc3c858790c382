"""A look at a column's first values, where its name leaves a doubt."""

from collections.abc import Sequence
from typing import NamedTuple

from infixdb.readers.staging import Column, Source
from infixdb.storage.templates import Slot, Sql, render


class Glance(NamedTuple):
    is_empty: bool
    holds_clocks: bool  # times of day without a date
    shows_hours: bool
    times_events: bool  # times that differ within a case
    timed_cases: int  # how many cases have several times in it, equal or not
    pairs_events: bool  # a start and a completion for one activity of a case


def glance(
    source: Source, column: Column, case: Column | None, activity: Sequence[Column] = ()
) -> Glance:
    key = case.sql if case and case in source.rows.columns.values() else Sql("trace")
    parts: list[Slot] = [Sql(f"{part.id}::VARCHAR") for part in activity]
    query = render("readers/glance", case=key, activity=parts, column=column.sql)
    return Glance(**source.session.row(query))

"""Which attributes of the events describe their case."""

from collections.abc import Callable
from enum import IntEnum

from infixdb.readers.decisions import Decisions
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, render

# Most columns that vary within a case do so within this many events, and need no second look.
_FIRST_EVENTS = 20_000
# The time to plan a query grows with the square of its columns.
_COLUMNS_AT_ONCE = 100
CASE_MARK = "case:"


class Agreement(IntEnum):
    """How a column's values stand to each other in a group of events. The highest counts."""

    NO_VALUE = 0
    ONE_VALUE = 1
    EQUAL_VALUES = 2
    DIFFERENT_VALUES = 3


# From some columns, the agreement of each.
Measure = Callable[[list[str]], dict[str, Agreement]]


def agreements(
    session: Session, columns: list[str], keys: list[str], events: Slot = "events", after: int = 0
) -> dict[str, Agreement]:
    """That of each of these columns, among the rows with equal `keys` and an id `after` some."""
    found: dict[str, Agreement] = {}
    for last_event in (after + _FIRST_EVENTS, 2**62):
        columns = [it for it in columns if found.get(it) != Agreement.DIFFERENT_VALUES]
        for first in range(0, len(columns), _COLUMNS_AT_ONCE):
            some = columns[first : first + _COLUMNS_AT_ONCE]
            query = render("readers/agreement", columns=[*some], keys=[*keys], events=events)
            (row,) = session.rows(query, after=after, last_event=last_event)
            found.update(zip(some, map(Agreement, row), strict=True))
    return found


def find_case_attributes(decisions: Decisions, within: Measure, across: Measure | None) -> None:
    """`within` measures each case of each new source, and `across` each case of all sources.

    A later source may bring a new value. But where no source has two values for one case, only
    the sources together can show that they agree.
    """
    attributes = {it.column: it for it in decisions.attributes.values()}
    marked = [name for name in attributes if name.lower().startswith(CASE_MARK)]
    others = {name: it for name, it in attributes.items() if name not in marked}
    undecided = [name for name, it in others.items() if it.agreement < Agreement.DIFFERENT_VALUES]
    for name, agreement in within(undecided).items():
        others[name].agreement = max(others[name].agreement, int(agreement))
    found = {name: it.agreement for name, it in others.items()}
    if across:
        found |= across([name for name in found if found[name] == Agreement.ONE_VALUE])
    steady = (Agreement.ONE_VALUE, Agreement.EQUAL_VALUES)
    decisions.case_attributes = marked + [name for name in others if found[name] in steady]

"""The source's own columns of a log, under the keys that XES and pm4py give them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from infixdb.readers.names import CLEAR, STANDARD, clarity, free_names
from infixdb.steps.layout import declared
from infixdb.storage.schema import MIRRORS, added_columns
from infixdb.storage.session import Session


class KeyedColumn(NamedTuple):
    column: str
    key: str
    type: str


def case_attributes(session: Session) -> list[KeyedColumn]:
    return _keyed(_added(session, "cases"), lambda name: name == "concept:name")


def event_attributes(
    session: Session, loaded: dict[str, Any], *, is_timed: bool
) -> list[KeyedColumn]:
    def is_mistakable(name: str) -> bool:
        """Whether a reader would take the column for one that orders or names the events."""
        roles = ("case", "activity", "timestamp", "instance")
        is_a_time = any(clarity(role, name) is not None for role in ("start", "timestamp"))
        return (
            any(clarity(role, name) == STANDARD for role in roles)
            or any(clarity(role, name) in (STANDARD, CLEAR) for role in ("start", "lifecycle"))
            or name.startswith(("case:", "infixdb:"))
            or (is_a_time and not is_timed)
        )

    of_cases = {f"case:{name}" for name in _added(session, "cases")}
    columns = _added(session, "events")
    # The paths of the sources are ours, and no attribute of the events.
    columns.pop(loaded.get("source_column", ""), None)
    return _keyed({name: columns[name] for name in columns if name not in of_cases}, is_mistakable)


def _added(session: Session, table: str) -> dict[str, str]:
    """The types of the columns that are not ours."""
    added = added_columns(session, declared()[table])
    return {column.name: column.type for column in added if column not in MIRRORS}


def _keyed(columns: dict[str, str], is_mistakable: Callable[[str], bool]) -> list[KeyedColumn]:
    keys = free_names((f"source:{name}" if is_mistakable(name) else name for name in columns), ())
    return list(map(KeyedColumn, columns, keys, columns.values()))

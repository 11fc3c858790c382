"""The temporary table `source_cases`: one row for each case, with its attributes."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from infixdb.readers.attributes import attribute_types
from infixdb.readers.names import free_names
from infixdb.readers.staging import Column, Source, Stage
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote, render

# Most columns that vary within a case do so within this many events, and need no second look.
_FIRST_EVENTS = 20_000
# The time to plan a query grows with the square of its columns.
_COLUMNS_AT_ONCE = 100
_MARK = "case:"


class Agreement(IntEnum):
    """How a column's values stand to each other in a group of events. The highest counts."""

    NO_VALUE = 0
    ONE_VALUE = 1
    EQUAL_VALUES = 2
    DIFFERENT_VALUES = 3


def agreements(
    session: Session, columns: list[str], keys: list[str], events: Slot = "events"
) -> dict[str, Agreement]:
    """The agreement of each of these columns of `events`, among the rows with equal `keys`."""
    found: dict[str, Agreement] = {}
    for last_event in (_FIRST_EVENTS, 2**62):
        columns = [it for it in columns if found.get(it) != Agreement.DIFFERENT_VALUES]
        for first in range(0, len(columns), _COLUMNS_AT_ONCE):
            some = columns[first : first + _COLUMNS_AT_ONCE]
            query = render("readers/agreement", columns=[*some], keys=[*keys], events=events)
            (row,) = session.rows(query, last_event=last_event)
            found.update(zip(some, map(Agreement, row), strict=True))
    return found


def find_case_attributes(
    columns: list[str],
    source_column: str | None,
    measure: Callable[[list[str], list[str]], dict[str, Agreement]],
    settled: dict[str, Any],
) -> list[str]:
    """Those columns of `events` that describe the case. `measure` works like `agreements`.

    A later source may bring a new value. But where no source has two values for one case, only
    the sources together can show that they agree.
    """
    marked = [name for name in columns if name.lower().startswith(_MARK)]
    others = [name for name in columns if name not in marked]
    found = measure(others, ["case_id", source_column] if source_column else ["case_id"])
    settled["agreements"] = dict(found)  # `append` goes on from them.
    unproven = [name for name in others if found[name] == Agreement.ONE_VALUE]
    if source_column and unproven:
        found |= measure(unproven, ["case_id"])
    return marked + [
        name for name in others if found[name] in (Agreement.ONE_VALUE, Agreement.EQUAL_VALUES)
    ]


def cases_from_events(session: Session, attributes: list[str], table: str = "source_cases") -> None:
    """Each attribute has its latest value, so this comes before any repeats are removed."""
    values = [
        (name[len(_MARK) :] if name.lower().startswith(_MARK) else name, quote(name))
        for name in attributes
    ]
    _create_cases(session, table, values, "events", "events.event_id")


def cases_from_traces(
    source: Source, traces: Stage, case: list[Column], attributes: list[str]
) -> None:
    """The attributes of the traces, and then those `attributes` of the events that they lack."""
    session = source.session
    columns = [column for column in traces.columns.values() if [column] != case]
    types = attribute_types(source, traces, columns)
    values = [(it.name, f"source_traces.{it.id}::{types[it.id]}") for it in columns]
    of_traces = {column.name.lower() for column in columns}
    rows = "source_traces JOIN source_trace_ids ON source_trace_ids.trace = source_traces.number"
    if lacking := [it for it in attributes if it.lower() not in of_traces]:
        cases_from_events(session, lacking, "of_events")
        _, *names = session.cursor.table("of_events").columns
        values += [(name, quote(("of_events", name))) for name in names]
        rows += " LEFT JOIN of_events USING (case_id)"
    _create_cases(session, "source_cases", values, rows, "source_traces.number")
    for table in ("of_events", "source_traces", "source_trace_ids"):
        session.run(Sql(f"DROP TABLE IF EXISTS temp.{table}"))


def name_traces(source: Source, name: Sql, activity: Sql, is_timed: bool) -> None:
    """Give each trace its case, in the temporary table `source_trace_ids`."""
    compares = Sql(str(not is_timed and len(source.names) > 1))
    found = source.session.row(
        render("readers/name_traces", name=name, activity=activity, compares_activities=compares)
    )
    if count := found["unnamed"]:
        source.note(
            "unnamed_traces", "Traces without a name have their number as id, such as #1.", count
        )
    if count := found["repeated"]:
        source.note(
            "repeated_trace_names",
            "Traces with the name of an earlier one are cases of their own, with ids such as "
            f"{found['example']!r}.",
            count,
        )


def _create_cases(
    session: Session, table: str, values: list[tuple[str, str]], rows: str, place: str
) -> None:
    names = free_names((name for name, _ in values), session.cursor.table("cases").columns)
    latest = "".join(
        f", arg_max({value}, {place}) AS {quote(name)}"
        for name, (_, value) in zip(names, values, strict=True)
    )
    cases = f"SELECT case_id{latest} FROM {rows} GROUP BY case_id ORDER BY min({place})"
    session.run(Sql(f"CREATE TEMP TABLE {table} AS {cases}"))

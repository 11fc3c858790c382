"""The temporary table `source_cases`: one row for each case, with its attributes."""

from infixdb.readers.attributes import attribute_types, converted
from infixdb.readers.names import free_names
from infixdb.readers.staging import Column, Source, Stage
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote, render

# Most columns that vary within a case do so within this many events, and need no second look.
_GLANCE = 20_000
_MARK = "case:"


def id_text(column: Column | None) -> Sql:
    """An id as text, or NULL if it is blank."""
    if column is None:
        return Sql("NULL::VARCHAR")
    if column.type in ("DOUBLE", "FLOAT"):
        return Sql(f"text_of_float({column.id})")
    return Sql(f"unless_blank({column.id}::VARCHAR)")


def name_traces(source: Source, name: Column | None) -> None:
    """Give each trace a case id of its own, in the temporary table `source_trace_ids`."""
    found = source.session.row(render("readers/name_traces", name=id_text(name)))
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


def cases_from_traces(source: Source, traces: Stage, name: Column | None) -> None:
    columns = [column for column in traces.columns.values() if column is not name]
    types = attribute_types(source, traces, columns)
    values = [(column.name, converted(column, types).text) for column in columns]
    attributes = _as_attributes(source.session, values)
    source.session.run(render("readers/cases_from_traces", attributes=attributes))


def cases_from_events(source: Source, columns: list[str]) -> None:
    """Of the other columns of `events`, those that are marked or constant describe the case."""
    session, event_count = source.session, source.rows.row_count
    constant = [name for name in columns if not _is_marked(name)]
    if event_count > _GLANCE:
        constant = _constant(session, constant, _GLANCE, keep_empty=True)
    constant = _constant(session, constant, event_count, keep_empty=False)
    attributes = case_attributes(session, columns, constant)
    session.run(render("readers/cases_from_events", attributes=attributes))


def case_attributes(session: Session, columns: list[str], constant: list[str]) -> list[Slot]:
    """How to take the marked ones of these columns, and the `constant` ones, from the events."""
    values = [
        (name[len(_MARK) :], f"arg_min({quote(name)}, event_id)")
        for name in columns
        if _is_marked(name)
    ]
    values += [(name, f"any_value({quote(name)})") for name in constant if not _is_marked(name)]
    return _as_attributes(session, values)


def _is_marked(column: str) -> bool:
    return column.lower().startswith(_MARK)


def _constant(session: Session, columns: list[str], events: int, *, keep_empty: bool) -> list[str]:
    if not columns:
        return []
    slots: list[Slot] = list(columns)
    found = session.row(render("readers/constant_columns", columns=slots), events=events)
    return [
        name
        for name, is_constant in zip(columns, found.values(), strict=True)
        if is_constant or (is_constant is None and keep_empty)
    ]


def _as_attributes(session: Session, values: list[tuple[str, str]]) -> list[Slot]:
    names = free_names((name for name, _ in values), session.cursor.table("cases").columns)
    return [Sql(f"{sql} AS {quote(name)}") for name, (_, sql) in zip(names, values, strict=True)]

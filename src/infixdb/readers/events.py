"""From a source to `events`. Each format stages its rows, and all the rest is common."""

import logging
from contextlib import nullcontext

from infixdb.errors import SourceError
from infixdb.phrases import counted
from infixdb.readers.attributes import attribute_types, converted
from infixdb.readers.bad_rows import bad_rows_error, reject_bad_rows
from infixdb.readers.cases import cases_from_events, cases_from_traces, id_text, name_traces
from infixdb.readers.names import bare, free_names
from infixdb.readers.options import ReadOptions
from infixdb.readers.parquet import parquet_faults
from infixdb.readers.roles import Roles, find_roles
from infixdb.readers.sort_key import sort_key
from infixdb.readers.sources import read_source
from infixdb.readers.staging import Source
from infixdb.readers.time_readings import TimeColumn
from infixdb.readers.times import known_zone, note_repeated_hour, read_times
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, literal, render

logger = logging.getLogger(__name__)


def read_events(session: Session, data: object, options: ReadOptions) -> None:
    """Fill `events`, `load_notes`, `rejected_rows` and the temporary table `source_cases`."""
    zone = known_zone(session, options.time_zone)
    source = read_source(session, data, options)
    if not source.rows.row_count:
        raise SourceError(f"{source.title} holds no events.")
    logger.info("Checking and storing %s", counted(source.rows.row_count, "row"))
    session.run(render("readers/begin", zone=literal(zone)))
    with parquet_faults(source) if source.rows.is_view else nullcontext():
        roles = find_roles(source, options)
        _note_columns(source, roles, options)
        _store(source, roles, options, zone)
    topics, notes, row_counts = map(list, zip(*source.notes, strict=True))
    session.run("readers/finish", topics=topics, notes=notes, row_counts=row_counts)
    source.rows.drop()
    columns = {role: [c.name for c in found] for role, found in roles.columns().items()}
    session.settings.update(layout=roles.layout, time_zone=zone, columns=columns)


def _store(source: Source, roles: Roles, options: ReadOptions, zone: str) -> None:
    # Each trace is a case, unless --case names an attribute of the events.
    if source.traces and roles.case in source.rows.columns.values():
        source.dissolve_traces()
    end, start = read_times(source, roles, options, zone)
    if source.traces:
        trace_name = roles.case or source.traces.columns.get("concept:name")
        name_traces(source, trace_name)
        cases_from_traces(source, source.traces, trace_name)
    _define_checked_rows(source, roles, end, start)
    attributes = _store_events(source, roles, options)
    if not source.traces:
        cases_from_events(source, attributes)
    if zone != "UTC" and (end.has_local_times or start.has_local_times):
        note_repeated_hour(source, zone)


def _define_checked_rows(source: Source, roles: Roles, end: TimeColumn, start: TimeColumn) -> None:
    parts = [id_text(column).text for column in roles.activity]
    activity = f"joined_parts([{', '.join(parts)}])" if len(parts) > 1 else parts[0]
    is_timed = roles.layout != "sequence"
    expressions = {
        "activity": activity,
        "lifecycle": id_text(roles.lifecycle).text,
        "instance": id_text(roles.instance).text,
        "has_place": "true" if is_timed or not roles.order_by else f"{roles.order_by.id} NOTNULL",
        "is_timed": str(is_timed),
        **end.slots("end"),
        **start.slots("start"),
    }
    slots = {name: Sql(text) for name, text in expressions.items()}
    rows, case = Sql("source_rows"), id_text(roles.case)
    if source.traces:
        rows, case = render("readers/rows_with_cases"), Sql("source_trace_ids.case_id")
    source.session.run(render("readers/checked_rows", case=case, rows=rows, **slots))


def _store_events(source: Source, roles: Roles, options: ReadOptions) -> list[str]:
    """Returns the names of the columns that `events` gained."""
    session, absorbed = source.session, roles.absorbed()
    columns = [column for column in source.rows.columns.values() if column not in absorbed]
    types = attribute_types(source, source.rows, columns)
    names = free_names((c.name for c in columns), session.cursor.table("events").columns)
    for column, name in zip(columns, names, strict=True):
        session.add_column("events", name, types[column.id], f"The source's {column.name}.")
        if name != column.name:
            source.note("renamed", f"The column {column.name!r} is {name!r} in events.")

    rejected = reject_bad_rows(source) if options.bad_rows == "skip" else 0
    if rejected == source.rows.row_count:
        raise bad_rows_error(source, rejected)
    if rejected:
        source.note("bad_rows", "Set bad rows aside in rejected_rows.", rejected)
    rows = render("readers/good_rows") if rejected else Sql("source_checked")
    attributes: list[Slot] = [converted(column, types) for column in columns]
    key = sort_key(source, roles, options, types)
    order = Sql("ORDER BY number" if roles.order_by else "")
    insert = render(
        "readers/insert_events", rows=rows, sort_key=key, attributes=attributes, order=order
    )
    if session.row(insert)["bad_rows"]:
        raise bad_rows_error(source, reject_bad_rows(source))
    return names


def _note_columns(source: Source, roles: Roles, options: ReadOptions) -> None:
    used = ", ".join(
        f"{role.replace('_', ' ')} {' + '.join(repr(column.name) for column in columns)}"
        for role, columns in roles.columns().items()
    )
    source.notes.insert(0, ("columns", f"Columns: {used}.", source.rows.row_count))
    if options.order_by is not None:
        return
    if roles.layout == "sequence":
        source.note("no_times", "There are no times, so events follow each other as written.")
    for name in source.rows.columns:
        if bare(name) == "sorting" or name == ".order":
            source.note("ties", f"Equal times are concurrent; --order-by {name} would order them.")

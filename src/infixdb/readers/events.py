"""From a source to `events`. Each format stages its rows, and all the rest is common."""

import logging
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from infixdb.errors import SourceError
from infixdb.phrases import counted
from infixdb.readers.attributes import attribute_types
from infixdb.readers.bad_rows import bad_rows_error, reject_bad_rows
from infixdb.readers.cases import (
    agreements,
    cases_from_events,
    cases_from_traces,
    find_case_attributes,
    name_traces,
)
from infixdb.readers.names import bare, free_names
from infixdb.readers.options import ReadOptions
from infixdb.readers.overlaps import Note, count_equal_rows, remove_repeats
from infixdb.readers.parquet import parquet_faults
from infixdb.readers.roles import Roles, find_roles
from infixdb.readers.sort_key import sort_key
from infixdb.readers.sources import read_source
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_readings import TimeColumn
from infixdb.readers.times import known_zone, note_repeated_hour, read_times
from infixdb.storage import schema
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, literal, render
from infixdb.storage.widening import widen

logger = logging.getLogger(__name__)

_JOINED_ACTIVITY = (
    "if(list_count({0}) > 0, array_to_string([coalesce(it, '') FOR it IN {0}], '+'), NULL)"
)
# The quotes keep (1+2, 3) and (1, 2+3) apart.
_QUOTED_PART = """if(regexp_matches(it, '[+"]'), '"' || replace(it, '"', '""') || '"', it)"""
_JOINED_CASE = f"list_reduce([{_QUOTED_PART} FOR it IN {{0}}], lambda id, it: id || '+' || it)"
_GOOD_ROWS = Sql(
    "(SELECT * REPLACE (row_number() OVER (ORDER BY number) AS number) "
    "FROM source_checked WHERE reason IS NULL)"
)


def read_events(session: Session, data: object, options: ReadOptions) -> dict[str, Any]:
    """Fill `events`, `load_notes`, `rejected_rows` and the temporary table `source_cases`.

    Returns what the reading settled on.
    """
    source = read_source(session, data, options)

    def of_cases(names: list[str], source_column: str) -> list[str]:
        sources = source_column if source.names[1:] else None
        return find_case_attributes(names, sources, partial(agreements, session), source.settled)

    return read_rows(source, options, of_cases)


def read_rows(
    source: Source, options: ReadOptions, find_of_cases: Callable[[list[str], str], list[str]]
) -> dict[str, Any]:
    """`find_of_cases` says which attributes describe a case, given the column of their sources."""
    session = source.session
    roles, attributes = store_events(source, options, known_zone(session, options.time_zone))
    source_column, names = source.settled["source_column"], list(attributes.values())
    has_several = len(source.names) > 1
    of_cases = source.settled["case_attributes"] = find_of_cases(names, source_column)
    if source.traces:
        cases_from_traces(source, source.traces, _trace_name(source, roles), of_cases)
    else:
        cases_from_events(session, of_cases)
    compared = [name for name in names if name not in of_cases]
    if has_several:
        absent = [(file, attributes[it]) for it in attributes for file in source.lacking(it.name)]
        source.notes += remove_repeats(session, source_column, compared, absent)
    # Without times, a case that does something twice has equal rows, and that is no news.
    elif roles.layout != "sequence":
        source.notes += count_equal_rows(session, compared)
    store_notes(session, source.notes)
    return source.settled


def store_events(
    source: Source, options: ReadOptions, zone: str
) -> tuple[Roles, dict[Column, str]]:
    """Put each good row in `events`. Also returns the names that the other columns have there."""
    session = source.session
    if not source.rows.row_count:
        raise SourceError(f"{source.title} holds no events.")
    logger.info("Checking and storing %s", counted(source.rows.row_count, "row"))
    # For as long as times are read, one without an offset is cast as one in the log's zone.
    session.run(Sql(f"SET SESSION TimeZone = {literal(zone).text}"))
    session.run("readers/id_macros")
    with parquet_faults(source, source.rows.scanned) if source.rows.scanned else nullcontext():
        roles = find_roles(source, options)
        _note_columns(source, roles, options)
        columns = {role: [it.name for it in found] for role, found in roles.columns().items()}
        source.settled.update(layout=roles.layout, time_zone=zone, columns=columns)
        roles = _without_needless_traces(source, roles)
        end, start = read_times(source, roles, options, zone)
        _define_checked_rows(source, roles, end, start)
        attributes = _insert_events(source, roles, options)
    if zone != "UTC" and (end.has_local_times or start.has_local_times):
        note_repeated_hour(source, zone)
    session.run(Sql("SET SESSION TimeZone = 'UTC'"))
    source.rows.drop()
    return roles, attributes


def store_notes(session: Session, notes: list[Note]) -> None:
    for topic, note, count in notes:
        insert = Sql("INSERT INTO load_notes VALUES ($topic, $note, $count)")
        session.run(insert, topic=topic, note=note, count=count)


def _without_needless_traces(source: Source, roles: Roles) -> Roles:
    """Each trace is a case, unless --case names an attribute of the events."""
    columns = source.rows.columns
    of_events = [part for part in roles.case if part in columns.values()]
    if not (source.traces and of_events):
        return roles
    source.dissolve_traces()
    case = [it if it in of_events else columns[f"case:{it.name}"] for it in roles.case]
    return replace(roles, case=case)


def _trace_name(source: Source, roles: Roles) -> list[Column]:
    name = source.trace_stage().columns.get("concept:name")
    return roles.case or ([name] if name else [])


def _id_text(columns: list[Column], joined: str = "") -> Sql:
    """The id in some columns as text, or NULL if it is missing."""
    parts = [
        # pandas makes floats of whole numbers as soon as one is missing, and warehouses decimals.
        rf"CASE WHEN NOT isnan({it.id}) THEN regexp_replace({it.id}::VARCHAR, '\.0+$', '') END"
        if re.fullmatch(r"DOUBLE|FLOAT|DECIMAL.*\)", it.type)
        else f"unless_missing({it.id}::VARCHAR)"
        for it in columns
    ] or ["NULL::VARCHAR"]
    return Sql(joined.format(f"[{', '.join(parts)}]") if len(parts) > 1 else parts[0])


def _define_checked_rows(source: Source, roles: Roles, end: TimeColumn, start: TimeColumn) -> None:
    is_timed, activity = roles.layout != "sequence", _id_text(roles.activity, _JOINED_ACTIVITY)
    rows, case, case_cells = Sql("source_rows"), _id_text(roles.case, _JOINED_CASE), roles.case
    if source.traces:
        name = _id_text(_trace_name(source, roles), _JOINED_CASE)
        name_traces(source, name, activity, is_timed)
        rows = Sql("source_rows LEFT JOIN source_trace_ids USING (trace)")
        case, case_cells = Sql("source_trace_ids.case_id"), []
    has_place = "true" if is_timed or not roles.order_by else f"{roles.order_by[0].id} NOTNULL"
    query = render(
        "readers/checked_rows",
        rows=rows,
        case=case,
        case_cells=[column.as_text for column in case_cells],
        activity=activity,
        activity_cells=[column.as_text for column in roles.activity],
        lifecycle=_id_text(roles.lifecycle),
        instance=_id_text(roles.instance),
        has_place=Sql(has_place),
        is_timed=Sql(str(is_timed)),
        **end.slots("end") | start.slots("start"),
    )
    source.session.run(query)


def _insert_events(source: Source, roles: Roles, options: ReadOptions) -> dict[Column, str]:
    session, absorbed = source.session, roles.absorbed()
    columns = [column for column in source.rows.columns.values() if column not in absorbed]
    types = attribute_types(source, source.rows, columns)
    wanted = [*(column.name for column in columns), "source_file"]
    *names, source_column = free_names(wanted, session.cursor.table("events").columns)
    added = [schema.Column(source_column, "VARCHAR", "The file or frame that the row came from.")]
    for column, name in zip(columns, names, strict=True):
        added.append(schema.Column(name, types[column.id], f"The source's {column.name}."))
        if name != column.name:
            source.note("renamed", f"The column {column.name!r} is {name!r} in events.")
    widen(session, "events", added)
    source.settled["source_column"] = source_column

    rejected = reject_bad_rows(source) if options.bad_rows == "skip" else 0
    if rejected == source.rows.row_count:
        raise bad_rows_error(source, rejected)
    if rejected:
        source.note("bad_rows", "Set bad rows aside in rejected_rows.", rejected)
    attributes: list[Slot] = [Sql(f"{it.id}::{types[it.id]}") for it in columns]
    insert = render(
        "readers/insert_events",
        rows=_GOOD_ROWS if rejected else Sql("source_checked"),
        sort_key=sort_key(source, roles, options, types),
        attributes=[Sql("$names[file + 1]" if source.names[1:] else "$names[1]"), *attributes],
        order=Sql("ORDER BY number" if roles.order_by else ""),
    )
    if session.row(insert, names=source.names)["bad_rows"]:
        raise bad_rows_error(source, reject_bad_rows(source))
    return dict(zip(columns, names, strict=True))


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

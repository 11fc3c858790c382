"""From a staged source to rows of `events`, after those of any earlier sources."""

import logging
import re
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain

from infixdb.errors import SourceError
from infixdb.phrases import counted
from infixdb.readers.attributes import Attributes
from infixdb.readers.bad_rows import bad_rows_error, reject_bad_rows
from infixdb.readers.decisions import Attribute, Decisions
from infixdb.readers.names import bare, clarity, free_names
from infixdb.readers.options import ReadOptions
from infixdb.readers.parquet import parquet_faults
from infixdb.readers.roles import Roles, find_roles
from infixdb.readers.sort_key import find_order_word
from infixdb.readers.staging import Column, Note, Source
from infixdb.readers.time_readings import TimeColumn
from infixdb.readers.times import known_zone, note_repeated_hour, read_times
from infixdb.readers.traces import name_traces
from infixdb.storage import schema
from infixdb.storage.altering import rebuild, widen
from infixdb.storage.templates import Slot, Sql, literal, quote, render

logger = logging.getLogger(__name__)

_JOINED_ACTIVITY = (
    "if(list_count({0}) > 0, array_to_string([coalesce(it, '') FOR it IN {0}], '+'), NULL)"
)
# The quotes keep (1+2, 3) and (1, 2+3) apart.
_QUOTED_PART = """if(regexp_matches(it, '[+"]'), '"' || replace(it, '"', '""') || '"', it)"""
_JOINED_CASE = f"list_reduce([{_QUOTED_PART} FOR it IN {{0}}], lambda id, it: id || '+' || it)"
_LAYOUTS = {"intervals": "a start and an end", "events": "one time", "sequence": "no time"}
_TABLES = ("events", "infixdb_repeats")


def store_events(source: Source, options: ReadOptions, decisions: Decisions, last: int) -> int:
    """Add each good row to `events`, with ids after `last`, and bring the decisions up to date.

    Returns how many there are. Traces get their cases in the temporary `source_trace_ids`.
    """
    session, zone = source.session, known_zone(source.session, options.time_zone)
    session.run("readers/id_macros")
    if not source.rows.row_count:
        if not decisions.layout:
            raise _no_events(source)
        if source.traces and not decisions.columns.get("case"):
            name_traces(source, _id_text(trace_name(source, [])), Sql("NULL"), is_timed=True)
        else:
            source.traces = None
        return 0
    logger.info("Checking and storing %s", counted(source.rows.row_count, "row"))
    source.spell_like([*decisions.attributes, *chain(*decisions.columns.values())])
    # For as long as times are read, one without an offset is cast as one in the log's zone.
    session.run(Sql(f"SET SESSION TimeZone = {literal(zone).text}"))
    if not decisions.layout:
        decisions.time_zone, decisions.is_zone_given = zone, options.time_zone is not None
    attributes = Attributes(
        session, decisions.attributes, _TABLES, "event_id", str(decisions.time_zone)
    )
    with parquet_faults(source, source.rows.scanned) if source.rows.scanned else nullcontext():
        roles = find_roles(source, options, decisions)
        _adopt_roles(source, roles, decisions, attributes)
        roles, had_only_dates = _without_needless_traces(source, roles), decisions.has_only_dates
        end, start = read_times(source, roles, options, zone, decisions)
        if options.milestones:
            _drop_blank_times(source, end)
        _note_columns(source, roles, options)
        if had_only_dates and not decisions.has_only_dates:
            _replace(attributes, "true AS is_date_only", "is_date_only")
        _define_checked_rows(source, roles, end, start, last)
        count = _insert_events(source, roles, options, decisions, attributes, last)
    if zone != "UTC" and (end.has_local_times or start.has_local_times):
        note_repeated_hour(source, zone, last)
    source.rows.drop()
    return count


def trace_name(source: Source, case: list[Column]) -> list[Column]:
    name = source.trace_stage().columns.get("concept:name")
    return case or ([name] if name else [])


def _no_events(source: Source) -> SourceError:
    return SourceError(f"{source.title} holds no events.")


def _adopt_roles(source: Source, roles: Roles, decisions: Decisions, stored: Attributes) -> None:
    """A column that earlier rows left an attribute may turn out to have a role."""
    for role, columns in roles.columns().items():
        if role in decisions.columns and role != "key":
            continue
        name, *others = decisions.columns[role] = [column.name for column in columns]
        if name not in decisions.attributes or others or columns[0] not in roles.absorbed():
            continue
        column = decisions.attributes[name].column
        if role == "start":
            if source.session.rows(Sql(f"FROM events WHERE {quote(column)} NOTNULL LIMIT 1")):
                break
            decisions.layout = decisions.layout if "lifecycle" in decisions.columns else "intervals"
        fixed = {"lifecycle": "lifecycle", "instance": "lifecycle_instance"}.get(role)
        value = fixed and f"unless_missing({quote(column)}::VARCHAR) AS {fixed}"
        _replace(stored, value or "event_id AS event_id", column, is_dropped=True)
        del decisions.attributes[name]
    decisions.layout = decisions.layout or roles.layout
    if roles.layout != decisions.layout:
        raise SourceError(
            f"The log's rows have {_LAYOUTS[decisions.layout]}, and those of {source.title} have "
            f"{_LAYOUTS[roles.layout]}. Name its columns with --start and --timestamp."
        )


def _replace(stored: Attributes, change: str, column: str, *, is_dropped: bool = False) -> None:
    """Change the stored rows, in each table that has the column."""
    without = f"EXCLUDE ({quote(column)})" if is_dropped else ""
    for table in stored.tables:
        if column in stored.session.cursor.table(table).columns:
            rebuild(
                stored.session, table, Sql(f"SELECT * {without} REPLACE ({change}) FROM {table}")
            )


def _without_needless_traces(source: Source, roles: Roles) -> Roles:
    """Each trace is a case, unless --case names an attribute of the events."""
    columns = source.rows.columns
    of_events = [part for part in roles.case if part in columns.values()]
    if not (source.traces and of_events):
        return roles
    source.dissolve_traces()
    case = [it if it in of_events else columns[f"case:{it.name}"] for it in roles.case]
    return replace(roles, case=case)


def _drop_blank_times(source: Source, time: TimeColumn) -> None:
    """A milestone whose time is a word for none or a placeholder has not happened."""
    rows = Sql(f"FROM source_rows WHERE {time.written} NOTNULL OR fault NOTNULL")
    source.rows.refill(rows, {it: it.id for it in source.rows.columns.values()})
    # Such a row may also be one of totals or units.
    idle = "source_traces ANTI JOIN source_rows ON source_rows.trace = source_traces.number"
    ((count, line),) = source.session.rows(Sql(f"SELECT count(*), min(line) FROM {idle}"))
    if count:
        sentence = f"Rows without any time, as in {source.unit} {line}, are cases with no variant."
        source.note("no_milestones", sentence, count)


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


def _define_checked_rows(
    source: Source, roles: Roles, end: TimeColumn, start: TimeColumn, last: int
) -> None:
    is_timed, activity = roles.layout != "sequence", _id_text(roles.activity, _JOINED_ACTIVITY)
    rows, case, case_cells = Sql("source_rows"), _id_text(roles.case, _JOINED_CASE), roles.case
    if source.traces:
        name = _id_text(trace_name(source, roles.case), _JOINED_CASE)
        name_traces(source, name, activity, is_timed=is_timed)
        rows = Sql("source_rows LEFT JOIN source_trace_ids USING (trace)")
        case, case_cells = Sql("source_trace_ids.case_id"), []
    has_place = "true" if is_timed or not roles.order_by else f"{roles.order_by[0].id} NOTNULL"
    query = render(
        "readers/checked_rows",
        rows=rows,
        last=Sql(str(last)),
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


def _insert_events(
    source: Source,
    roles: Roles,
    options: ReadOptions,
    decisions: Decisions,
    attributes: Attributes,
    last: int,
) -> int:
    session, absorbed = source.session, roles.absorbed()
    columns = [column for column in source.rows.columns.values() if column not in absorbed]
    _add_columns(source, columns, roles, decisions, attributes)
    for column in roles.order_by:
        if column.type == "VARCHAR" and (word := find_order_word(source, column)):
            decisions.order_word = min(word, decisions.order_word or word)

    rejected = reject_bad_rows(source) if options.bad_rows == "skip" else 0
    if rejected == source.rows.row_count and not last:
        raise bad_rows_error(source, rejected) if rejected else _no_events(source)
    numbered = f"SELECT * REPLACE ({last} + row_number() OVER (ORDER BY number) AS event_id)"
    rows = Sql(
        f"({numbered} FROM source_checked WHERE reason IS NULL)" if rejected else "source_checked"
    )
    names: list[Slot] = [decisions.attributes[column.name].column for column in columns]
    file = Sql("$names[file + 1]" if source.names[1:] else "$names[1]")
    insert = render(
        "readers/insert_events",
        rows=rows,
        columns=[str(decisions.source_column), *names],
        values=[file, *map(attributes.value, columns)],
    )
    is_in_order = bool(options.order_by) or roles.layout == "sequence"
    if session.row(insert, names=source.names, is_in_order=is_in_order)["bad_rows"]:
        raise bad_rows_error(source, reject_bad_rows(source))
    attributes.keep_spellings(columns, rows)
    return source.rows.row_count - rejected


def _add_columns(
    source: Source,
    columns: list[Column],
    roles: Roles,
    decisions: Decisions,
    attributes: Attributes,
) -> None:
    """Give `events` a column of the right type for each."""
    new = [column.name for column in columns if column.name not in decisions.attributes]
    present = source.session.cursor.table("events").columns
    *names, source_column = free_names([*new, "source_file"], present)
    for name, given in zip(new, names, strict=True):
        decisions.attributes[name] = Attribute(given)
        if given != name:
            source.note("renamed", f"The column {name!r} is {given!r} in events.")
    people = [
        it for it in columns if it in roles.resource or clarity("resource", it.name) is not None
    ]
    attributes.decide_types(source, source.rows, columns, people)
    decisions.source_column = decisions.source_column or source_column
    wanted = [schema.StoredColumn(decisions.source_column, "VARCHAR", schema.SOURCE_FILE)]
    for name, it in decisions.attributes.items():
        wanted.append(schema.StoredColumn(it.column, it.typing.type, f"The source's {name}."))
    widen(source.session, "events", [it for it in wanted if it.name not in present])


def _note_columns(source: Source, roles: Roles, options: ReadOptions) -> None:
    used = ", ".join(
        f"{role.replace('_', ' ')} {' + '.join(repr(column.name) for column in columns)}"
        for role, columns in roles.columns().items()
    )
    source.notes.insert(0, Note("columns", f"Columns: {used}.", source.rows.row_count))
    if options.order_by is not None:
        return
    if roles.layout == "sequence":
        source.note("no_times", "There are no times, so events follow each other as written.")
    for name in source.rows.columns:
        if bare(name) == "sorting" or name == ".order":
            source.note("ties", f"Equal times are concurrent; --order-by {name} would order them.")

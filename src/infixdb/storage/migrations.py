"""Bringing the tables of an earlier format up to date. The caller makes the views again."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from infixdb.storage import runs
from infixdb.storage.parquet_views import parquet_views, redefine
from infixdb.storage.schema import Schema, added_columns, refuse_losing
from infixdb.storage.session import Session
from infixdb.storage.tables import Table, tables_in
from infixdb.storage.templates import Sql, quote, render

_EVENTS = "SELECT *, NULL::BOOLEAN AS is_date_only"
_INSTANCE_COLUMNS = {"active_seconds": "DOUBLE", "is_aborted": "BOOLEAN", "pauses": "TIMESTAMPTZ[]"}
# Format 1 judged open and closed cases alike, and its verdicts stand until the next check.
_VERDICTS = ("order_conformance", "order_violations")
# Format 1 had no patterns with gaps. Our queries on matches read these all the same.
_PARTS = ("pattern_parts", "part_matches")


def migrate(session: Session) -> bool:
    """Within the transaction of a write. Returns whether the log was of an earlier format."""
    pending = _MIGRATIONS[runs.format_of(session) - 1 :]
    for migration in pending:
        migration(session)
    return bool(pending)


def read_as_current(session: Session) -> None:
    """Let one session read an old log as it stands, through temporary views and empty tables."""
    if runs.format_of(session) < runs.FORMAT_VERSION:
        events = quote((session.catalog, session.log, "events"))
        session.run(Sql(f"CREATE TEMP VIEW events AS {_EVENTS} FROM {events}"))
        for table in stand_ins(Schema(session)):
            if table.name == "open_case_ids":
                session.run(Sql(f"CREATE TEMP VIEW {table.name} AS {estimated_open_cases().text}"))
            else:
                session.run(Sql(f"CREATE TEMP {table.kind} {table.name}{table.body}"))
        for table in tables_in("mine"):
            if table.name in _PARTS:
                session.run(Sql(f"CREATE TEMP TABLE {table.name}{table.body}"))
        if runs.settings_of(session, "check"):
            _read_verdicts_as_current(session)


def _read_verdicts_as_current(session: Session) -> None:
    ours = Schema(session).ours()
    for table in tables_in("check"):
        if table.name in _VERDICTS:
            stored = quote(session.qualified(table.name))
            both = f"FROM {stored}, (VALUES (false), (true)) AS either (is_open)"
            session.run(Sql(f"CREATE TEMP VIEW {table.name} AS {both}"))
        elif table.kind == "TABLE" or table.name in ours:
            session.run(Sql(f"CREATE TEMP {table.kind} {table.name}{table.body}"))


def estimated_open_cases() -> Sql:
    """For a log that has not stored them."""
    return render("variants/open_cases", now=Sql("(SELECT max(end_time) FROM cases)"))


def stand_ins(schema: Schema) -> list[Table]:
    ours = schema.ours()
    return [
        table
        for table in tables_in("variants")
        if table.name not in schema.relations or (table.name in ours and table.kind == "VIEW")
    ]


def with_command(record: runs.Record) -> runs.Record:
    """Format 1 did not keep a step's options apart from what it settled on."""
    if record.format_version > 1 or record.step in ("load", "variants"):
        return record
    command, options = record.step, dict[str, Any](record.settings)
    if record.step == "mine" and (options.pop("share") is not None or options["top"]):
        del options["min_count"]
    elif record.step == "contrast":
        del options["is_rate"]
    elif record.step == "check":
        command = "check" if "skeleton" in options else "classify"
        options = {"against": options["against"]}
    return replace(record, command=command, options=options)


def _to_format_2(session: Session) -> None:
    records = runs.recorded(session)
    _add_columns(session, "load", "runs", command="VARCHAR", options="VARCHAR")
    for record in map(with_command, records.values()):
        session.run(
            Sql(
                "UPDATE runs SET (format_version, command, options) = (2, $command, $options) "
                "WHERE step = $step"
            ),
            step=record.step,
            command=record.command,
            options=record.options and json.dumps(record.options),
        )
    if (mined := records.get("mine")) and "patterns" in Schema(session).ours():
        unit = "case" if mined.settings["weight"] == "cases" else "variant"
        session.run(Sql(f"UPDATE patterns SET share = {unit}_count * share / support"))
    if "patterns" in Schema(session).ours():
        _add_columns(session, "mine", "patterns", gap_count="INTEGER DEFAULT 0")
        _add_columns(session, "mine", "patterns", is_included="BOOLEAN DEFAULT false")
    schema = Schema(session)
    if "pattern_nodes" in schema.ours() and not schema.taken(tables_in("mine")):
        (nodes,) = (table for table in tables_in("mine") if table.name == "pattern_nodes")
        refuse_losing(nodes.name, added_columns(session, nodes))
        schema.create(table for table in tables_in("mine") if table.kind == "TABLE")
        session.run("storage/format_2_subtrees")

    if "pattern_contrast" in Schema(session).ours():
        costs = {"added": "DOUBLE", "added_total": "DOUBLE", "outcome": "VARCHAR"}
        _add_columns(session, "contrast", "pattern_contrast", **costs)

    for name in Schema(session).ours().keys() & set(_VERDICTS):
        _add_columns(session, "check", name, is_open="BOOLEAN DEFAULT false")
        session.run(Sql(f"INSERT INTO {name} SELECT * REPLACE (true AS is_open) FROM {name}"))

    if parquet_views(session):
        redefine(session, "events", Sql(f"{_EVENTS} FROM events"))
        redefine(session, "activity_instances", render("storage/format_2_instances"))
    else:
        _add_columns(session, "load", "events", is_date_only="BOOLEAN")
        instances = render("storage/format_2_instances").text
        session.run(Sql(f"CREATE TEMP TABLE migrated AS {instances} ORDER BY instance_id"))
        session.run(Sql("TRUNCATE activity_instances"))
        _add_columns(session, "variants", "activity_instances", **_INSTANCE_COLUMNS)
        session.run(Sql("INSERT INTO activity_instances FROM migrated; DROP TABLE temp.migrated"))


def _add_columns(session: Session, file: str, name: str, **types: str) -> None:
    (table,) = (table for table in tables_in(file) if table.name == name)
    present = {column.lower() for column in session.cursor.table(quote(name)).columns}
    for column in types.keys() & present:
        session.run(Sql(f"ALTER TABLE {name} RENAME {column} TO {column}_2"))
    for column, column_type in types.items():
        session.add_column(name, column, column_type, table.columns[column])


# The n-th leads from format n to the next.
_MIGRATIONS: list[Callable[[Session], None]] = [_to_format_2]

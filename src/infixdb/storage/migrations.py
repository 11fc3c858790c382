"""Bringing the tables of an earlier format up to date. The caller makes the views again."""

import json
from collections.abc import Callable
from typing import Any

from infixdb.errors import StorageError
from infixdb.storage.altering import rebuild
from infixdb.storage.format_3 import to_format_3
from infixdb.storage.runs import FORMAT_VERSION
from infixdb.storage.schema import Schema, added_columns, columns_of, logs_in, refuse_losing
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote, render

_VIEW = Sql(
    "SELECT sql FROM duckdb_views() WHERE view_name = $view "
    "AND database_name = current_database() AND schema_name = current_schema()"
)
# Format 1 judged open and closed cases alike, and its verdicts stand until the next check.
_VERDICTS = ("order_conformance", "order_violations")


def earlier_logs(session: Session) -> list[str]:
    """Those of the session's database that have an earlier format. A later one is refused."""
    formats = {log: _format_of(session, log) for log in logs_in(session, session.catalog)}
    for log, version in formats.items():
        if version > FORMAT_VERSION:
            raise StorageError(
                f"The log {log!r} has format version {version}, and this release reads up to "
                f"version {FORMAT_VERSION}. Upgrade infixdb."
            )
    return [log for log, version in formats.items() if version < FORMAT_VERSION]


def migrate(session: Session) -> None:
    """The session's log, within a transaction."""
    for migration in _MIGRATIONS[_format_of(session, session.log) - 1 :]:
        migration(session)
    session.run(Sql("UPDATE runs SET format_version = $format"), format=FORMAT_VERSION)


def _format_of(session: Session, log: str) -> int:
    runs = quote((session.catalog, log, "runs"))
    (version,) = session.column(Sql(f"SELECT max(format_version) FROM {runs}"))
    return int(version or FORMAT_VERSION)


def _settings(session: Session) -> dict[str, dict[str, Any]]:
    return {
        step: json.loads(it) for step, it in session.rows(Sql("SELECT step, settings FROM runs"))
    }


def _recipe_of_format_1(step: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Format 1 did not keep a step's command and options apart from what it settled on."""
    options = dict(settings)
    if step == "mine" and (options.pop("share") is not None or options["top"]):
        del options["min_count"]
    elif step == "contrast":
        del options["is_rate"]
    elif step == "check":
        return "check" if "skeleton" in options else "classify", {"against": options["against"]}
    return step, options


def _to_format_2(session: Session) -> None:
    settings = _settings(session)
    _add_columns(session, "load", "runs", command="VARCHAR", options="VARCHAR")
    for step in settings.keys() - {"load", "variants"}:
        command, options = _recipe_of_format_1(step, settings[step])
        update = Sql("UPDATE runs SET (command, options) = ($command, $options) WHERE step = $step")
        session.run(update, step=step, command=command, options=json.dumps(options))
    if (mined := settings.get("mine")) and "patterns" in Schema(session).ours():
        unit = "case" if mined["weight"] == "cases" else "variant"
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

    if Schema(session).relations["events"].kind == "VIEW":
        _redefine(session, "events", Sql("SELECT *, NULL::BOOLEAN AS is_date_only FROM events"))
        _redefine(session, "activity_instances", render("storage/format_2_instances"))
    else:
        _add_columns(session, "load", "events", is_date_only="BOOLEAN")
        rebuild(session, "activity_instances", render("storage/format_2_instances"))


def _to_format_3(session: Session) -> None:
    _add_columns(session, "load", "runs", stale_reason="VARCHAR")
    if "findings" in Schema(session).ours():
        _add_columns(session, "contrast", "findings", added_per_round="DOUBLE")
    to_format_3(session)


def _redefine(session: Session, view: str, query: Sql) -> None:
    """Make a view a query, in which its name means what it has been so far."""
    columns, comment = columns_of(session, view), Schema(session).relations[view].comment
    (statement,) = session.column(_VIEW, view=view)
    before = statement.partition(f"{view} AS ")[2].rstrip(";\n")
    rows = f"WITH {view} AS NOT MATERIALIZED ({before}) FROM ({query.text})"
    session.run(Sql(f"CREATE OR REPLACE VIEW {view} AS {rows}"))
    session.comment("VIEW", view, comment)
    for column in columns:
        session.comment("COLUMN", (view, column.name), column.comment)


def _add_columns(session: Session, file: str, name: str, **types: str) -> None:
    (table,) = (table for table in tables_in(file) if table.name == name)
    present = {column.lower() for column in session.cursor.table(quote(name)).columns}
    for column in types.keys() & present:
        session.run(Sql(f"ALTER TABLE {name} RENAME {column} TO {column}_2"))
    for column, column_type in types.items():
        session.add_column(name, column, column_type, table.columns[column])


# The n-th leads from format n to the next.
_MIGRATIONS: list[Callable[[Session], None]] = [_to_format_2, _to_format_3]

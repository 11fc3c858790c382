"""A log's tables as they are handed out: without the user's conditions, paths and other logs."""

import json
from typing import Any

from infixdb.options import declared
from infixdb.steps.load_options import FilterOptions
from infixdb.steps.registry import registered
from infixdb.storage import runs
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, literal, quote

# These hold paths, and rows and values that the log does not show.
_WITHHELD_TABLES = ("infixdb_sources", "infixdb_repeats", "infixdb_spellings")
REDACTED_TABLES = ("runs", "events", "load_notes", "rejected_rows", *_WITHHELD_TABLES)

_ORIGIN = (
    "source",
    "folder",
    "database",
    "appended",
    "parent",
    *(it.name for it in declared(FilterOptions)),
)
_REPLACED_COLUMNS = {
    "rejected_rows": "parse_filename(source) AS source",
    "load_notes": r"""CASE topic
        WHEN 'sub_log' THEN regexp_replace(note, '(?s) of the log .*', ' of another log.')
        WHEN 'titles' THEN regexp_replace(note, '(?s) of .*[/\\]', ' of ')
        ELSE note
    END AS note""",
}


def redacted(store: Store, table: str) -> Sql:
    """A query for the rows of one of the log's tables or views."""
    source = quote((store.catalog, store.name, table))
    if table in _WITHHELD_TABLES:
        return Sql(f"FROM {source} LIMIT 0")
    replaced = _public_runs(store) if table == "runs" else _REPLACED_COLUMNS.get(table)
    if table == "events" and (column := store.require("load").get("source_column")):
        with store.session() as session:
            if column in session.cursor.table("events").columns:  # The user may have dropped it.
                replaced = f"parse_filename({quote(column)}) AS {quote(column)}"
    return Sql(f"SELECT * REPLACE ({replaced}) FROM {source}" if replaced else f"FROM {source}")


def _public_runs(store: Store) -> str:
    with store.session() as session:
        records = runs.records(session)
    # A reason may quote a condition or a path.
    replaced = ["CASE WHEN stale_reason NOTNULL THEN 'It could not run.' END AS stale_reason"]
    for column in ("settings", "options"):
        if branches := [
            f"WHEN {literal(it.step).text} THEN {literal(_public(store, it, values)).text}"
            for it in records
            if (values := getattr(it, column)) is not None
        ]:
            replaced.append(f"CASE step {' '.join(branches)} END AS {column}")
    return ", ".join(replaced)


def _public(store: Store, record: runs.Record, values: dict[str, Any]) -> str:
    step = registered().get(record.command or "")
    withheld = {it.name: it.about.withheld_as for it in declared(step.options)} if step else {}
    public = values | {key: withheld[key] for key in withheld if withheld[key] and values.get(key)}
    if record.step == "load":
        public |= dict.fromkeys(values.keys() & _ORIGIN)
    if values.get("against") not in (None, store.name):
        public["against"] = "(another)"
    return json.dumps(public)

"""A log's tables as they are handed out: without the user's conditions, paths and other logs."""

import json
from typing import Any

from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, literal, quote

REDACTED_TABLES = ("runs", "events", "load_notes", "rejected_rows")

_PRIVATE_SETTINGS = {
    "load": ("source", "folder", "parent", "where", "containing", "required", "forbidden"),
    "fit": ("model",),
}
_REPLACED_COLUMNS = {
    "rejected_rows": "parse_filename(source) AS source",
    "load_notes": r"""CASE topic
        WHEN 'sub_log' THEN regexp_replace(note, '(?s) of the log .*', ' of another log.')
        WHEN 'titles' THEN regexp_replace(note, '(?s) of .*[/\\]', ' of ')
        ELSE note
    END AS note""",
}


def redacted(session: Session, store: Store, table: str) -> Sql:
    """A query for the rows of one of the log's tables or views."""
    source = quote((store.catalog, store.name, table))
    replaced = _REPLACED_COLUMNS.get(table)
    if table == "events" and (column := store.require("load").get("source_column")):
        # The user may have dropped it.
        is_there = column in session.query(Sql(f"FROM {source}")).columns
        replaced = f"parse_filename({quote(column)}) AS {quote(column)}" if is_there else None
    elif table == "runs":
        runs = session.query(Sql(f"SELECT step, settings FROM {source}")).fetchall()
        branches = " ".join(
            f"WHEN {literal(step).text} THEN {literal(_public(store, step, settings)).text}"
            for step, settings in runs
        )
        replaced = f"CASE step {branches} END AS settings"
    return Sql(f"SELECT * REPLACE ({replaced}) FROM {source}" if replaced else f"FROM {source}")


def _public(store: Store, step: str, text: str) -> str:
    settings: dict[str, Any] = json.loads(text)
    settings |= dict.fromkeys(settings.keys() & _PRIVATE_SETTINGS.get(step, ()))
    if settings.get("where"):
        settings["where"] = "a chosen condition holds"
    if settings.get("against", store.name) != store.name:
        settings["against"] = "(another)"
    return json.dumps(settings)

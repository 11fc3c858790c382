"""From format 2 to 3, which stores each instance once, and keeps the evidence of reading."""

import logging
import re
from typing import Any

from infixdb.storage import runs
from infixdb.storage.altering import rebuild
from infixdb.storage.schema import CASE_ATTRIBUTE, Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote

logger = logging.getLogger(__name__)

# Where format 2 kept the cases that `append` had touched in a log of a cluster.
_RECENT = ("infixdb_recent_events", "infixdb_recent_instances")
_OWN_COLUMNS = "own_instance_columns"
_EQUAL_VALUES, _DIFFERENT_VALUES = 2, 3


def to_format_3(session: Session) -> None:
    schema, tables = Schema(session), tables_in("load") + tables_in("variants")
    schema.create(it for it in tables if it.name.startswith("infixdb_"))
    session.run("storage/format_3_instances")
    _keep_own_columns(session)
    if schema.relations["cases"].kind == "VIEW":
        rebuild(session, "cases", Sql("FROM cases"))
    if _RECENT[0] in schema.ours():
        rebuild(session, "events", Sql("FROM events"))
    schema.drop(["activity_instances", *_RECENT])

    loaded = runs.require(session, "load")
    session.run("storage/format_3_sources", stamps=loaded.pop("stamps", None) or [])
    loaded |= _attributes(session, loaded) | _times(session, loaded)
    # Only `append` wrote that setting.
    loaded["appended"] = ["<earlier>"] if loaded.pop("retyped", None) is not None else None
    loaded["folder"] = None if "parent" in loaded else loaded.get("folder")
    runs.amend(session, "load", loaded)
    runs.amend(session, "variants", runs.require(session, "variants") | {"is_outdated": True})


def _keep_own_columns(session: Session) -> None:
    """A view cannot hold them."""
    (view,) = (it for it in tables_in("variants") if it.name == "activity_instances")
    ours = view.columns.keys() - {"resource"}
    names = [it.name for it in columns_of(session, view.name) if it.name not in ours]
    if names:
        columns = f'instance_id, case_id, "position", {quote([*names])}'
        session.run(Sql(f"CREATE TABLE {_OWN_COLUMNS} AS SELECT {columns} FROM {view.name}"))
        logger.warning("Your columns of activity_instances are now in the table %s.", _OWN_COLUMNS)


def _attributes(session: Session, loaded: dict[str, Any]) -> dict[str, Any]:
    of_cases = [it for it in columns_of(session, "cases") if it.comment == CASE_ATTRIBUTE]
    # A sub-log has other comments, and takes no more rows.
    named = {
        source[1]: column
        for column in columns_of(session, "events")
        if (source := re.fullmatch(r"The source's (.*)\.", column.comment or "", re.DOTALL))
    }
    in_cases = {_in_cases(it.name) for it in of_cases}
    steady = loaded.get(
        "case_attributes", [it.name for it in named.values() if _in_cases(it.name) in in_cases]
    )
    agreements = loaded.pop("agreements", {})

    def attribute(name: str, kind: str) -> dict[str, Any]:
        agreement = agreements.get(name, _EQUAL_VALUES if name in steady else _DIFFERENT_VALUES)
        signs = [f"is {kind.replace('TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ')}"]
        return {"column": name, "signs": signs, "agreement": agreement}

    of_traces = [it for it in of_cases if _in_cases(it.name) not in map(_in_cases, steady)]
    return {
        "attributes": {name: attribute(it.name, it.type) for name, it in named.items()},
        "trace_attributes": {it.name: attribute(it.name, it.type) for it in of_traces},
        "case_attributes": steady,
        "source_column": loaded.get("source_column"),
    }


def _in_cases(name: str) -> str:
    """What a column of `events` and the one that it fills in `cases` have in common."""
    return name.lower().removeprefix("case:").removesuffix("_2")


def _times(session: Session, loaded: dict[str, Any]) -> dict[str, Any]:
    notes = dict(session.rows(Sql("SELECT topic, note FROM load_notes")))
    is_assumed = "--time-zone" in notes.get("time_zone", "")
    kind = "date" if "dates_only" in notes else "local" if "time_zone" in notes else "absolute"
    word = re.search("since .(.*). is not a number", notes.get("order_by", ""))
    return {
        "time_kinds": [] if loaded["layout"] == "sequence" else [kind, *["assumed"] * is_assumed],
        "is_zone_given": loaded["time_zone"] != "UTC" or ("time_zone" in notes and not is_assumed),
        "order_word": word and word[1],
    }

"""Whose an earlier export is, and so whether the next one may replace it."""

import glob
import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import duckdb
import polars as pl

from infixdb.errors import StorageError
from infixdb.exports.catalog import rows_of
from infixdb.exports.columns import flat
from infixdb.storage.store import Store

OWNER = re.compile(r"\b(?:file|memory)-[0-9a-f]{32}\b")
# The columns that tell which log some rows are from, and that stay as they are when it grows.
TELLING_COLUMNS = ("case_id", "activity", "timestamp", "start_time", "pattern")

# The name of a table, and the telling columns of what an export holds of it.
Sample = tuple[str, pl.DataFrame]


def owner_of(store: Store, target: Path, *, whole_database: bool = False) -> str:
    """What an export records of its log: a digest, which gives away no path or name.

    A database is known by its place as seen from the export, so the two can move together.
    """
    if file := store.file():
        kind = "file"
        place = str(file)
        if file.anchor == target.resolve().anchor:
            place = os.path.relpath(file, target.resolve())
    else:
        kind = "memory"
        with store.session() as session:
            events = rows_of(session, "events")
            digest = "sum(hash(case_id, activity, timestamp))"
            place = store.require("load")["source"] or str(events.aggregate(digest).fetchall())
    identity = ascii((place, None if whole_database else store.name))
    return f"{kind}-{sha256(identity.encode()).hexdigest()[:32]}"


def require_own(
    store: Store,
    target: Path,
    recorded: str | None,
    sample: Callable[[], Sample | None],
    also: Collection[str] = (),
) -> None:
    """Refuse an earlier export unless it is this log's, or its `recorded` owner is `also` welcome.

    Where the owner is not recorded, or was in memory as this log is, its rows have to show it.
    """
    if recorded == owner_of(store, target) or recorded in also:
        return
    is_unknown = recorded is None or (recorded.startswith("memory") and store.file() is None)
    if not (is_unknown and (found := sample()) and _is_from(store, *found)):
        raise StorageError(
            f"{target} {'may be' if is_unknown else 'is'} the export of another log or database, "
            "so it will not be replaced. Remove it, or choose another name."
        )


def telling_rows(rows: duckdb.DuckDBPyRelation, columns: Collection[str] = ()) -> pl.DataFrame:
    """The distinct values of the telling columns, spelled alike whether from a table or CSV."""
    names = [name for name in columns or TELLING_COLUMNS if name in rows.columns]
    chosen = flat(rows.select(*names), zones=False)
    found: pl.DataFrame = chosen.project("ltrim(COLUMNS(*)::VARCHAR, '''')").distinct().pl()
    found.columns = names
    return found


def _is_from(store: Store, table: str, rows: pl.DataFrame) -> bool:
    """Whether the log has all these rows, and no smaller log of its database has them too."""
    sizes = {}
    for name in store.logs():
        with replace(store, name=name).session() as session:
            stored = telling_rows(rows_of(session, table), rows.columns)
        if rows.join(stored, on=rows.columns, how="anti", nulls_equal=True).is_empty():
            sizes[name] = len(stored)
    return store.name in sizes and sizes[store.name] == min(sizes.values())


def refuse_sources(store: Store, files: Collection[Path]) -> None:
    """Refuse to replace a file from which any log of the database was loaded."""
    present = {file.resolve(): file for file in files if file.exists()}
    for name in store.logs() if present else ():
        log = replace(store, name=name)
        with log.session() as session:
            load = rows_of(session, "runs").filter("step = 'load'")
            ((loaded_at,),) = load.aggregate("coalesce(max(epoch(run_at)), 0)").fetchall()
        loaded = log.settings("load") or {}
        sources = ", ".join([loaded.get("source") or "", *(loaded.get("appended") or ())])
        for pattern in re.split(r", (?=/|\w:\\|<)", sources):
            # Path.glob takes no absolute pattern.
            matches = {Path(it).resolve() for it in glob.glob(pattern, recursive=True)}  # noqa: PTH207
            for real, file in present.items():
                # A glob or a folder also takes in files that came after the load.
                is_matched = not matches.isdisjoint([real, *real.parents])
                if real == Path(pattern) or (is_matched and real.stat().st_mtime <= loaded_at):
                    raise StorageError(
                        f"The log {name!r} was loaded from {file}, so it will not be replaced. "
                        "Choose another name."
                    )

"""Exporting a log. The target's name says in which form."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from infixdb.errors import OptionError
from infixdb.exports.folder import write_folder
from infixdb.exports.publish import publish
from infixdb.storage.store import Store

_DATABASE_ENDINGS = (".duckdb", ".ddb", ".db")
_XES_ENDINGS = (".xes", ".xes.gz")
_TABLE_ENDINGS = (".csv", ".parquet", ".xlsx", ".json", ".jsonl")


def export(
    store: Store,
    target: str | PathLike[str],
    *,
    format: str | None = None,
    tables: str | Sequence[str] = (),
) -> list[Path]:
    """Write a folder of tables, a copy of the database, or an XES file. Returns the files."""
    path = Path(target)
    name = path.name.lower()
    if name.endswith(_TABLE_ENDINGS):
        raise OptionError(
            f"Tables are exported to a folder, a file each, and {path} names a file. Name a "
            "folder, and choose with --format and --tables."
        )
    if not name.endswith(_DATABASE_ENDINGS + _XES_ENDINGS):
        chosen = [tables] if isinstance(tables, str) else tables
        return write_folder(store, path, format or "parquet", chosen)
    if format or tables:
        raise OptionError(f"format and tables apply only to a folder, and {path} names a file.")
    if name.endswith(_DATABASE_ENDINGS):
        publish(store, path)
    else:
        from infixdb.exports.xes import write_xes

        write_xes(store, path)
    return [path]

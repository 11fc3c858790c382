"""Exporting a log. The target's name says in which form."""

import os
import re
from pathlib import Path

from infixdb.errors import OptionError
from infixdb.exports.folder import write_folder
from infixdb.exports.options import ExportOptions
from infixdb.exports.publish import publish
from infixdb.storage.store import Store

_DATABASE_ENDINGS = (".duckdb", ".ddb", ".db")
_XES_ENDINGS = (".xes", ".xes.gz")
_FILE_ENDING = re.compile(r"\.\d?[a-z][a-z\d]*")


def export(store: Store, target: str | os.PathLike[str], options: ExportOptions) -> list[Path]:
    """Write a folder of tables, a DuckDB file, or an XES file. Returns the files."""
    path = Path(target)
    name = path.name.lower()
    is_folder = (
        os.fspath(target).endswith(("/", os.sep))
        or os.path.isdir(path)  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        or not _FILE_ENDING.fullmatch(path.suffix.lower())
    )
    if options.whole_database and (is_folder or not name.endswith(_DATABASE_ENDINGS)):
        raise OptionError("whole_database applies only to a copy, whose name ends in .duckdb.")
    if is_folder:
        return write_folder(store, path, options.format or "parquet", options.tables)
    if not name.endswith(_DATABASE_ENDINGS + _XES_ENDINGS):
        raise OptionError(
            f"{path} names a file, and export writes no {path.suffix} file. Name a folder for "
            f"tables (such as {path}/), a .duckdb file, or an .xes or .xes.gz file."
        )
    if options.format or options.tables:
        raise OptionError(f"format and tables apply only to a folder, and {path} names a file.")
    if name.endswith(_DATABASE_ENDINGS):
        publish(store, path, whole_database=options.whole_database)
    else:
        from infixdb.exports.xes import write_xes

        write_xes(store, path)
    return [path]

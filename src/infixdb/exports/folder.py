"""A folder with one Parquet or CSV file per table."""

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import duckdb

from infixdb.arguments import require_choice
from infixdb.errors import StorageError
from infixdb.exports.catalog import find_table, rows_of
from infixdb.exports.columns import flat
from infixdb.exports.csv import write_csv
from infixdb.exports.files import drafts_in, file_faults, put_in_place, replacing
from infixdb.exports.selection import default_tables
from infixdb.storage.database import storage_faults
from infixdb.storage.session import Session
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

# A CSV file has no room for a mark, so a hidden file lists what the last export wrote.
_MANIFEST = ".infixdb-export"
_MANIFEST_MARK = "The next `infixdb export` to this folder replaces or removes these files:"
_UNFIT_FOR_FILE_NAMES = re.compile(r'[\\/:*?"<>|%\x00-\x1f]')


def write_folder(store: Store, folder: Path, format: str, tables: Sequence[str]) -> list[Path]:
    """The earlier export stays whole until every new file has been written."""
    require_choice("format", format, ("parquet", "csv"))
    chosen = [find_table(store, name) for name in tables] or default_tables(store)
    files = {_file_name(table, format): table for table in chosen}
    with storage_faults(store.catalog), file_faults(folder), store.session() as session:
        if folder.is_file():
            raise StorageError(f"{folder} is a file, and not a folder. Choose another name.")
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _earlier_files(folder)
        for name in files.keys() - earlier:
            if (folder / name).exists():
                raise StorageError(
                    f"{folder / name} is not from an earlier export, so it will not be replaced. "
                    "Move it, or choose another folder."
                )
        with drafts_in(folder) as drafts:
            session.cursor.begin()  # All files show the same moment.
            for name, table in files.items():
                logger.info("Exporting %s", table)
                _write(session, table, drafts / name, format)
            # Should the swap be cut short, the next export still knows every file.
            _list_files(folder, earlier | files.keys())
            for name in files:
                put_in_place(drafts / name, folder / name)
        for name in earlier - files.keys():
            (folder / name).unlink()
        _list_files(folder, files)
    return [folder / name for name in files]


def _file_name(table: str, format: str) -> str:
    return _UNFIT_FOR_FILE_NAMES.sub(lambda unfit: f"%{ord(unfit[0]):02X}", table) + f".{format}"


def _write(session: Session, table: str, path: Path, format: str) -> None:
    try:
        rows = rows_of(session, table)
        if format == "parquet":
            flat(rows).write_parquet(str(path.absolute()))
        else:
            with path.open("wb") as file:
                write_csv(rows, file)
    # A user's own view may not bind, or may fail on some row.
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise StorageError(f"{table} cannot be read. {str(error).splitlines()[0]}") from error


def _earlier_files(folder: Path) -> set[str]:
    present = {path.name for path in folder.iterdir()}
    if _MANIFEST not in present:
        return set()
    return present.intersection((folder / _MANIFEST).read_text("utf-8", "replace").split("\n"))


def _list_files(folder: Path, names: Collection[str]) -> None:
    with replacing(folder / _MANIFEST, _MANIFEST_MARK) as draft:
        draft.write_text("\n".join([_MANIFEST_MARK, *sorted(names), ""]), "utf-8")

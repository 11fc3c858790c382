"""A folder with one Parquet or CSV file per table."""

import glob
import logging
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import duckdb

from infixdb.errors import StorageError
from infixdb.exports.catalog import find_table
from infixdb.exports.csv import write_csv
from infixdb.exports.ownership import (
    OWNER,
    TELLING_COLUMNS,
    Sample,
    owner_of,
    refuse_sources,
    require_own,
    telling_rows,
)
from infixdb.exports.selection import default_tables
from infixdb.exports.sources import Sources
from infixdb.steps.layout import declared
from infixdb.storage.faults import storage_faults
from infixdb.storage.files import drafts_in, file_faults, put_in_place, replacing, restrict
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

# A CSV file has no room for a mark, so a hidden file lists what the last export wrote.
_MANIFEST = ".infixdb-export"
_MANIFEST_MARK = "The next `infixdb export` to this folder replaces or removes these files:"
_UNFIT_FOR_FILE_NAMES = re.compile(r'[\\/:*?"<>|%\x00-\x1f]')


def write_folder(store: Store, folder: Path, format: str, tables: Sequence[str]) -> list[Path]:
    """The earlier export stays whole until every new file has been written."""
    chosen = [find_table(store, name) for name in tables] or default_tables(store)
    files = {_file_name(table, format): table for table in chosen}
    database = store.file()
    with storage_faults(store.catalog), file_faults(folder), store.session() as session:
        if folder.is_file():
            raise StorageError(f"{folder} is a file, and not a folder. Choose another name.")
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            restrict(folder, database)
        _replaceable_files(store, folder, files)
        with drafts_in(folder) as drafts:
            session.cursor.begin()  # All files show the same moment.
            sources = Sources(session, store, chosen, drafts)
            for name, table in files.items():
                logger.info("Exporting %s", table)
                _write(sources, table, drafts / name, format)
            earlier = _replaceable_files(store, folder, files)  # Writing may have taken minutes.
            # Should the swap be cut short, the next export still knows every file.
            _list_files(store, folder, earlier | files.keys())
            for name in files:
                put_in_place(drafts / name, folder / name, database)
        for name in earlier - files.keys():
            (folder / name).unlink()
        _list_files(store, folder, files)
    return [folder / name for name in files]


def _file_name(table: str, format: str) -> str:
    return _UNFIT_FOR_FILE_NAMES.sub(lambda unfit: f"%{ord(unfit[0]):02X}", table) + f".{format}"


def _write(sources: Sources, table: str, path: Path, format: str) -> None:
    try:
        if format == "parquet":
            sources.write_parquet(table, path)
        else:
            with path.open("wb") as file:
                write_csv(sources.rows(table), file)
    # A user's own view may not bind, or may fail on some row.
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise StorageError(f"{table} cannot be read. {str(error).splitlines()[0]}") from error


def _replaceable_files(store: Store, folder: Path, wanted: Collection[str]) -> set[str]:
    """The files of this log's last export, once it is sure that no others are in the way."""
    present = {path.name for path in folder.iterdir()}
    listing = (folder / _MANIFEST).read_text("utf-8", "replace") if _MANIFEST in present else ""
    earlier = present.intersection(listing.split("\n"))
    refuse_sources(store, [folder / name for name in {*earlier, *wanted}])
    for name in sorted(present.intersection(wanted) - earlier):
        raise StorageError(
            f"{folder / name} is not from an earlier export, so it will not be replaced. "
            "Move it, or choose another folder."
        )
    if earlier:
        owner = OWNER.search(listing)
        require_own(store, folder, owner and owner[0], lambda: _sample(store, folder, earlier))
    return earlier


def _sample(store: Store, folder: Path, files: Collection[str]) -> Sample | None:
    """From the first of the files that tells which log they are of."""
    with store.session() as session, suppress(duckdb.Error):
        readers: dict[str, Callable[[str], duckdb.DuckDBPyRelation]] = {
            "parquet": session.cursor.read_parquet,
            "csv": partial(session.cursor.read_csv, header=True, all_varchar=True),
        }
        for table, (format, read) in product(declared(), readers.items()):
            if (name := _file_name(table, format)) in files:
                rows = read(glob.escape(str((folder / name).absolute())))
                if set(rows.columns) & set(TELLING_COLUMNS):
                    return table, telling_rows(rows)
    return None


def _list_files(store: Store, folder: Path, names: Collection[str]) -> None:
    lines = [f"Owner: {owner_of(store, folder)}", _MANIFEST_MARK, *sorted(names), ""]
    with replacing(folder / _MANIFEST, _MANIFEST_MARK, store.file()) as draft:
        draft.write_text("\n".join(lines), "utf-8")

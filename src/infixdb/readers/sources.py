"""From what the user named to the reader of its format."""

import glob
import logging
import re
import tempfile
import weakref
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from hashlib import blake2b
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from infixdb.errors import InfixError, SourceError
from infixdb.readers.frames import read_frame
from infixdb.readers.names import listed
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.readers.text import ARCHIVE_FAULTS, check_expansion, first_bytes
from infixdb.storage.files import drafts_in
from infixdb.storage.session import Session

# Each format's module, imported only when it is needed, and its usual suffixes.
_FORMATS = {
    "csv": ("delimited", ".csv .tsv .tab"),
    "excel": ("excel", ".xlsx .xlsm .xlsb .xls .ods"),
    "parquet": ("parquet", ".parquet .pq"),
    "jsonl": ("json_objects", ".jsonl .ndjson .json"),
    "xes": ("xes", ".xes"),
    "mxml": ("mxml", ".mxml"),
    "ocel": ("ocel", ".jsonocel .xmlocel .sqlite .sqlite3"),
    "duckdb": ("database", ".duckdb .ddb"),
}
# How a file starts, for those whose suffix says nothing.
_SIGNS = {
    "parquet": rb"PAR1",
    "duckdb": rb".{8}DUCK",
    "excel": rb"PK\x03\x04",
    "ocel": rb'SQLite format 3|\W*<.*<(object|event)-types|\W*\{\s*"(object|event)Types"',
    "mxml": rb".*<WorkflowLog",
    "xes": rb"(\xef\xbb\xbf)?\s*<",
    "jsonl": rb"\s*(\[\s*)?\{",
}


def paths_of(source: object) -> list[Path] | None:
    """The files that a path, a folder, a glob or a list of them names, each once, or else None."""
    patterns = _patterns(source)
    paths = {path.resolve(): path for pattern in patterns for path in _matching(pattern)}
    return list(paths.values()) or None


def source_identity(source: object) -> str | None:
    """The paths and globs by which loading a source again is told from loading another."""
    # A path that names no file is refused here, before a database is opened for it.
    patterns = paths_of(source) and _patterns(source)
    return ", ".join(str(it.expanduser().resolve()) for it in patterns) if patterns else None


def file_stamps(source: object, options: ReadOptions) -> dict[Path, str]:
    """For each file, a digest that stays the same while it does."""
    stamps = {}
    for path in paths_of(source) or ():
        status, unsaved = path.stat(), Path(f"{path}.wal")
        facts = (path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        state = (*facts, options.sheet, options.table, unsaved.exists() and unsaved.stat())
        stamps[path] = blake2b(ascii(state).encode(), digest_size=8).hexdigest()
    return stamps


def read_source(session: Session, data: object, options: ReadOptions) -> Source:
    paths = paths_of(data)
    source = Source(session, list(map(str, paths)) if paths else [f"<{type(data).__name__}>"])
    logging.getLogger(__name__).info("Reading %s", source.title)
    if paths is None:
        read_frame(source, data)
        return source
    files = [_unzipped(source, it) if it.suffix.lower() == ".zip" else it for it in paths]
    try:
        formats = sorted({options.source_format or format_of(file, options) for file in files})
        if len(formats) > 1:
            raise SourceError(f"The files of one log need one format, not {' and '.join(formats)}.")
        module, _ = _FORMATS[formats[0]]
        import_module(f"infixdb.readers.{module}").read(source, files, options)
    except InfixError as error:
        # The user knows an archive by its own name, and not by that of our copy.
        for file, path in zip(files, paths, strict=True):
            error.args = (str(error).replace(str(file), str(path)),)
        raise
    return source


def _unzipped(source: Source, path: Path) -> Path:
    """A private copy of the one log in an archive, which lasts as long as the source."""
    held = ExitStack()
    folder = held.enter_context(drafts_in(Path(tempfile.gettempdir())))
    weakref.finalize(source, held.close)
    try:
        with zipfile.ZipFile(path) as archive:
            names = [it for it in archive.namelist() if not re.search(r"/$|(^|/)(\.|__)", it)]
            logs = list(filter(_format_by_suffix, names)) or names
            if len(logs) != 1:
                raise SourceError(
                    f"{path} holds {listed(logs) or 'no file'}. Unpack it, and name the log."
                )
            check_expansion(path, archive.getinfo(logs[0]).file_size)
            return Path(archive.extract(logs[0], folder))
    except ARCHIVE_FAULTS as error:
        raise SourceError(
            f"{path} cannot be unpacked ({error}). Get a whole copy, or unpack it first."
        ) from error


def _patterns(source: object) -> list[Path]:
    parts: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not parts:
        raise SourceError("The list of files to load is empty.")
    return list(map(Path, parts)) if all(isinstance(it, str | PathLike) for it in parts) else []


def _matching(pattern: Path) -> list[Path]:
    if re.match(r"\w\w+:/", str(pattern)):
        raise SourceError("infixdb reads only local files. Download the log first.")
    try:
        pattern = pattern.expanduser()
        if pattern.is_file():
            return [pattern]
        if pattern.is_dir():
            return _data_set(pattern)
        if pattern.exists():
            raise SourceError(f"{pattern} is not an ordinary file. Save the log to one first.")
    except (OSError, RuntimeError) as error:
        raise SourceError(f"{str(pattern)[:200]} cannot be read: {error.args[-1]}.") from error
    # Path.glob takes no absolute pattern.
    found = map(Path, sorted(glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    if files := [path for path in found if path.is_file() and path.name != "_SUCCESS"]:
        return files
    raise SourceError(f"There is no file {pattern}.")


def _data_set(folder: Path) -> list[Path]:
    """A folder's Parquet files. Writers start the names of their other files with _ or a dot."""
    if (folder / "_delta_log").exists() or (folder / ".hoodie").exists():
        raise SourceError(
            f"{folder} is a versioned table, whose files also hold its deleted rows. "
            "Export the table as plain Parquet."
        )
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(re.fullmatch(r"\..*|_[^=]*", part) for part in path.relative_to(folder).parts)
    ]
    if not files or any(format_of(path) != "parquet" for path in files):
        raise SourceError(
            f"{folder} is a folder, but not of Parquet files alone. Name its files, as in "
            f"'{folder}/*.csv'."
        )
    return files


def format_of(path: Path, options: ReadOptions | None = None) -> str:
    # A file with the suffix .json may hold either events or OCEL.
    if (named := _format_by_suffix(path.name)) and named != "jsonl":
        return named
    start = first_bytes(path)
    found = next((name for name, sign in _SIGNS.items() if re.match(sign, start, re.S)), "csv")
    # The types of OCEL need not stand at the start.
    may_be_ocel = found in ("jsonl", "xes") and options and options.object_type
    return "ocel" if found == "ocel" or may_be_ocel else named or found


def _format_by_suffix(file_name: str) -> str | None:
    suffix = Path(file_name.lower().removesuffix(".gz")).suffix
    return next((name for name, (_, usual) in _FORMATS.items() if suffix in usual.split()), None)

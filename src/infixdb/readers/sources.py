"""From what the user named to the reader of its format."""

import glob
import logging
import re
from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from infixdb.errors import SourceError
from infixdb.readers.frames import read_frame
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.readers.text import first_bytes
from infixdb.storage.session import Session

# Each format's module, imported only when it is needed, and its usual suffixes.
_FORMATS = {
    "csv": ("delimited", ".csv .tsv .tab"),
    "excel": ("excel", ".xlsx .xlsm .xlsb .xls .ods"),
    "parquet": ("parquet", ".parquet .pq"),
    "jsonl": ("json_lines", ".jsonl .ndjson .json"),
    "xes": ("xes", ".xes"),
    "mxml": ("mxml", ".mxml"),
    "duckdb": ("database", ".duckdb .ddb"),
}
# How a file starts, for those whose suffix says nothing.
_SIGNS = {
    "parquet": rb"PAR1",
    "duckdb": rb".{8}DUCK",
    "excel": rb"PK\x03\x04",
    "mxml": rb".*<WorkflowLog",
    "xes": rb"(\xef\xbb\xbf)?\s*<",
    "jsonl": rb"\s*\{",
}


def paths_of(source: object) -> list[Path] | None:
    """The files that a path, a glob or a list of them names, each once. None for other data."""
    patterns = _patterns(source)
    if patterns is None:
        return None
    paths = {path.resolve(): path for pattern in patterns for path in _matching(pattern)}
    return list(paths.values())


def source_identity(source: object) -> str | None:
    """The paths and globs by which loading a source again is told from loading another."""
    # A path that names no file is refused here, before a database is opened for it.
    patterns = paths_of(source) and _patterns(source)
    return ", ".join(str(it.expanduser().resolve()) for it in patterns) if patterns else None


def read_source(session: Session, data: object, options: ReadOptions) -> Source:
    paths = paths_of(data)
    source = Source(session, list(map(str, paths)) if paths else [f"<{type(data).__name__}>"])
    logging.getLogger(__name__).info("Reading %s", source.title)
    if paths is None:
        read_frame(source, data)
        return source
    formats = sorted({options.source_format or format_of(path) for path in paths})
    if len(formats) > 1:
        raise SourceError(f"The files of one log need one format, not {' and '.join(formats)}.")
    module, _ = _FORMATS[formats[0]]
    import_module(f"infixdb.readers.{module}").read(source, paths, options)
    return source


def _patterns(source: object) -> list[Path] | None:
    parts: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not parts:
        raise SourceError("The list of files to load is empty.")
    return list(map(Path, parts)) if all(isinstance(it, str | PathLike) for it in parts) else None


def _matching(pattern: Path) -> list[Path]:
    if re.match(r"\w\w+:/", str(pattern)):
        raise SourceError("infixdb reads only local files. Download the log first.")
    try:
        pattern = pattern.expanduser()
        if pattern.is_file():
            return [pattern]
        if pattern.is_dir():
            raise SourceError(f"{pattern} is a folder. Name its files, as in '{pattern}/*.csv'.")
        if pattern.exists():
            raise SourceError(f"{pattern} is not an ordinary file. Save the log to one first.")
    except (OSError, RuntimeError) as error:
        raise SourceError(f"{str(pattern)[:200]} cannot be read: {error.args[-1]}.") from error
    # Path.glob takes no absolute pattern.
    found = map(Path, sorted(glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    if files := [path for path in found if path.is_file()]:
        return files
    raise SourceError(f"There is no file {pattern}.")


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".zip":
        raise SourceError(f"{path} is a zip archive. Unpack it first.")
    for name, (_, suffixes) in _FORMATS.items():
        if suffix in suffixes.split():
            return name
    start = first_bytes(path)
    return next((name for name, sign in _SIGNS.items() if re.match(sign, start, re.S)), "csv")

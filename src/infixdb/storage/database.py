"""Opening database files, and saying plainly why one cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import duckdb

from infixdb.errors import LimitError, OptionError, StorageError

# The oldest DuckDB that can open our files. BI drivers lag behind the engine.
STORAGE_VERSION = "v1.4.0"

# What DuckDB says, and what the user can do about it.
_FAULTS = {
    "Could not set lock": (
        "is in use by another program. Close it there, or let dashboards read a copy that "
        "`infixdb export` publishes."
    ),
    "not a valid DuckDB database": "is not a DuckDB database.",
    "No space left": "cannot be written: the disk is full. The earlier results are unchanged.",
    "read-only mode": "is open read-only, so nothing can be stored in it.",
    "Permission denied": "cannot be opened: permission denied.",
    "Read-only file system": "cannot be written: its folder is read-only.",
    "Corrupt database": "is damaged. Load the log again, into a new file.",
}


def connect(
    path: str | PathLike[str] | None,
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> duckdb.DuckDBPyConnection:
    """Connect to a file, which is made if need be, or to a new database in memory."""
    target = ":memory:" if path is None else str(Path(path).absolute())
    with storage_faults(str(path)):
        if path is not None and not read_only and not Path(path).exists():
            # The file remembers its version. Reopened without it, other connections can share it.
            config = {"storage_compatibility_version": STORAGE_VERSION}
            duckdb.connect(target, config={**config}).close()
        connection = duckdb.connect(target, read_only=read_only)
    connection.execute("SET autoinstall_known_extensions = false")
    try:
        if memory_limit is not None:
            connection.execute("SET memory_limit = ?", [memory_limit])
        if threads is not None:
            connection.execute("SET threads = ?", [threads])
    except duckdb.Error as error:
        connection.close()
        raise OptionError(f"memory_limit or threads is not valid: {error}") from error
    return connection


@contextmanager
def storage_faults(database: str) -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise LimitError(
            "The work does not fit in the memory limit. Raise --memory-limit, or lower --threads."
        ) from error
    except duckdb.Error as error:
        for sign, explanation in _FAULTS.items():
            if sign in str(error):
                raise StorageError(f"The database {database} {explanation}") from error
        if isinstance(error, duckdb.IOException | duckdb.TransactionException):
            raise StorageError(f"The database {database} cannot be used: {error}") from error
        raise

"""Opening database files, and saying plainly why one cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import duckdb

from infixdb.errors import LimitError, OptionError, StorageError

# The oldest DuckDB that can open our files. BI drivers lag behind the engine.
STORAGE_VERSION = "v1.4.0"

# Python, the libraries and the allocator need the rest of a memory limit.
_DUCKDB_SHARE = 0.7

_DAMAGED = "is damaged. Load the log again, into a new file."

# What DuckDB says, and what the user can do about it.
_FAULTS = {
    "Could not set lock": (
        "is in use by another program. Close it there, or let dashboards read a copy that "
        "`infixdb export` publishes."
    ),
    "No such file": "cannot be made: its folder does not exist.",
    "File too large": "cannot be written: it would be larger than this system allows.",
    "version number": "was written by a DuckDB that this one cannot read. Upgrade duckdb.",
    "No space left": "cannot be written: the disk is full. The earlier results are unchanged.",
    "read-only mode": "is open read-only, so nothing can be stored in it.",
    "Permission denied": "cannot be opened: permission denied.",
    "Read-only file system": "cannot be written: its folder is read-only.",
    "Corrupt database": _DAMAGED,
    "Could not read enough bytes": _DAMAGED,
    "Serialization Error": _DAMAGED,
}
_UNUSABLE = (
    duckdb.ConnectionException,
    duckdb.FatalException,
    duckdb.IOException,
    duckdb.TransactionException,
    IsADirectoryError,
)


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
        if path is not None and Path(path).exists():
            _require_duckdb_file(Path(path))
        if path is not None and not read_only and not Path(path).exists():
            # The file remembers its version. Reopened without it, other connections can share it.
            config = {"storage_compatibility_version": STORAGE_VERSION}
            duckdb.connect(target, config={**config}).close()
        connection = duckdb.connect(target, read_only=read_only)
    connection.execute("SET autoinstall_known_extensions = false")
    try:
        if memory_limit is not None:
            connection.execute(
                "SET memory_limit = (parse_formatted_bytes(?) * ?)::BIGINT || 'B'",
                [memory_limit, _DUCKDB_SHARE],
            )
        if threads is not None:
            connection.execute("SET threads = ?", [threads])
    except duckdb.Error as error:
        connection.close()
        raise OptionError(f"memory_limit or threads is not valid: {error}") from error
    return connection


def _require_duckdb_file(path: Path) -> None:
    # DuckDB would open a CSV file as a view in memory, and fetch an extension for an SQLite file.
    with path.open("rb") as file:
        if file.read(12)[8:] != b"DUCK":
            raise StorageError(
                f"{path} is not a DuckDB database. Name another as DB, or with --db."
            )


def require_no_transaction(connection: duckdb.DuckDBPyConnection) -> None:
    """Our cursors would not see its changes, and its rollback would not undo ours."""
    first, second = (connection.sql("SELECT txid_current()").fetchall() for _ in range(2))
    if first == second:
        raise StorageError("The connection has an open transaction. Commit or roll it back first.")


def is_damage(error: duckdb.Error) -> bool:
    return any(sign in str(error) for sign, fault in _FAULTS.items() if fault == _DAMAGED)


@contextmanager
def storage_faults(database: str) -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise LimitError(
            "The work does not fit in the memory limit. Raise --memory-limit, or lower --threads."
        ) from error
    except (duckdb.Error, PermissionError, IsADirectoryError) as error:
        for sign, explanation in _FAULTS.items():
            if sign in str(error):
                raise StorageError(f"The database {database} {explanation}") from error
        if isinstance(error, _UNUSABLE):
            cause = str(error).splitlines()[0]
            raise StorageError(f"The database {database} cannot be used: {cause}") from error
        raise

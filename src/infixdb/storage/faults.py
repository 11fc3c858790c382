"""Saying plainly why a database cannot be used."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from infixdb import errors
from infixdb.errors import LimitError, StorageError

LOCKED = "Could not set lock"
_DAMAGED = "is damaged. Load the log again, into a new file."

# What DuckDB says, and what the user can do about it.
_FAULTS = {
    LOCKED: (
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
        # Our SQL refuses input by an error whose text starts with the name of its class.
        if refusal := re.search(r"\b(OptionError|LimitError): (.*)", str(error)):
            raise getattr(errors, refusal[1])(refusal[2]) from error
        for sign, explanation in _FAULTS.items():
            if sign in str(error):
                raise StorageError(f"The database {database} {explanation}") from error
        if isinstance(error, _UNUSABLE):
            cause = str(error).splitlines()[0]
            raise StorageError(f"The database {database} cannot be used: {cause}") from error
        raise

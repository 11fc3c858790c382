"""Saying plainly why a database cannot be used."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from infixdb import errors
from infixdb.errors import LimitError, StorageError

_DAMAGED = "is damaged. Load the log again, into a new file."
_IN_USE = (
    "is in use by another program. Close it there, or let dashboards read a copy that "
    "`infixdb export` publishes."
)

# What DuckDB says, and what the user can do about it.
_FAULTS = {
    "configuration has been locked": (
        "has a locked configuration, so the time zone and the other settings that infixdb relies "
        "on cannot be set. Use a connection without lock_configuration."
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


def is_in_use(error: BaseException) -> bool:
    """The system gives its reason in the user's language, so DuckDB's own words have to tell."""
    unopened = re.search(r'Cannot open file "(.+?)":', str(error))
    return "Could not set lock" in str(error) or bool(unopened and os.access(unopened[1], os.W_OK))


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
        if is_in_use(error):
            raise StorageError(f"The database {database} {_IN_USE}") from error
        for sign, explanation in _FAULTS.items():
            if sign in str(error):
                raise StorageError(f"The database {database} {explanation}") from error
        if isinstance(error, _UNUSABLE):
            cause = str(error).splitlines()[0]
            raise StorageError(f"The database {database} cannot be used: {cause}") from error
        raise

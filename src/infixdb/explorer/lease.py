"""Holding a database file only while it is read, so that other programs can write in between.

DuckDB lets one process write to a file, or many read it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import duckdb

from infixdb.errors import StorageError
from infixdb.storage.database import connect
from infixdb.storage.faults import is_in_use, storage_faults
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, literal, quote

_LIMITS = Sql("SELECT current_setting('memory_limit') AS memory, current_setting('threads') AS n")


class BusyError(StorageError):
    """Another program is writing to the file."""


class Lease:
    """The store can be read inside `with`. Without a `file`, it is on its owner's connection."""

    def __init__(self, store: Store, file: Path | None = None) -> None:
        self.store, self._file = store, file
        self._readers, self._lock = 0, Lock()

    def __enter__(self) -> None:
        with self._lock:
            if self._file and not self._readers:
                path = literal(str(self._file)).text
                self._run(f"ATTACH {path} AS {quote(self.store.catalog)} (TYPE duckdb, READ_ONLY)")
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if self._file and not self._readers:
                self._run(f"DETACH {quote(self.store.catalog)}")

    def _run(self, statement: str) -> None:
        with Session(self.store.connection) as session, storage_faults(str(self._file)):
            try:
                session.run(Sql(statement))
            except duckdb.IOException as error:
                if is_in_use(error):
                    raise BusyError("Another program is writing to the database") from error
                raise


@contextmanager
def letting_go(store: Store) -> Iterator[Lease]:
    """Close the store's connection to its file, and go on in memory with the same limits."""
    file = store.file()
    with store.session() as session:
        limits = session.row(_LIMITS)
    store.connection.close()
    with TemporaryDirectory(prefix="infixdb-") as spill, ExitStack() as held:
        connection = connect(held)
        connection.execute("SET memory_limit = ?", [limits["memory"]])
        connection.execute("SET threads = ?", [limits["n"]])
        connection.execute("SET temp_directory = ?", [spill])
        catalog = "memory_file" if store.database == "memory" else store.database
        yield Lease(replace(store, connection=connection, catalog=catalog, original=None), file)

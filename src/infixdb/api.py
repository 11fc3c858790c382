"""Loading a log, and opening a stored one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import duckdb

from infixdb.errors import StorageError
from infixdb.log import Log
from infixdb.storage.database import connect, storage_faults
from infixdb.storage.macros import store_macros
from infixdb.storage.parquet_views import removing_files
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.variants.derive import Ordering, derive_variants

Database: TypeAlias = str | PathLike[str] | duckdb.DuckDBPyConnection


def load(
    source: object,
    database: Database | None = None,
    name: str = "main",
    *,
    back_to_back: str | None = None,
    granularity: str | None = None,
    replace: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
    **read_options: Any,
) -> Log:
    """Load an event log, and work out its activity instances and concurrency variants.

    `source` is a path, a glob or a list of paths, a Polars, pandas or Arrow frame, or a DuckDB
    relation. `database` is a file or an open connection; without one, the log lives in memory.
    `read_options` say which columns to use and how to read them: see `ReadOptions`.
    """
    from infixdb.readers.events import read_events
    from infixdb.readers.options import ReadOptions
    from infixdb.readers.sources import source_identity

    options = ReadOptions.of(**read_options)
    ordering = Ordering(back_to_back or Ordering.back_to_back, granularity, options.order_by)
    identity = source_identity(source)
    origin = {"source": identity, "table": options.table, "sheet": options.sheet}
    limits = {"memory_limit": memory_limit, "threads": threads}
    with loading(database, name, origin, replace=replace, **limits) as (log, session):
        with log.store.within(session, "load", source=identity, **vars(options)):
            read_events(session, source, options)
        derive_variants(log.store, session, ordering, loaded=session.settings)
    return log


@contextmanager
def loading(
    database: Database | None, name: str, origin: dict[str, Any], *, replace: bool, **limits: Any
) -> Iterator[tuple[Log, Session]]:
    """The transaction in which a log is loaded, unless that would replace one of another origin."""
    is_new = not isinstance(database, duckdb.DuckDBPyConnection) and not (
        database and Path(database).exists()
    )
    with _connected(database, **limits) as connection:
        store = Store.on(connection, name, is_borrowed=connection is database)
        with storage_faults(store.catalog):
            if store.exists():
                stored = store.opened().require("load")
                if not replace and not (origin["source"] and origin.items() <= stored.items()):
                    raise StorageError(
                        f"The log {name!r} was loaded from {stored['source'] or 'another source'}. "
                        "Use --replace to load over it, or --log to give the new log another name."
                    )
        with removing_files(store), store.transaction() as session:
            yield Log(store, owns_connection=not store.is_borrowed), session
            store_macros(session, store.catalog, is_new=is_new)


def open(
    database: Database,
    name: str = "main",
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> Log:
    """Open a stored log. Several programs can hold a file at once if all open it `read_only`."""
    _require(database)
    limits: dict[str, Any] = {"memory_limit": memory_limit, "threads": threads}
    with _connected(database, read_only=read_only, **limits) as connection:
        with storage_faults(str(database)):
            store = Store.on(connection, name, is_borrowed=connection is database).opened()
        return Log(store, owns_connection=not store.is_borrowed)


def logs(database: Database) -> list[str]:
    """The names of the logs in a database."""
    _require(database)
    if isinstance(database, duckdb.DuckDBPyConnection):
        return Store.on(database, "main").logs()
    try:
        connection = connect(database, read_only=True)
    except StorageError:
        # Within one process, all connections to a file have to be opened alike.
        connection = connect(database)
    with connection:
        return Store.on(connection, "main").logs()


def _require(database: Database) -> None:
    if not isinstance(database, duckdb.DuckDBPyConnection) and not Path(database).is_file():
        raise StorageError(f"There is no database {database}. Make one with `infixdb load`.")


@contextmanager
def _connected(database: Database | None, **options: Any) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that stays open on success. A failure leaves no new file behind."""
    if isinstance(database, duckdb.DuckDBPyConnection):
        yield database
        return
    path = None if database in (None, ":memory:") else database
    new_file = None if path is None or Path(path).exists() else Path(path)
    with ExitStack() as on_failure:
        if new_file:
            on_failure.callback(new_file.unlink, missing_ok=True)
        yield on_failure.enter_context(connect(path, **options))
        on_failure.pop_all()

"""One log's place in a database, and the sessions that read and change it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any

import duckdb

from infixdb.errors import OptionError, StorageError
from infixdb.storage import runs
from infixdb.storage.copying import rewrite
from infixdb.storage.database import hide_write_ahead_file, require_no_transaction
from infixdb.storage.faults import storage_faults
from infixdb.storage.memory import limit_of
from infixdb.storage.schema import Schema, logs_in
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

_RESERVED = ("information_schema", "pg_catalog", "system", "temp")
# Schema names ignore letter case, and keep the spelling that they were made with.
_SPELLING = Sql(
    "SELECT schema_name FROM duckdb_schemas() "
    "WHERE database_name = $catalog AND lower(schema_name) = lower($name)"
)
_FILE = Sql(
    "SELECT path, readonly, encrypted, rtrim(tags['storage_version'], '+') AS version "
    "FROM duckdb_databases() WHERE database_name = $catalog"
)


@dataclass(frozen=True)
class Store:
    connection: duckdb.DuckDBPyConnection
    # The database whose tables are read.
    catalog: str
    name: str
    is_borrowed: bool = field(default=False, compare=False)  # the connection is the user's
    memory_limit: float = field(default=inf, compare=False)
    # The read-only database that `catalog` stands in for, if it does.
    original: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        name = self.name
        if (
            not isinstance(name, str)
            or not name.strip()
            or "\0" in name
            or name.lower() in _RESERVED
        ):
            raise OptionError(f"A log cannot be named {name!r}.")

    @classmethod
    def on(
        cls, connection: duckdb.DuckDBPyConnection, name: str, *, is_borrowed: bool = False
    ) -> "Store":
        """The place for a log of this name in the connection's current database."""
        ((catalog,),) = connection.sql("SELECT current_database()").fetchall()
        store = cls(connection, catalog, name, is_borrowed)
        with store.cursor() as session:
            return replace(store, memory_limit=limit_of(session)).place(name)

    @property
    def database(self) -> str:
        """As the user knows it."""
        return self.original or self.catalog

    def place(self, name: str) -> "Store":
        """The place for a log in the same database, spelled as its schema is if there is one."""
        wanted = replace(self, name=name)
        with self.cursor() as session:
            found = session.column(_SPELLING, catalog=self.catalog, name=name)
        return replace(wanted, name=found[0]) if found else wanted

    def sibling(self, name: str) -> "Store":
        """Another log of the same database, which must exist."""
        return self.place(name).opened()

    def opened(self) -> "Store":
        """This store, once it is known to hold a log."""
        names = self.logs()
        if self.name not in names:
            remedy = f"It holds: {', '.join(names)}." if names else "Load one with `infixdb load`."
            raise StorageError(f"The database has no log named {self.name!r}. {remedy}")
        return self

    def logs(self) -> list[str]:
        with self.cursor() as session:
            return logs_in(session, self.catalog)

    def exists(self) -> bool:
        return self.name in self.logs()

    def shares_database_with(self, other: "Store") -> bool:
        one, another = (it.file() or (it.connection, it.catalog) for it in (self, other))
        return one == another

    def file(self) -> Path | None:
        """None for a database in memory."""
        path = self._file_facts()["path"]
        return Path(path).resolve() if path else None

    def is_read_only(self) -> bool:
        return bool(self._file_facts()["readonly"])

    def cursor(self) -> Session:
        """A session that is not yet on any log."""
        with storage_faults(self.database):
            session = Session(self.connection, self.memory_limit)
        session.catalog = self.catalog
        return session

    def session(self) -> Session:
        """A cursor for reading."""
        session = self.cursor()
        with storage_faults(self.database):
            try:
                session.use(self.catalog, self.name)
            except duckdb.CatalogException as error:
                raise StorageError(f"The log {self.name!r} has been dropped.") from error
        if self.original:  # The user's macros stay where they are.
            places = ",".join(quote((it, self.name)) for it in (self.catalog, self.original))
            session.run(Sql("SET search_path = $places"), places=places)
        return session

    def settings(self, step: str) -> dict[str, Any] | None:
        with self.session() as session:
            return runs.settings_of(session, step)

    def require(self, step: str) -> dict[str, Any]:
        with self.session() as session:
            return runs.require(session, step)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with replace(self, catalog=self.database).cursor() as session:
            if self.is_borrowed:
                require_no_transaction(self.connection)
            with session.transaction():
                place = (self.database, self.name)
                session.run(Sql(f"CREATE SCHEMA IF NOT EXISTS {quote(place)}"))
                session.use(*place)
                yield session
                hide_write_ahead_file(self.file())

    def drop(self) -> None:
        """Remove the log's tables and views, from the file's bytes too. Anything else stays."""
        if self._rewrite(without_log=True):
            return
        with self.transaction() as session:
            _drop_log(session)

    def clear_free_blocks(self) -> None:
        self._rewrite(without_log=False)

    def _rewrite(self, *, without_log: bool) -> bool:
        """Returns whether there is a file whose bytes anyone could read."""
        file = self._file_facts()
        if not file["path"] or file["encrypted"] or file["readonly"]:
            return False

        def prune(copy: str) -> None:
            if without_log:
                session.use(copy, self.name)
                _drop_log(session)

        with self.cursor() as session:
            rewrite(session, Path(file["path"]).resolve(), file["version"], prune)
        return True

    def _file_facts(self) -> dict[str, Any]:
        with self.cursor() as session:
            return session.row(_FILE, catalog=self.database)


def _drop_log(session: Session) -> None:
    schema, name = Schema(session), session.log
    schema.drop(schema.ours())
    session.use(session.catalog, "main")
    if name.lower() != "main" and not session.rows("storage/schema_contents", name=name):
        session.run(Sql(f"DROP SCHEMA {quote((session.catalog, name))}"))

"""One log's place in a database, and the sessions that read and change it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb

from infixdb.errors import OptionError, StorageError
from infixdb.storage import runs
from infixdb.storage.database import hide_write_ahead_file, require_no_transaction, rewrite
from infixdb.storage.faults import storage_faults
from infixdb.storage.migrations import read_as_current
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import MARK
from infixdb.storage.templates import Sql, quote

_RESERVED = ("information_schema", "pg_catalog", "system", "temp")
# Schema names ignore letter case, and keep the spelling that they were made with.
_SPELLING = Sql(
    "SELECT schema_name FROM duckdb_schemas() "
    "WHERE database_name = $catalog AND lower(schema_name) = lower($name)"
)
_LOGS = Sql(
    "SELECT schema_name FROM duckdb_tables() WHERE database_name = $catalog "
    "AND table_name = 'runs' AND starts_with(comment, $mark) ORDER BY schema_name"
)
_FILE = Sql(
    "SELECT path, encrypted, rtrim(tags['storage_version'], '+') AS version "
    "FROM duckdb_databases() WHERE database_name = $catalog"
)


def logs_in(session: Session, catalog: str) -> list[str]:
    """A log is a schema with our `runs` table."""
    return session.column(_LOGS, catalog=catalog, mark=MARK)


@dataclass(frozen=True)
class Store:
    connection: duckdb.DuckDBPyConnection
    catalog: str
    name: str
    is_borrowed: bool = field(default=False, compare=False)  # the connection is the user's
    is_new: bool = field(default=False, compare=False)  # the database holds nothing yet
    was_old: bool = field(default=False, compare=False)  # opened in an earlier format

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
        return cls(connection, catalog, name, is_borrowed).place(name)

    def place(self, name: str) -> "Store":
        """The place for a log in the same database, spelled as its schema is if there is one."""
        wanted = replace(self, name=name, was_old=False)
        with self._cursor() as session:
            found = session.column(_SPELLING, catalog=self.catalog, name=name)
        return replace(wanted, name=found[0]) if found else wanted

    def sibling(self, name: str) -> "Store":
        """Another log of the same database, which must exist."""
        return self.place(name).opened()

    def opened(self) -> "Store":
        """This store, once it is known to hold a log that this release can read."""
        names = self.logs()
        if self.name not in names:
            remedy = f"It holds: {', '.join(names)}." if names else "Load one with `infixdb load`."
            raise StorageError(f"The database has no log named {self.name!r}. {remedy}")
        with self.session() as session:
            version = runs.format_of(session)
        if version > runs.FORMAT_VERSION:
            raise StorageError(
                f"The log {self.name!r} has format version {version}, and this release reads up to "
                f"version {runs.FORMAT_VERSION}. Upgrade infixdb."
            )
        return replace(self, was_old=version < runs.FORMAT_VERSION)

    def logs(self) -> list[str]:
        with self._cursor() as session:
            return logs_in(session, self.catalog)

    def exists(self) -> bool:
        return not self.is_new and self.name in self.logs()

    def shares_database_with(self, other: "Store") -> bool:
        one, another = (it.file() or (it.connection, it.catalog) for it in (self, other))
        return one == another

    def file(self) -> Path | None:
        """None for a database in memory."""
        with self._cursor() as session:
            path = session.row(_FILE, catalog=self.catalog)["path"]
        return Path(path).resolve() if path else None

    def session(self) -> Session:
        """A cursor for reading."""
        session = self._cursor()
        with storage_faults(self.catalog):
            try:
                session.use(self.catalog, self.name)
            except duckdb.CatalogException as error:
                raise StorageError(f"The log {self.name!r} has been dropped.") from error
            if self.was_old:
                read_as_current(session)
        return session

    def settings(self, step: str) -> dict[str, Any] | None:
        with self.session() as session:
            return runs.settings_of(session, step)

    def require(self, step: str) -> dict[str, Any]:
        with self.session() as session:
            return runs.require(session, step)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self._cursor() as session:
            if self.is_borrowed:
                require_no_transaction(self.connection)
            session.cursor.begin()
            session.run(Sql(f"CREATE SCHEMA IF NOT EXISTS {quote((self.catalog, self.name))}"))
            session.use(self.catalog, self.name)
            yield session
            hide_write_ahead_file(self.file())
            session.cursor.commit()

    def drop(self) -> None:
        """Remove the log's tables and views, from the file's bytes too. Anything else stays."""
        with self.transaction() as session:
            schema = Schema(session)
            schema.drop(schema.ours())
        with self._cursor() as session:
            session.use(self.catalog, "main")
            # DuckDB refuses to drop the main schema, and any other that is not empty.
            with suppress(duckdb.CatalogException, duckdb.DependencyException):
                session.run(Sql(f"DROP SCHEMA {quote(self.name)}"))
            file = session.row(_FILE, catalog=self.catalog)
            if file["path"] and not file["encrypted"]:
                rewrite(session, Path(file["path"]).resolve(), file["version"])

    def _cursor(self) -> Session:
        with storage_faults(self.catalog):
            session = Session(self.connection)
        session.catalog = self.catalog
        return session

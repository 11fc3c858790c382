"""One log's schema, and the transactions that change it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb

from infixdb import __version__
from infixdb.errors import OptionError, StorageError
from infixdb.storage import tables
from infixdb.storage.database import require_no_transaction, storage_faults
from infixdb.storage.parquet_views import drop_views
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, render

FORMAT_VERSION = 1
_RESERVED = ("information_schema", "pg_catalog", "system", "temp")


@dataclass(frozen=True)
class Store:
    connection: duckdb.DuckDBPyConnection
    catalog: str
    name: str
    is_borrowed: bool = field(default=False, compare=False)  # the connection is the user's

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
        wanted = replace(self, name=name)
        with Session(self.connection) as session:
            found = session.row("storage/schema_spelling", catalog=self.catalog, name=wanted.name)
        return replace(self, **found)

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
            version = session.row("storage/format_version")["format_version"]
        if version > FORMAT_VERSION:
            raise StorageError(
                f"The log {self.name!r} has format version {version}, and this release reads up to "
                f"version {FORMAT_VERSION}. Upgrade infixdb."
            )
        return self

    def logs(self) -> list[str]:
        with Session(self.connection) as session:
            found = session.query("storage/logs", catalog=self.catalog, mark=tables.MARK)
            return [name for (name,) in found.fetchall()]

    def name_in(self, other: "Store") -> str:
        """What another log's settings call this one: in another database, with that one's name."""
        one, another = (it.file() or (it.connection, it.catalog) for it in (self, other))
        return self.name if one == another else f"{self.catalog}.{self.name}"

    def file(self) -> Path | None:
        """None for a database in memory."""
        with self.session() as session:
            path = session.row("storage/database_file")["path"]
        return Path(path).resolve() if path else None

    def exists(self) -> bool:
        return self.name in self.logs()

    def session(self) -> Session:
        """A cursor for reading."""
        with storage_faults(self.catalog):
            session = Session(self.connection)
            try:
                session.use(self.catalog, self.name)
            except duckdb.CatalogException as error:
                raise StorageError(f"The log {self.name!r} has been dropped.") from error
        return session

    def settings(self, step: str) -> dict[str, Any] | None:
        """How the stored results of a step were made, or None if there are none."""
        with self.session() as session:
            found = session.query("storage/settings", step=step).fetchall()
        return json.loads(found[0][0]) if found else None

    def require(self, step: str) -> dict[str, Any]:
        """Like `settings`, for a step that has to have run."""
        settings = self.settings(step)
        if settings is None:
            raise StorageError(
                f"The log {self.name!r} has no results of `{step}` yet. "
                f"Run `infixdb {step}` or `log.{step}()` first."
            )
        return settings

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with storage_faults(self.catalog), Session(self.connection) as session:
            if self.is_borrowed:
                require_no_transaction(self.connection)
            session.cursor.begin()
            self._refuse_clashes(session)
            session.run(render("storage/create_schema", schema=(self.catalog, self.name)))
            session.use(self.catalog, self.name)
            yield session
            session.cursor.commit()

    @contextmanager
    def step(self, step: str, **settings: object) -> Iterator[Session]:
        """A transaction that starts with the step's tables, and all that build on them, empty."""
        with self.transaction() as session, self.within(session, step, **settings):
            yield session

    @contextmanager
    def within(self, session: Session, step: str, **settings: object) -> Iterator[None]:
        """A step inside a transaction that is already open."""
        if step == "load":
            drop_views(session)
            for table in tables.declared().values():
                session.run(table.definition)
        self._empty(session, step)
        self._empty_checks_against(session, step)
        session.settings = settings
        yield
        session.run(
            "storage/record_run",
            step=step,
            settings=json.dumps(session.settings, default=str),
            infixdb_version=__version__,
            format_version=FORMAT_VERSION,
        )

    def drop(self) -> None:
        """Remove the log's tables and views. Anything else in its schema stays."""
        with self.transaction() as session:
            drop_views(session)
            for table in reversed(tables.declared().values()):
                name = (self.catalog, self.name, table.name)
                session.run(render("storage/drop", kind=Sql(table.kind), table=name))
        # DuckDB refuses to drop the main schema, and any other that is not empty.
        with (
            suppress(duckdb.CatalogException, duckdb.DependencyException),
            Session(self.connection) as session,
        ):
            session.use(self.catalog, "main")
            session.run(render("storage/drop", kind=Sql("SCHEMA"), table=self.name))

    def _empty(self, session: Session, step: str) -> None:
        runs = (self.catalog, self.name, "runs")
        done = [step for (step,) in session.query(render("storage/steps", runs=runs)).fetchall()]
        outdated = [later for later in tables.outdated_by(step) if later in done]
        for table in tables.declared().values():
            if table.step in outdated and table.kind == "TABLE":
                session.run(render("storage/empty", table=(self.catalog, self.name, table.name)))
        if outdated:
            session.run(render("storage/forget_runs", runs=runs), steps=outdated)

    def _empty_checks_against(self, session: Session, step: str) -> None:
        """Any log's verdicts go with the skeleton, or for `classify` the cases, behind them."""
        if "skeleton" not in tables.outdated_by(step):
            return
        for other in (replace(self, name=name) for name in self.logs()):
            check = other.settings("check")
            if (
                check
                and check["against"] == self.name
                and (step != "skeleton" or "skeleton" in check)
            ):
                other._empty(session, "check")

    def _refuse_clashes(self, session: Session) -> None:
        clashes = session.query(
            "storage/clashes",
            catalog=self.catalog,
            schema=self.name,
            names=list(tables.declared()),
            mark=tables.MARK,
        ).fetchall()
        if clashes:
            raise StorageError(
                f"The schema {self.name!r} already has {', '.join(name for (name,) in clashes)}, "
                "which infixdb did not make and will not replace. Give the log another name "
                "(--log), or use another database."
            )

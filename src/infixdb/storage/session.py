"""The one place that executes SQL."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

import duckdb

from infixdb.errors import StorageError
from infixdb.storage.faults import storage_faults
from infixdb.storage.templates import Slot, Sql, literal, quote, render

trace = logging.getLogger("infixdb.sql")

# Parsing is a tenth of a step on a small log, and most statements come again.
_parsed: dict[str, list[duckdb.Statement]] = {}
# Room for those of a load and all steps.
_MOST_PARSED_CHARACTERS = 1_000_000
# A table of no more rows is not worth freeing column by column.
_FEW_ROWS = 200_000
_SCRATCH = Sql("""
    SELECT 'VIEW', view_name FROM duckdb_views() WHERE database_name = 'temp'
    UNION ALL
    SELECT 'TABLE', table_name FROM duckdb_tables() WHERE database_name = 'temp'
""")


class Session:
    """A private cursor, in UTC, on which plain table names mean one log's tables.

    Temporary tables, macros and registered frames end with it, and the settings of the connection
    that it came from stay as they are.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, memory_limit: float = inf) -> None:
        self.cursor, self.memory_limit = connection.cursor(), memory_limit
        for statement in self._statements("storage/session"):
            self.cursor.execute(statement)
        self.catalog = self.log = ""

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.cursor.close()
        if isinstance(error, duckdb.Error):
            with self.explaining():
                raise error

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the errors that a user can cause in our SQL into messages with a remedy."""
        try:
            with storage_faults(self.catalog):
                yield
        except duckdb.CatalogException as error:
            if missing := re.search(r"Table with name (\w+) does not exist", str(error)):
                raise StorageError(
                    f"The log {self.log!r} has lost its table {missing[1]}. Run the step that "
                    "fills it again, or load the log again."
                ) from error
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.cursor.begin()
        try:
            yield
        except BaseException:
            with suppress(duckdb.Error):  # A fatal error has ended it already.
                self.cursor.rollback()
            raise
        self.cursor.commit()

    def run(self, sql: str | Sql, /, **values: object) -> None:
        """Execute every statement of a file under sql/, or of a rendered one."""
        for statement in self._statements(sql):
            self._execute(statement, values)

    def query(self, sql: str | Sql, /, **values: object) -> duckdb.DuckDBPyRelation:
        """Like `run`, but return the last statement as a relation, which runs when it is read."""
        *setup, last = self._statements(sql)
        for statement in setup:
            self._execute(statement, values)
        trace.debug("%s", last.query)
        if bound := _bound(last, values):
            return self.cursor.sql(last.query, params=bound)
        return self.cursor.sql(last)

    def rows(self, sql: str | Sql, /, **values: object) -> list[tuple[Any, ...]]:
        """Those of the last statement. It is planned once, where a relation is planned twice."""
        self.run(sql, **values)
        return self.cursor.fetchall()

    def records(self, sql: str | Sql, /, **values: object) -> list[dict[str, Any]]:
        rows, names = self.rows(sql, **values), [name for name, *_ in self.cursor.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def row(self, sql: str | Sql, /, **values: object) -> dict[str, Any]:
        """The only row of a query."""
        (row,) = self.records(sql, **values)
        return row

    def column(self, sql: str | Sql, /, **values: object) -> list[Any]:
        """The only column of a query, or how many rows a change has changed."""
        return [value for (value,) in self.rows(sql, **values)]

    def count(self, table: Slot) -> int:
        return int(self.column(Sql(f"SELECT count(*) FROM {quote(table)}"))[0])

    def qualified(self, table: str) -> tuple[str, str, str]:
        """The log's own table, even while a temporary one has its name."""
        return self.catalog, self.log, table

    def register(self, **frames: object) -> None:
        """Let SQL read Polars frames or Arrow data under these names."""
        for name, frame in frames.items():
            self.cursor.register(name, frame)

    def insert(self, table: str, frame: object) -> None:
        self.register(inserted_rows=frame)
        self.run(Sql(f"INSERT INTO {quote(table)} BY NAME FROM inserted_rows"))

    def discard(self, *tables: str) -> None:
        """Drop temporary tables, of which the first is the largest.

        A transaction keeps the memory of a table that it drops, but not that of a column.
        """
        names = [quote(("temp", "main", it)) for it in tables]
        is_large = self.count(Sql(names[0])) > _FEW_ROWS
        for name in names:
            for column in self.cursor.table(name).columns[1:] if is_large else ():
                self.run(Sql(f"ALTER TABLE {name} DROP COLUMN {quote(column)}"))
            self.run(Sql(f"DROP TABLE {name}"))

    def clear_scratch(self) -> None:
        """Drop all temporary tables, views and frames, lest they hide the user's of those names."""
        for kind, name in self.rows(_SCRATCH):
            if kind == "VIEW":
                self.run(Sql(f"DROP VIEW {quote(('temp', 'main', name))}"))
            else:
                self.discard(name)

    def add_column(self, table: str, column: str, column_type: str, comment: str | None) -> None:
        self.run(Sql(f"ALTER TABLE {quote(table)} ADD COLUMN {quote(column)} {column_type}"))
        self.comment("COLUMN", (table, column), comment)

    def comment(self, kind: str, name: Slot, text: str | None) -> None:
        if text is not None:
            self.run(Sql(f"COMMENT ON {kind} {quote(name)} IS {literal(text).text}"))

    def use(self, catalog: str, log: str) -> None:
        self.cursor.execute(f"USE {quote((catalog, log))}")
        self.catalog, self.log = catalog, log

    @contextmanager
    def using(self, log: str) -> Iterator["Session"]:
        """For a while, plain names mean the tables of another log of this database."""
        before = self.log
        self.use(self.catalog, log)
        try:
            yield self
        finally:
            if not self.is_aborted():
                self.use(self.catalog, before)

    def is_aborted(self) -> bool:
        """Whether an error has ended the transaction. DuckDB has no savepoints to return to."""
        try:
            self.cursor.execute("SELECT 1").fetchall()
        except duckdb.Error:
            return True
        return False

    def _statements(self, sql: str | Sql) -> list[duckdb.Statement]:
        text = (render(sql) if isinstance(sql, str) else sql).text
        if (found := _parsed.get(text)) is None:
            if sum(map(len, list(_parsed))) > _MOST_PARSED_CHARACTERS:
                _parsed.clear()
            found = _parsed[text] = self.cursor.extract_statements(text)
        return found

    def _execute(self, statement: duckdb.Statement, values: dict[str, object]) -> None:
        trace.debug("%s", statement.query)
        self.cursor.execute(statement, _bound(statement, values))


def _bound(statement: duckdb.Statement, values: dict[str, object]) -> dict[str, object]:
    return {name: values[name] for name in statement.named_parameters}

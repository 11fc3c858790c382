"""The one place that executes SQL."""

import logging
from typing import Any

import duckdb

from infixdb.storage.templates import Slot, Sql, literal, quote, read, render

trace = logging.getLogger("infixdb.sql")


class Session:
    """A private cursor, in UTC, on which plain table names mean one log's tables.

    Temporary tables, macros and registered frames end with it, and the settings of the connection
    that it came from stay as they are.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.cursor = connection.cursor()
        self.cursor.execute(read("storage/session"))
        # What a step was asked to do, and what it settled on; `runs` keeps it.
        self.settings: dict[str, Any] = {}

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.cursor.close()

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
        return self.cursor.sql(last.query, params=_bound(last, values) or None)

    def row(self, sql: str | Sql, /, **values: object) -> dict[str, Any]:
        """The only row of a query."""
        relation = self.query(sql, **values)
        (row,) = relation.fetchall()
        return dict(zip(relation.columns, row, strict=True))

    def register(self, **frames: object) -> None:
        """Let SQL read Polars frames or Arrow data under these names."""
        for name, frame in frames.items():
            self.cursor.register(name, frame)

    def add_column(self, table: str, column: str, column_type: str, comment: str) -> None:
        """Give one of the log's tables a column that came from the source."""
        slots: dict[str, Slot] = {"table": table, "column": column, "type": Sql(column_type)}
        self.run(render("storage/add_column", **slots, comment=literal(comment)))

    def widen(self, table: str, source: Slot, comment: str) -> None:
        """Add the columns of `source` that one of the log's tables lacks."""
        missing = self.query(render("storage/new_columns", table=table, source=source))
        for column, column_type in missing.fetchall():
            self.add_column(table, column, column_type, comment)

    def use(self, catalog: str, schema: str) -> None:
        self.cursor.execute(f"USE {quote((catalog, schema))}")

    def _statements(self, sql: str | Sql) -> list[duckdb.Statement]:
        return self.cursor.extract_statements((render(sql) if isinstance(sql, str) else sql).text)

    def _execute(self, statement: duckdb.Statement, values: dict[str, object]) -> None:
        trace.debug("%s", statement.query)
        self.cursor.execute(statement, _bound(statement, values))


def _bound(statement: duckdb.Statement, values: dict[str, object]) -> dict[str, object]:
    return {name: values[name] for name in statement.named_parameters}

"""Where a user's SQL runs: a cursor of its own, with all functions loaded."""

import threading
from typing import Any, cast

import duckdb

from infixdb.storage.database import hide_write_ahead_file
from infixdb.storage.store import Store
from infixdb.udfs.registry import register_for


class Console:
    def __init__(self, store: Store) -> None:
        self.store, self.file = store, store.file()
        self.cursor = store.session().cursor
        register_for(self.cursor, store)

    def sql(self, query: str, params: Any = None) -> duckdb.DuckDBPyRelation:
        if self.file and any(it.type.name != "SELECT" for it in duckdb.extract_statements(query)):
            hide_write_ahead_file(self.file)
        rows = self.cursor.sql(query, params=params)
        return rows if rows is None else _Result(rows)


class _Result(duckdb.DuckDBPyRelation):
    """A relation whose lazy frames take turns, and which is otherwise the one that it wraps.

    Polars runs the scans of a plan side by side, and a cursor serves one at a time.
    """

    def __init__(self, rows: duckdb.DuckDBPyRelation) -> None:
        self._rows = rows

    def __getattr__(self, name: str) -> Any:
        return getattr(super().__getattribute__("_rows"), name)

    def pl(self, batch_size: int = 1_000_000, *, lazy: bool = False) -> Any:
        if not lazy:
            return super().pl(batch_size)
        from duckdb.polars_io import duckdb_source

        schema = super().pl(batch_size, lazy=True).collect_schema()
        named = self.project("*")
        return duckdb_source(cast(duckdb.DuckDBPyRelation, _InTurn(named)), schema)


class _InTurn:
    """A relation whose every use waits for the others, and reads its rows to the end."""

    _turn = threading.RLock()

    def __init__(self, rows: duckdb.DuckDBPyRelation) -> None:
        self.rows, self.columns, self.types = rows, rows.columns, rows.types

    def to_arrow_reader(self, *batch_size: int) -> Any:
        with self._turn:
            return self.rows.to_arrow_table(*batch_size).to_reader()

    def __getattr__(self, method: str) -> Any:
        def derived(*arguments: Any) -> "_InTurn":
            with self._turn:
                return _InTurn(getattr(self.rows, method)(*arguments))

        return derived

"""A log's tables as lazy Polars frames."""

from typing import Any, cast

import duckdb
import polars as pl
from duckdb.polars_io import duckdb_source

from infixdb.exports.catalog import find_table, rows_of
from infixdb.storage.store import Store


class _FreshRelation:
    """A table's relation, on a new cursor at each use.

    A cursor serves one scan at a time, and Polars runs the scans of a plan side by side, even
    those of one frame.
    """

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(rows_of(self._store.session(), self._name), attribute)


def lazy_table(store: Store, name: str) -> pl.LazyFrame:
    """Nothing is read until the frame is collected, and DuckDB then filters and projects."""
    relation = cast(duckdb.DuckDBPyRelation, _FreshRelation(store, find_table(store, name)))
    return duckdb_source(relation, relation.pl(lazy=True).collect_schema())

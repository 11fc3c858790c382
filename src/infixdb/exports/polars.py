"""A log's tables as lazy Polars frames."""

from dataclasses import dataclass, replace
from typing import Any, cast

import duckdb
import polars as pl
from duckdb.polars_io import duckdb_source

from infixdb.exports.catalog import find_table, rows_of
from infixdb.exports.columns import for_frames, with_durations
from infixdb.storage.store import Store


@dataclass(frozen=True)
class _FreshRelation:
    """A table's relation, on a new cursor at each use.

    A cursor serves one scan at a time, and Polars runs the scans of a plan side by side, even
    those of one frame.
    """

    store: Store
    name: str
    projection: str = "*"

    def project(self, columns: str) -> "_FreshRelation":
        """Put off until after the filter, which a projection would keep out of a view."""
        return replace(self, projection=columns)

    def filter(self, condition: duckdb.Expression) -> duckdb.DuckDBPyRelation:
        return self._rows().filter(condition).project(self.projection)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._rows().project(self.projection), attribute)

    def _rows(self) -> duckdb.DuckDBPyRelation:
        return for_frames(rows_of(self.store.session(), self.name))


def lazy_table(store: Store, name: str) -> pl.LazyFrame:
    """Nothing is read until the frame is collected, and DuckDB then filters and projects."""
    table = find_table(store, name)
    relation = cast(duckdb.DuckDBPyRelation, _FreshRelation(store, table))
    frame = duckdb_source(relation, relation.pl(lazy=True).collect_schema())
    with store.session() as session:
        return with_durations(frame, rows_of(session, table))

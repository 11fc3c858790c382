"""The tables and views in a log's schema, the user's own among them."""

import duckdb
import polars as pl

from infixdb.errors import StorageError
from infixdb.steps.layout import tables_by_step
from infixdb.storage import runs
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import quote


def described_tables(store: Store) -> pl.DataFrame:
    """Our own, in the order of their steps."""
    with store.session() as session:
        present, done = Schema(session).ours(), runs.recorded(session)
    rows = [
        (table.name, table.kind.lower(), step, step in done, table.comment)
        for step, tables in tables_by_step().items()
        for table in tables
        if table.name in present
    ]
    return pl.DataFrame(rows, ["name", "kind", "step", "is_filled", "comment"], orient="row")


def table_names(store: Store) -> list[str]:
    with store.session() as session:
        return sorted(relation.name for relation in Schema(session).relations.values())


def find_table(store: Store, name: str) -> str:
    """The name as it is stored: DuckDB ignores letter case."""
    names = table_names(store)
    for stored in names:
        if stored.lower() == name.lower():
            return stored
    raise StorageError(f"The log {store.name!r} has no table {name!r}. It has: {', '.join(names)}.")


def rows_of(session: Session, table: str) -> duckdb.DuckDBPyRelation:
    # DuckDB pushes no filter into a relation that was made from a query.
    return session.cursor.table(quote(table))

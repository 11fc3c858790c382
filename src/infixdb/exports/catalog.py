"""The tables and views in a log's schema, the user's own among them."""

import duckdb

from infixdb.errors import StorageError
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import quote


def table_names(store: Store) -> list[str]:
    with store.session() as session:
        contents = session.query("exports/contents").fetchall()
    return sorted(table for schema, table, _ in contents if schema == store.name)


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

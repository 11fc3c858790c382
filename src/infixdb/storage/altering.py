"""Changing the columns of a table, of which a source may bring thousands."""

from collections.abc import Sequence
from uuid import uuid4

from infixdb.storage.schema import Schema, StoredColumn, columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote

# A transaction keeps a copy of a table's definition for each column and comment that it adds.
_MOST_ONE_BY_ONE = 100
_TABLE = Sql(
    "SELECT temporary, comment FROM duckdb_tables() WHERE table_name = $table "
    "AND (temporary OR database_name = current_database() AND schema_name = current_schema()) "
    "ORDER BY temporary DESC LIMIT 1"
)


def rebuild(session: Session, name: str, query: Sql) -> None:
    """Put a table of a query's rows in the place of a table or view, with the same comments.

    Unlike ALTER, it can join, and can follow other changes within one transaction.
    """
    relation, columns = Schema(session).relations[name], columns_of(session, name)
    session.run(Sql(f"CREATE TABLE infixdb_rebuilt AS {query.text}"))
    session.run(Sql(f"DROP {relation.kind} {name}; ALTER TABLE infixdb_rebuilt RENAME TO {name}"))
    session.comment("TABLE", name, relation.comment)
    kept = session.cursor.table(name).columns
    for column in (it for it in columns if it.name in kept):
        session.comment("COLUMN", (name, column.name), column.comment)


def widen_like(session: Session, table: str, source: Slot, comment: str) -> None:
    """Add the columns of `source` that the table lacks."""
    present, wanted = (session.query(Sql(f"FROM {quote(it)}")) for it in (table, source))
    known, columns = (
        set(map(str.lower, present.columns)),
        zip(wanted.columns, wanted.types, strict=True),
    )
    added = [
        StoredColumn(name, str(kind), comment)
        for name, kind in columns
        if name.lower() not in known
    ]
    widen(session, table, added)


def widen(session: Session, table: str, columns: Sequence[StoredColumn]) -> None:
    if len(columns) <= _MOST_ONE_BY_ONE or session.rows(Sql(f"FROM {quote(table)} LIMIT 1")):
        for column in columns:
            session.add_column(table, *column)
        return
    is_temporary, comment = session.row(_TABLE, table=table).values()
    whole = columns_of(session, table, ("temp", "main") if is_temporary else None) + list(columns)
    body = ", ".join(f"{quote(it.name)} {it.type}" for it in whole)
    session.run(Sql(f"DROP TABLE {quote(table)}"))
    if is_temporary:
        session.run(Sql(f"CREATE TEMP TABLE {quote(table)} ({body})"))
        return
    # Outside the transaction, each statement frees the copy before it.
    aside = f"infixdb_{uuid4().hex}"
    with Session(session.cursor) as other:
        other.run(Sql(f"ATTACH ':memory:' AS {aside}"))
        try:
            other.run(Sql(f"CREATE SCHEMA IF NOT EXISTS {quote((aside, session.log))}"))
            place = (aside, session.log, table)
            other.run(Sql(f"CREATE TABLE {quote(place)} ({body})"))
            other.comment("TABLE", place, comment)
            for column in whole:
                other.comment("COLUMN", (*place, column.name), column.comment)
            session.run(Sql(f"COPY FROM DATABASE {aside} TO {quote(session.catalog)} (SCHEMA)"))
        finally:
            other.run(Sql(f"DETACH {aside}"))

"""Giving an empty table the columns of a source, which may be thousands."""

from collections.abc import Sequence
from uuid import uuid4

from infixdb.storage.schema import Column, columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote

# A transaction keeps a copy of a table's definition for each column and comment that it adds.
_MOST_ONE_BY_ONE = 100
_TABLE = Sql(
    "SELECT temporary, comment FROM duckdb_tables() WHERE table_name = $table "
    "AND (temporary OR database_name = current_database() AND schema_name = current_schema()) "
    "ORDER BY temporary DESC LIMIT 1"
)


def widen_like(session: Session, table: str, source: Slot, comment: str) -> None:
    """Add the columns of `source` that the table lacks."""
    present, wanted = (session.query(Sql(f"FROM {quote(it)}")) for it in (table, source))
    known, columns = set(present.columns), zip(wanted.columns, wanted.types, strict=True)
    added = [Column(name, str(kind), comment) for name, kind in columns if name not in known]
    widen(session, table, added)


def widen(session: Session, table: str, columns: Sequence[Column]) -> None:
    if len(columns) <= _MOST_ONE_BY_ONE:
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

"""The columns that a user has added to a log's tables, which loading again must not lose."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from infixdb.storage.schema import Schema, StoredColumn, added_columns, is_of_a_load, refuse_losing
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote

logger = logging.getLogger(__name__)


@contextmanager
def keeping_own_columns(schema: Schema) -> Iterator[None]:
    """Those of `cases` stay, by case_id. No other table has rows that can be told again."""
    session, ours = schema.session, schema.ours()
    own = {
        table.name: [it for it in added_columns(session, table) if not is_of_a_load(it)]
        for table in tables_in("load") + tables_in("variants")
        if table.name in ours and (ours[table.name].column_count or 0) > len(table.columns)
    }
    kept = own.pop("cases", [])
    for name, columns in own.items():
        refuse_losing(name, columns)
    if kept:
        names = quote([column.name for column in kept])
        session.run(Sql(f"CREATE TEMP TABLE own_values AS SELECT case_id, {names} FROM cases"))
    yield
    for column in kept:
        _restore(session, column)


def _restore(session: Session, column: StoredColumn) -> None:
    is_in_source = column.name.lower() in map(str.lower, session.cursor.table("cases").columns)
    # With a comment, it is a column of the source that the user has described.
    if is_in_source and column.comment:
        return
    if is_in_source:
        refuse_losing("cases", [column])
    session.add_column("cases", *column)
    name = quote(column.name)
    matching = "FROM own_values AS own WHERE own.case_id = cases.case_id"
    session.run(Sql(f"UPDATE cases SET {name} = own.{name} {matching}"))
    logger.warning("Kept your column %s of cases, for the cases with the same ids.", column.name)

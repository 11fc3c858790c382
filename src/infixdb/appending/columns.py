"""Making room in a table for the columns and values of new rows."""

from infixdb.storage.schema import columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

# Each of these holds all the values of those before it.
_WIDENING = [
    ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE"),
    ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"),
]


def make_room(session: Session, table: str, rows: str, whole: str, comment: str) -> dict[str, str]:
    """Add and widen columns of `table` for the temporary table `rows`.

    `whole` has all the rows so far. Returns the earlier type of each column that became text.
    """
    present = {column.name.lower(): column for column in columns_of(session, table)}
    new, retyped = session.cursor.table(rows), {}
    for name, kind in zip(new.columns, map(str, new.types), strict=True):
        if (column := present.get(name.lower())) is None:
            session.add_column(table, name, kind, comment.format(name))
        elif kind != column.type and _has_values(session, rows, name):
            if _has_values(session, whole, column.name):
                kind = _common_type(column.type, kind)
                if kind == "VARCHAR" != column.type:
                    retyped[column.name] = column.type
            if kind != column.type:
                session.run(Sql(f"ALTER TABLE {table} ALTER {quote(column.name)} TYPE {kind}"))
    return retyped


def _has_values(session: Session, table: str, column: str) -> bool:
    return bool(session.column(Sql(f"SELECT 1 FROM {table} WHERE {quote(column)} NOTNULL LIMIT 1")))


def _common_type(one: str, other: str) -> str:
    for types in _WIDENING:
        if one in types and other in types:
            wider = max(one, other, key=types.index)
            return "DOUBLE" if wider == "FLOAT" else wider
    is_number = all(it in _WIDENING[0] or it.startswith("DECIMAL(") for it in (one, other))
    return "DOUBLE" if is_number else "VARCHAR"

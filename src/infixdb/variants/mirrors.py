"""The columns of `cases` that repeat a table of ours, where their names are free."""

from collections.abc import Iterable

from infixdb.storage.schema import IS_OPEN, MIRRORS, OUTCOME, StoredColumn, columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import Table, tables_in
from infixdb.storage.templates import Sql, render

# The table that lists the cases with a value, that value, and the value of all other cases.
_VALUES = {
    IS_OPEN: ("open_case_ids", "true", "false"),
    OUTCOME: ("case_outcomes", "outcome", "NULL"),
}


def mirror(session: Session, column: StoredColumn) -> None:
    present, (table, value, default) = _named_like(session, column), _VALUES[column]
    if present not in (None, column):
        return
    if not present:
        session.add_column("cases", column.name, f"{column.type} DEFAULT {default}", column.comment)
    slots = {"value": Sql(value), "default": Sql(default)}
    session.run(render("variants/mirror", column=column.name, known=table, **slots))


def empty_mirrors(session: Session, emptied: Iterable[Table]) -> None:
    names = [table.name for table in emptied]
    for column, (table, *_) in _VALUES.items():
        if table in names and _named_like(session, column):
            mirror(session, column)


def _named_like(session: Session, ours: StoredColumn) -> StoredColumn | None:
    return next((it for it in columns_of(session, "cases") if it.name.lower() == ours.name), None)


def attributes_of(session: Session, place: tuple[str, str]) -> list[StoredColumn]:
    """The columns that the source or the user has given the `cases` of a log."""
    (cases,) = (table for table in tables_in("variants") if table.name == "cases")
    found = columns_of(session, "cases", place)
    return [it for it in found if it not in MIRRORS and it.name not in cases.columns]

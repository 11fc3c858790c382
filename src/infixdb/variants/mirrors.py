"""The columns of `cases` that repeat a table of ours, where their names are free."""

from infixdb.storage.parquet_views import parquet_views, redefine
from infixdb.storage.schema import IS_OPEN, MIRRORS, OUTCOME, Column, columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, render

# The cases that have a value, and what the others have.
_VALUES = {
    IS_OPEN: ("SELECT case_id, true AS value FROM open_case_ids", "false"),
    OUTCOME: ("SELECT case_id, outcome AS value FROM case_outcomes", "NULL"),
}


def mirror(session: Session, column: Column) -> None:
    present, name, (known, default) = _named_like(session, column), column.name, _VALUES[column]
    if present not in (None, column):
        return
    if "cases" in parquet_views(session):
        if not present:
            query = (
                f"SELECT cases.*, coalesce(known.value, {default}) AS {name} FROM cases "
                f"LEFT JOIN ({known}) AS known ON known.case_id = cases.case_id COLLATE C"
            )
            redefine(session, "cases", Sql(query))
            session.comment("COLUMN", ("cases", name), column.comment)
        return
    if not present:
        stated = " DEFAULT false" if column == IS_OPEN else ""
        session.add_column("cases", name, column.type + stated, column.comment)
    session.run(render("variants/mirror", column=name, known=Sql(known), default=Sql(default)))


def mirror_changed_cases(session: Session) -> None:
    """Outcomes are then unknown, until `contrast` has run again."""
    mirror(session, IS_OPEN)
    if _named_like(session, OUTCOME) == OUTCOME and "cases" not in parquet_views(session):
        session.run(Sql("UPDATE cases SET outcome = NULL"))


def adopt_mirrors(session: Session, parent: str) -> None:
    """Those of a parent log came along with the attributes."""
    for column in columns_of(session, "cases", (session.catalog, parent)):
        if column in MIRRORS and _named_like(session, column):
            session.comment("COLUMN", ("cases", column.name), column.comment)


def _named_like(session: Session, ours: Column) -> Column | None:
    return next((it for it in columns_of(session, "cases") if it.name.lower() == ours.name), None)

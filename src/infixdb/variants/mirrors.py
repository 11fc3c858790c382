"""The columns of `cases` that repeat a table of ours, where their names are free."""

from infixdb.storage.parquet_views import parquet_views, redefine
from infixdb.storage.schema import IS_OPEN, MIRRORS, OUTCOME, Column, columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_VALUES = {
    IS_OPEN: "(case_id COLLATE C IN (SELECT case_id FROM open_case_ids))",
    OUTCOME: "(SELECT min(ended.outcome) FROM case_outcomes AS ended "
    "WHERE ended.case_id = cases.case_id COLLATE C)",
}


def mirror(session: Session, column: Column) -> None:
    present, value = _named_like(session, column), _VALUES[column]
    if present not in (None, column):
        return
    if "cases" in parquet_views(session):
        if not present:
            redefine(session, "cases", Sql(f"SELECT *, {value} AS {column.name} FROM cases"))
            session.comment("COLUMN", ("cases", column.name), column.comment)
        return
    if not present:
        default = " DEFAULT false" if column == IS_OPEN else ""
        session.add_column("cases", column.name, column.type + default, column.comment)
    changed = f"{column.name} IS DISTINCT FROM {value}"
    session.run(Sql(f"UPDATE cases SET {column.name} = {value} WHERE {changed}"))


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

"""Bringing the attributes of `cases` up to date."""

from infixdb.appending.columns import make_room
from infixdb.readers.names import free_names
from infixdb.storage.schema import MIRRORS, columns_of, is_of_a_load, refuse_losing
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote
from infixdb.variants.derive import CASE_ATTRIBUTE

(_FIXED,) = (table.columns for table in tables_in("variants") if table.name == "cases")


def prepare_cases(session: Session, before: list[str], now: list[str]) -> None:
    """Give `cases` its columns, when the attributes of events that describe a case are `now`."""
    new = set(map(str.lower, session.cursor.table("new_cases").columns))
    taken = new.union(map(str.lower, now))
    for column in (it for it in columns_of(session, "cases") if it in MIRRORS and it.name in taken):
        session.run(Sql(f"ALTER TABLE cases DROP COLUMN {column.name}"))
    added = {it.name: it for it in columns_of(session, "cases") if it.name not in _FIXED}
    refuse_losing(
        "cases", [it for it in added.values() if it.name.lower() in new and not it.comment]
    )
    for name in free_names([it for it in before if it not in now], _FIXED):
        if name in added and name.lower() not in new and is_of_a_load(added[name]):
            session.run(Sql(f"ALTER TABLE cases DROP COLUMN {quote(name)}"))
    make_room(session, "cases", "new_cases", "cases", CASE_ATTRIBUTE)


def adopt_attribute(session: Session, name: str) -> None:
    """Fill a column of `cases` from the stored events, which only now show that it is one."""
    (column,) = free_names([name], _FIXED)
    if column not in session.cursor.table("cases").columns:
        (kind,) = (it.type for it in columns_of(session, "events") if it.name == name)
        session.add_column("cases", column, kind, CASE_ATTRIBUTE)
    latest = f"SELECT case_id, arg_max({quote(name)}, event_id) AS value FROM events GROUP BY 1"
    session.run(
        Sql(
            f"UPDATE cases SET {quote(column)} = latest.value FROM ({latest}) AS latest "
            "WHERE latest.case_id = cases.case_id"
        )
    )


def merge_cases(session: Session) -> int:
    """Add the new cases, and give the others their latest values. Returns how many changed."""
    _, *names = map(quote, session.cursor.table("new_cases").columns)
    types = {quote(it.name).lower(): it.type for it in columns_of(session, "cases")}
    values = {name: f"coalesce(new.{name}::{types[name.lower()]}, cases.{name})" for name in names}
    changed = 0
    if values:
        differs = " OR ".join(f"cases.{name} IS DISTINCT FROM {it}" for name, it in values.items())
        changes = ", ".join(f"{name} = {it}" for name, it in values.items())
        rows = f"FROM new_cases AS new WHERE new.case_id = cases.case_id AND ({differs})"
        changed = session.column(Sql(f"UPDATE cases SET {changes} {rows}"))[0]
    added = "FROM new_cases ANTI JOIN cases USING (case_id) ORDER BY new_cases.rowid"
    return changed + int(session.column(Sql(f"INSERT INTO cases BY NAME {added}"))[0])

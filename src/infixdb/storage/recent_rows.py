"""Changing a log whose largest tables are views of Parquet files, which stay as they are.

Each case that is touched moves, whole, into tables of the database, and the views take it from
there. So a change is still one transaction, and other copies of the database are not affected.
"""

from infixdb.storage.parquet_views import redefine
from infixdb.storage.schema import Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import MARK
from infixdb.storage.templates import Sql

RECENT = {"events": "infixdb_recent_events", "activity_instances": "infixdb_recent_instances"}


def take_in(session: Session, cases: str) -> None:
    """Move these cases into the `RECENT` tables."""
    is_first = RECENT["events"] not in Schema(session).ours()
    for view, table in RECENT.items():
        if is_first:
            session.run(Sql(f"CREATE TABLE {table} AS FROM {view} LIMIT 0"))
            session.comment("TABLE", table, f"{MARK}The {view} of the cases that append touched.")
            for name, _, comment in columns_of(session, view):
                session.comment("COLUMN", (table, name), comment)
            others = f"FROM {view} ANTI JOIN {RECENT['events']} USING (case_id)"
            redefine(session, view, Sql(f"{others} UNION ALL BY NAME FROM {table}"))
    # The events go last, since they say which cases have moved.
    for view, table in reversed(RECENT.items()):
        rows = f"FROM {view} SEMI JOIN {cases} USING (case_id)"
        moved = f"ANTI JOIN {RECENT['events']} USING (case_id)"
        session.run(Sql(f"INSERT INTO {table} BY NAME {rows} {moved}"))


def show_new_columns(session: Session) -> None:
    """A view keeps the columns and types that it was made with."""
    recent = columns_of(session, RECENT["events"])
    if recent != columns_of(session, "events"):
        redefine(session, "events", Sql("FROM events"))
        for name, _, comment in recent:
            session.comment("COLUMN", ("events", name), comment)

"""A place to try steps on a log whose stored results have to stay as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING
from uuid import uuid4

from infixdb.steps.layout import show_resources
from infixdb.storage import runs
from infixdb.storage.schema import MIRRORS, Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.tables import MARK, tables_in
from infixdb.storage.templates import Sql, quote, render

if TYPE_CHECKING:
    import polars as pl

# A copy of some events spares each query two joins, but several choices are in memory at once.
MOST_COPIED_VALUES = 5_000_000
_BORROWED_STEPS = ("load", "variants", "calendar")
_NARROWED = (
    *("cases", "open_case_ids", "events", "infixdb_instances"),
    *("variants", "variant_nodes", "orders", "order_instances"),
)


@contextmanager
def trial_log(store: Store) -> Iterator[Store]:
    """A log in memory with results of its own, on the cases, variants and calendar of `store`."""
    trial = replace(store, catalog=f"infixdb_trial_{uuid4().hex}", name="main", original=None)
    with store.session() as session:
        present, records = Schema(session).ours(), runs.recorded(session)
        session.run(Sql(f"ATTACH ':memory:' AS {trial.catalog} (READ_WRITE)"))
    try:
        with trial.session() as session:
            for table in (table for step in _BORROWED_STEPS for table in tables_in(step)):
                if table.name == "runs":
                    session.run(table.definition())
                elif table.name in present:
                    source = quote((store.catalog, store.name, table.name))
                    session.run(Sql(f"CREATE VIEW {table.name} AS FROM {source}"))
                    session.comment("VIEW", table.name, MARK)
            _mark_mirrors(session, store)
            for step in (it for it in _BORROWED_STEPS if it in records):
                runs.record(session, step, records[step].settings)
        yield trial
    finally:
        # The log itself may be gone by now.
        with Session(store.connection) as session:
            session.run(Sql(f"DETACH {trial.catalog}"))


def narrow(trial: Store, whole: Store, cases: "pl.DataFrame") -> None:
    """Leave a new trial log of `whole` with only some cases, by `case_id`."""
    with trial.session() as session:
        present = Schema(session).ours()
        session.register(chosen_cases=cases)
        sources = {name: (whole.catalog, whole.name, name) for name in _NARROWED}
        events = session.cursor.table("events")
        is_small = len(events) * len(events.columns) <= MOST_COPIED_VALUES
        session.run(render("sublogs/narrow", kind=Sql("TABLE" if is_small else "VIEW"), **sources))
        for name in _NARROWED:
            session.comment("VIEW", name, MARK)
        _mark_mirrors(session, whole)
        for table in tables_in("variants"):
            if table.kind == "VIEW" and table.name in present:
                session.run(table.definition())
        show_resources(session)


def _mark_mirrors(session: Session, source: Store) -> None:
    """A view lacks the comments that tell our columns of `cases` from attributes."""
    for column in set(MIRRORS) & set(columns_of(session, "cases", (source.catalog, source.name))):
        session.comment("COLUMN", ("cases", column.name), column.comment)

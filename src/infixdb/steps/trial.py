"""A place to try steps on a log whose stored results have to stay as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from uuid import uuid4

from infixdb.storage import runs
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.tables import MARK, tables_in
from infixdb.storage.templates import Sql, quote

_BORROWED_STEPS = ("load", "variants", "calendar")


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
            for step in (it for it in _BORROWED_STEPS if it in records):
                runs.record(session, step, records[step].settings)
        yield trial
    finally:
        # The log itself may be gone by now.
        with Session(store.connection) as session:
            session.run(Sql(f"DETACH {trial.catalog}"))

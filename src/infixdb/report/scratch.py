"""A place to run steps on a log whose stored results have to stay as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from uuid import uuid4

from infixdb.storage import tables
from infixdb.storage.store import Store
from infixdb.storage.templates import literal, render

_BORROWED_STEPS = ["load", "variants"]


@contextmanager
def scratch_log(store: Store) -> Iterator[Store]:
    """A log in memory that reads the cases and variants of `store`, and has its own results."""
    scratch = replace(
        store, catalog=f"infixdb_scratch_{uuid4().hex}", name="main", is_borrowed=False
    )
    with store.session() as session:
        session.run(render("report/attach_scratch", catalog=scratch.catalog))
    try:
        with scratch.session() as session:
            for name, table in tables.declared().items():
                source = (store.catalog, store.name, name)
                if name == "runs":
                    session.run(table.definition)
                    session.run(render("report/copy_runs", runs=source), steps=_BORROWED_STEPS)
                elif table.step in _BORROWED_STEPS:
                    mark = literal(tables.MARK)
                    session.run(render("report/borrow", name=name, source=source, mark=mark))
                else:
                    session.run(table.definition)
        yield scratch
    finally:
        with store.session() as session:
            session.run(render("report/detach_scratch", catalog=scratch.catalog))

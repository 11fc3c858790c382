"""All the tables of a log, and bringing those of an old file up to date."""

from infixdb.steps.functions import store_macros
from infixdb.steps.registry import registered
from infixdb.storage import runs
from infixdb.storage.migrations import migrate
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import Table, tables_in
from infixdb.variants.open_cases import find_open_cases


def tables_by_step() -> dict[str, tuple[Table, ...]]:
    own = {step: tables_in(step) for step in ("load", "variants")}
    return own | {step.fills: step.tables for step in registered().values()}


def declared() -> dict[str, Table]:
    return {table.name: table for tables in tables_by_step().values() for table in tables}


def kept_tables() -> dict[str, str]:
    """Those that hold the user's work, and so outlast a reload, each with its name in `runs`."""
    return {
        it.name: step.fills for step in registered().values() if step.keeps for it in step.tables
    }


def create_tables(schema: Schema) -> None:
    """Those that are missing, but none of a step for which the user has taken a name."""
    for tables in tables_by_step().values():
        if not schema.taken(tables):
            schema.create(tables)


def bring_up_to_date(session: Session) -> None:
    """The first thing that a write does."""
    if migrate(session):
        schema = Schema(session)
        schema.require_free(tables_in("variants"))
        # A step that cannot get its new tables keeps its old views, so its results stay readable.
        for tables in tables_by_step().values():
            if not schema.taken(tables):
                schema.drop(table.name for table in tables if table.kind == "VIEW")
        create_tables(schema)
        runs.record(session, "load", find_open_cases(session, runs.require(session, "load")))
        store_macros(session)

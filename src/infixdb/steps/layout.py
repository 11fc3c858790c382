"""All the tables of a log, and bringing those of an old file up to date."""

import logging
from dataclasses import replace
from typing import Any

from infixdb.readers.decisions import Decisions
from infixdb.readers.names import resource_columns
from infixdb.steps import checks
from infixdb.steps.functions import store_macros
from infixdb.steps.registry import registered
from infixdb.storage import runs
from infixdb.storage.migrations import earlier_logs, migrate
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.stand_in import stand_in
from infixdb.storage.store import Store
from infixdb.storage.tables import Table, tables_in
from infixdb.storage.templates import Sql
from infixdb.variants.open_cases import find_open_cases

logger = logging.getLogger(__name__)


def tables_by_step() -> dict[str, tuple[Table, ...]]:
    own = {step: tables_in(step) for step in ("load", "variants")}
    found = own | {step.fills: step.tables for step in registered().values()}
    found[checks.LAST] += tables_in("checks")
    return found


def declared() -> dict[str, Table]:
    return {table.name: table for tables in tables_by_step().values() for table in tables}


def create_tables(schema: Schema) -> None:
    """Those that are missing, but none of a step for which the user has taken a name."""
    for tables in tables_by_step().values():
        if not schema.taken(tables):
            schema.create(tables)


def show_resources(session: Session) -> None:
    """Let `activity_instances` read the column that the load has found."""
    loaded = runs.require(session, "load")
    for name in loaded["columns"].get("resource", ()):
        column = Decisions.of(loaded).column_of(name)
        session.run(declared()["activity_instances"].definition(column))


def up_to_date(store: Store) -> Store:
    """The store with all logs of its database in today's layout."""
    with store.cursor() as session:
        if not earlier_logs(session):
            return store
    if store.is_read_only():
        return stand_in(store, migrate_logs)
    migrate_logs(store)
    return store


def migrate_logs(store: Store) -> None:
    with store.cursor() as session:
        logs = earlier_logs(session)
    for log in logs:
        logger.info("Bringing the log %s up to date", log)
        with replace(store, name=log).transaction() as session:
            migrate(session)
            schema = Schema(session)
            schema.require_free(tables_in("variants"))
            # A step that cannot get its new tables keeps its old views, so that it can be read.
            for tables in tables_by_step().values():
                if not schema.taken(tables):
                    schema.drop(table.name for table in tables if table.kind == "VIEW")
            create_tables(schema)
            runs.amend(session, "load", _completed(session, runs.require(session, "load")))
            show_resources(session)
            _name_the_check(session)
            store_macros(session)


def _completed(session: Session, loaded: dict[str, Any]) -> dict[str, Any]:
    """What a load finds, and the release that made this log did not look for."""
    if people := resource_columns(loaded["attributes"]):
        loaded["columns"]["resource"] = people[:1]
    return loaded if "now" in loaded else find_open_cases(session, loaded)


def _name_the_check(session: Session) -> None:
    for name, it in checks.stored(session).items():
        runs.amend(session, it.step, {**(it.options or {}), "name": name}, "options")
        if not Schema(session).taken(tables_by_step()[checks.LAST]):
            unfit = session.column(Sql("SELECT count(*) FROM conformance WHERE NOT fits"))
            runs.amend(session, it.step, it.settings | {"name": name, "unfit_count": unfit[0]})
            checks.keep_violations(session, name)

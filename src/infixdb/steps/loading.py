"""Loading a log, in the place of any earlier one, and ordering its cases again."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from infixdb.errors import InfixError, StorageError
from infixdb.options import Options
from infixdb.readers.events import read_events
from infixdb.readers.options import ReadOptions
from infixdb.readers.sources import file_stamps, source_identity
from infixdb.steps.current import change_log, release
from infixdb.steps.layout import create_tables
from infixdb.steps.load_options import DeriveOptions, LoadOptions
from infixdb.steps.own_columns import keeping_own_columns
from infixdb.storage import runs
from infixdb.storage.parquet_views import files_of, parquet_views, remove_files
from infixdb.storage.recent_rows import RECENT
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, render
from infixdb.variants.derive import Ordering, derive_variants
from infixdb.variants.open_cases import find_open_cases, inherit_open_cases

logger = logging.getLogger(__name__)


def load(
    store: Store,
    source: object,
    options: LoadOptions,
    wanted: Mapping[str, Options] | None = None,
) -> dict[str, InfixError]:
    """Returns why any of the `wanted` steps could not run."""
    reading, ordering = ReadOptions.taken_from(vars(options)), ordering_of(options)
    given = checked_origin(store, source, options)
    if store.exists():
        _say_if_times_become_exact(store, ordering)

    def fill(session: Session) -> dict[str, Any]:
        loaded = given | read_events(session, source, reading)
        derive_variants(session, ordering, loaded)
        return loaded

    return replace_log(store, fill, ordering, wanted)


def ordering_of(options: LoadOptions) -> Ordering:
    back_to_back = options.back_to_back or Ordering.back_to_back
    return Ordering(back_to_back, options.granularity, options.order_by)


def checked_origin(store: Store, source: object, options: LoadOptions) -> dict[str, Any]:
    """The source and how it is read, unless that would replace a log from another."""
    reading = ReadOptions.taken_from(vars(options))
    given = {"source": source_identity(source), **vars(reading), **options.ending()}
    given["stamps"] = list(file_stamps(source, reading).values())
    if store.exists():
        stored = store.opened().require("load")
        is_same = all(given[key] == stored[key] for key in ("source", "table", "sheet"))
        if not options.replace and not (given["source"] and is_same):
            raise StorageError(
                f"The log {store.name!r} was loaded from {stored['source'] or 'another source'}. "
                "Use --replace to load over it, or --log to give the new log another name."
            )
    return given


def replace_log(
    store: Store,
    fill: Callable[[Session], dict[str, Any]],
    ordering: Ordering,
    wanted: Mapping[str, Options] | None = None,
) -> dict[str, InfixError]:
    """`fill` gets empty tables, fills those of load and variants, and returns the settings."""
    files, is_replaced = _files_of(store), store.exists()

    def change(session: Session) -> bool:
        schema, tables = Schema(session), tables_in("load") + tables_in("variants")
        schema.require_free(tables)
        with keeping_own_columns(schema):
            schema.drop([*(it.name for it in tables if it.name != "runs"), *RECENT.values()])
            create_tables(schema)
            loaded = fill(session)
        runs.record(session, "load", _with_open_cases(session, loaded))
        runs.record(session, "variants", vars(ordering))
        return True

    failures = change_log(store, change, wanted)
    remove_files(files, store.file())
    if is_replaced:
        try:
            store.clear_free_blocks()
        except InfixError as error:
            raise StorageError(
                f"The log is stored, but the file's bytes still hold the one before. {error} "
                "Then load it again."
            ) from error
    return failures


def _with_open_cases(session: Session, loaded: dict[str, Any]) -> dict[str, Any]:
    if "parent" not in loaded:
        return find_open_cases(session, loaded)
    with session.using(loaded["parent"]):
        now = runs.require(session, "load")["now"]
    inherit_open_cases(session, loaded["parent"], have_ended=bool(loaded.get("end_at")))
    return loaded | {"now": now}


def derive(store: Store, options: DeriveOptions) -> None:
    """Order the stored events afresh. A granularity takes the place of the load's `order_by`."""
    loaded, before = store.require("load"), Ordering(**store.require("variants"))
    order_by = None if options.granularity else loaded["order_by"]
    ordering = Ordering(options.back_to_back or before.back_to_back, options.granularity, order_by)
    _say_if_times_become_exact(store, ordering)

    def change(session: Session) -> bool:
        if parquet_views(session):
            raise StorageError(
                "This log was loaded on a cluster, so its cases are ordered there. Run "
                "`infixdb distribute` again with the new settings."
            )
        session.run(render("variants/stored_cases", cases="cases", chosen="cases"))
        session.run(Sql("TRUNCATE cases"))
        schema, kept = Schema(session), ("cases", "open_case_ids")
        schema.empty(table for table in tables_in("variants") if table.name not in kept)
        create_tables(schema)
        derive_variants(session, ordering, loaded)
        # Which cases are open follows from their times, and not from their order.
        if options.end_activity or options.open_cases:
            settings = find_open_cases(session, runs.require(session, "load") | options.ending())
            runs.record(session, "load", settings)
        runs.record(session, "variants", vars(ordering))
        return True

    change_log(store, change)


def _say_if_times_become_exact(store: Store, ordering: Ordering) -> None:
    if (unit := store.require("variants")["granularity"]) and not ordering.granularity:
        logger.warning("No granularity was given, so times count exactly, not by the %s.", unit)


def drop(store: Store) -> None:
    files = _files_of(store)
    release(store)
    store.drop()
    remove_files(files, store.file())


def _files_of(store: Store) -> dict[str, Any] | None:
    if not store.exists():
        return None
    with store.session() as session:
        return files_of(session)

"""Making a log, adding to it, ordering it again, and dropping it."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from infixdb.errors import InfixError, OptionError, StorageError
from infixdb.options import Options
from infixdb.readers.decisions import Decisions
from infixdb.readers.intake import take_in, unread_files
from infixdb.readers.options import ReadOptions
from infixdb.readers.sources import file_stamps, source_identity
from infixdb.steps.current import change_log, release
from infixdb.steps.layout import create_tables, show_resources
from infixdb.steps.load_options import DeriveOptions, LoadOptions
from infixdb.steps.own_columns import keeping_own_columns
from infixdb.storage import runs
from infixdb.storage.parquet_views import embed_views, remove_files
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql
from infixdb.variants.derive import Ordering, derive_variants, unorder_all
from infixdb.variants.open_cases import find_open_cases, inherit_open_cases

logger = logging.getLogger(__name__)

# Given to `append`, these hold from then on. Other options are for that call.
_LASTING = ("key", "lifecycle", "resource")


def load(
    store: Store, source: object, options: LoadOptions, wanted: Mapping[str, Options] | None = None
) -> dict[str, InfixError]:
    """Returns why any of the `wanted` steps could not run."""
    reading, ordering = ReadOptions.taken_from(vars(options)), ordering_of(options)
    origin = checked_origin(store, source, options)
    if store.exists():
        _say_if_times_become_exact(store, ordering)

    def fill(session: Session) -> dict[str, Any]:
        take_in(session, source, reading, decisions := Decisions())
        derive_variants(session, ordering, loaded := origin | decisions.settings())
        return loaded

    return replace_log(store, fill, ordering, wanted)


def append(store: Store, source: object, given: ReadOptions) -> bool:
    """Returns whether the log has changed. Even if not, its stale steps are tried again."""
    defaults = vars(ReadOptions())
    chosen = {name: it for name, it in vars(given).items() if it != defaults[name]}
    if "parent" in store.require("load"):
        raise OptionError(
            f"{store.name!r} is a sub-log. Append to the log that it came from, and run `filter` "
            "again with --replace."
        )
    if given.order_by is not None:
        raise OptionError("order_by holds for a whole log. To change it, load the log again.")
    if given.object_type not in (None, store.require("load").get("object_type")):
        raise OptionError("object_type holds for a whole log. To change it, load the log again.")
    has_changed = False

    def change(session: Session) -> bool:
        nonlocal has_changed
        loaded, ordered = runs.require(session, "load"), runs.require(session, "variants")
        zone = {"time_zone": loaded["time_zone"] if loaded["is_zone_given"] else None}
        options = ReadOptions.taken_from(loaded | zone | chosen)
        if (files := unread_files(session, source, options, is_corrected=bool(chosen))) == []:
            return False
        embed_views(session)
        decisions, is_outdated = Decisions.of(loaded), bool(ordered.get("is_outdated"))
        has_changed = take_in(session, files or source, options, decisions, orders_all=is_outdated)
        loaded |= decisions.settings() | {"appended": _appended(loaded, source)}
        for name in chosen.keys() & _LASTING:
            # The key of milestones is their activity, whichever column was named.
            is_taken = name == "key" and options.milestones
            if is_taken or list(options.names_for(name)) == decisions.columns.get(name):
                loaded[name] = chosen[name]
        if has_changed:
            session.run("variants/unorder")
            _order(session, Ordering.of(ordered), loaded)
            loaded = find_open_cases(session, loaded)
        runs.record(session, "load", loaded)
        show_resources(session)
        return has_changed

    change_log(store, change)
    return has_changed


def derive(store: Store, options: DeriveOptions) -> None:
    """Order the stored events afresh. A granularity takes the place of the load's `order_by`."""
    loaded, before = store.require("load"), Ordering.of(store.require("variants"))
    ordering = replace(
        before,
        back_to_back=options.back_to_back or before.back_to_back,
        granularity=options.granularity,
        order_by=None if options.granularity else loaded["order_by"],
    )
    _say_if_times_become_exact(store, ordering)

    def change(session: Session) -> bool:
        embed_views(session)
        session.run(Sql("CREATE TEMP TABLE source_cases AS SELECT case_id FROM cases"))
        unorder_all(session)
        create_tables(Schema(session))
        _order(session, ordering, loaded)
        # Which cases are open follows from their times, and not from their order.
        if options.end_activity or options.open_cases:
            runs.record(session, "load", find_open_cases(session, loaded | options.ending()))
        return True

    change_log(store, change)


def drop(store: Store) -> None:
    loaded = store.settings("load")
    release(store)
    store.drop()
    remove_files(loaded, store.file())


def ordering_of(options: LoadOptions) -> Ordering:
    back_to_back = options.back_to_back or Ordering.back_to_back
    return Ordering(back_to_back, options.granularity, options.order_by)


def checked_origin(store: Store, source: object, options: LoadOptions) -> dict[str, Any]:
    """The source and how it is read, unless that would lose what another source has brought."""
    reading = ReadOptions.taken_from(vars(options))
    given = {"source": source_identity(source), **vars(reading), **options.ending()}
    if options.replace or not store.exists():
        return given
    with store.session() as session:
        stored = runs.require(session, "load")
        stamps = set(session.column(Sql("SELECT stamp FROM infixdb_sources")))
    if stored.get("appended") and stamps and stamps <= {*file_stamps(source, reading).values()}:
        return given
    parts = ("source", "table", "sheet", "object_type")
    if not given["source"] or any(given[it] != stored.get(it) for it in parts):
        cause = f"was loaded from {stored['source'] or 'another source'}"
    elif stored.get("appended"):
        cause = "has appended events, which this would lose. To add to it, use `append`"
    else:
        return given
    raise StorageError(
        f"The log {store.name!r} {cause}. Use --replace to load over it, or --log to give the new "
        "log another name."
    )


def replace_log(
    store: Store,
    fill: Callable[[Session], dict[str, Any]],
    ordering: Ordering,
    wanted: Mapping[str, Options] | None = None,
) -> dict[str, InfixError]:
    """`fill` gets empty tables, fills those of load and variants, and returns the settings."""
    earlier = store.settings("load") if store.exists() else None

    def change(session: Session) -> bool:
        schema, tables = Schema(session), tables_in("load") + tables_in("variants")
        schema.require_free(tables)
        with keeping_own_columns(schema):
            schema.drop(it.name for it in tables if it.name != "runs")
            create_tables(schema)
            loaded = fill(session)
        runs.record(session, "load", _with_open_cases(session, loaded))
        runs.record(session, "variants", vars(ordering))
        show_resources(session)
        return True

    failures = change_log(store, change, wanted)
    if earlier:
        remove_files(earlier, store.file())
        try:
            store.clear_free_blocks()
        except InfixError as error:
            raise StorageError(
                f"The log is stored, but the file's bytes still hold the one before. {error} "
                "Then load it again."
            ) from error
    return failures


def _order(session: Session, ordering: Ordering, loaded: dict[str, Any]) -> None:
    if runs.require(session, "variants").get("is_outdated"):
        logger.warning(
            "All cases are ordered again: an instant that touches an interval is now before or "
            "after it, and does not overlap it."
        )
    derive_variants(session, ordering, loaded)
    runs.record(session, "variants", vars(ordering))


def _appended(loaded: dict[str, Any], source: object) -> list[str]:
    """The paths and globs that were appended, each once."""
    return list(
        dict.fromkeys([*(loaded.get("appended") or ()), source_identity(source) or "<frames>"])
    )


def _with_open_cases(session: Session, loaded: dict[str, Any]) -> dict[str, Any]:
    if "parent" not in loaded:
        return find_open_cases(session, loaded)
    inherit_open_cases(session, loaded["parent"], have_ended=bool(loaded.get("end_at")))
    return loaded


def _say_if_times_become_exact(store: Store, ordering: Ordering) -> None:
    if (unit := store.require("variants")["granularity"]) and not ordering.granularity:
        logger.warning("No granularity was given, so times count exactly, not by the %s.", unit)

"""Appending events to a log."""

import logging
from typing import Any

from infixdb.appending.cases import adopt_attribute, merge_cases, prepare_cases
from infixdb.appending.events import has_only_dates, mark_bare_dates, merge_events, prepare_events
from infixdb.appending.orders import order_changed_cases
from infixdb.appending.reading import Addition
from infixdb.errors import OptionError
from infixdb.readers.options import ReadOptions
from infixdb.readers.sources import file_stamps, paths_of, source_identity
from infixdb.steps.current import change_log
from infixdb.storage import runs
from infixdb.storage.parquet_views import parquet_views
from infixdb.storage.recent_rows import RECENT, show_new_columns, take_in
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql
from infixdb.variants.derive import Ordering
from infixdb.variants.open_cases import find_open_cases

logger = logging.getLogger(__name__)


class _UnchangedError(Exception):
    """Rolls back a transaction that has nothing to store."""


def append(store: Store, source: object, given: ReadOptions) -> bool:
    """Returns whether the log has changed."""
    loaded = store.require("load")
    if "parent" in loaded:
        raise OptionError(
            f"{store.name!r} is a sub-log. Append to the log that it came from, and run `filter` "
            "again with --replace."
        )
    if given.order_by is not None:
        raise OptionError("order_by holds for a whole log. To change it, load the log again.")
    defaults = vars(ReadOptions())
    chosen = {name: it for name, it in vars(given).items() if it != defaults[name]}
    options = ReadOptions.taken_from(loaded | chosen)

    # Files that are as they were when they were read are not read again.
    known, stamps = loaded.get("stamps", []), file_stamps(source, options)
    unread = [path for path, stamp in stamps.items() if stamp not in known]
    if stamps and not unread:
        return False
    settings = {"source": _joined(loaded, source), "stamps": [*known, *map(stamps.get, unread)]}
    try:
        change_log(store, lambda session: _merge(session, unread or source, options, settings))
    except _UnchangedError:
        return False
    return True


def _joined(loaded: dict[str, Any], source: object) -> str:
    """The log is now from more than its first source, so loading that alone takes --replace."""
    before, new = loaded["source"] or "<frames>", source_identity(source) or "<frames>"
    return before if paths_of(source) and f", {new}, " in f", {before}, " else f"{before}, {new}"


def _merge(session: Session, data: object, options: ReadOptions, settings: dict[str, Any]) -> bool:
    loaded, ordering = runs.require(session, "load"), Ordering(**runs.require(session, "variants"))
    addition = Addition(session, loaded)
    settled = addition.read(data, options)

    is_spread = bool(parquet_views(session))
    # Dates change their meaning once there are times of day, in every case.
    is_whole = has_only_dates(session, "load_notes") > has_only_dates(session, "new_load_notes")
    tables = RECENT if is_spread else {name: name for name in RECENT}
    if is_spread:
        take_in(session, "cases" if is_whole else "new_cases")
    columns = prepare_events(session, tables["events"], loaded, settled)
    if is_spread:
        show_new_columns(session)
    before, now = addition.earlier, addition.of_cases
    prepare_cases(session, before, now)
    for name in (it for it in now if it not in before and it in addition.filled):
        adopt_attribute(session, name)
    loaded |= settings | {"case_attributes": now}

    logger.info("Merging the new events")
    mark_bare_dates(session, tables["events"])
    merge_events(session, tables["events"], columns, loaded, is_whole)
    rejected = "INSERT INTO rejected_rows FROM new_rejected_rows EXCEPT ALL FROM rejected_rows"
    changes = merge_cases(session) + session.column(Sql(rejected))[0]
    if not changes and not len(session.cursor.table("source_cases")):
        raise _UnchangedError
    session.run("appending/merged_notes")
    order_changed_cases(session, tables["activity_instances"], ordering, loaded)
    runs.record(session, "load", find_open_cases(session, loaded))
    runs.record(session, "variants", vars(ordering))
    return True

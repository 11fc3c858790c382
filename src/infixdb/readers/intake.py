"""The one way in. A load takes a source into a log without rows, and `append` into one with some.

What earlier sources decided is decided again with the new one, so both give the same log.
"""

from contextlib import nullcontext
from copy import deepcopy
from functools import partial
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path

from infixdb.readers.agreements import agreements, find_case_attributes
from infixdb.readers.cases import gather_cases, read_traces, update_cases
from infixdb.readers.decisions import Decisions
from infixdb.readers.events import store_events
from infixdb.readers.milestones import unfold_milestones
from infixdb.readers.objects import flatten_objects
from infixdb.readers.options import ReadOptions
from infixdb.readers.overlaps import merge_overlaps, replace_by_key
from infixdb.readers.parquet import parquet_faults
from infixdb.readers.sort_key import rank_sort_keys
from infixdb.readers.sources import file_stamps, read_source
from infixdb.readers.staging import Note, Source
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, render

_READ_FILES = Sql("SELECT stamp, options FROM infixdb_sources WHERE stamp NOTNULL")


def take_in(
    session: Session,
    data: object,
    options: ReadOptions,
    decisions: Decisions,
    *,
    orders_all: bool = False,
) -> bool:
    """Store a source's rows, and bring the decisions up to date. Returns whether the log changed.

    Leaves the temporary `source_cases`, which are to be ordered, and the `removed_events`.
    """
    before, stamps = deepcopy(decisions), file_stamps(data, options)
    (last,) = session.column("readers/begin")
    if last and stamps:
        session.run("readers/unread", stamps=list(stamps.values()))
    rejected = session.count("rejected_rows")
    source = read_source(session, data, options)
    with parquet_faults(source, source.rows.scanned) if source.rows.scanned else nullcontext():
        reshape = unfold_milestones if options.milestones else flatten_objects
        of_events = reshape(source, options)
    store_events(source, of_events, decisions, last)
    if source.traces:
        read_traces(source, decisions)
    session.run(Sql("SET SESSION TimeZone = 'UTC'"))
    record_sources(source, options, decisions, stamps, last)

    has_several = bool(last) or len(source.names) > 1
    keys = ["case_id", *([str(decisions.source_column)] if source.names[1:] else [])]
    within = partial(agreements, session, keys=keys, after=last)
    across = partial(agreements, session, keys=["case_id"], events="stored_rows")
    find_case_attributes(decisions, within, across if has_several else None)
    has_new_key = decisions.columns.get("key") != before.columns.get("key")
    is_whole = orders_all or has_new_key or decisions.changes_meaning(before)
    settle_cases(
        session,
        decisions,
        0 if is_whole else last,
        has_several=has_several,
        has_traces=bool(source.traces),
        has_key_per_case=options.milestones or options.object_type is not None,
    )
    changes = update_cases(session, decisions, before)
    if last:
        session.run("readers/changed_cases", after=last, is_whole=is_whole)
    rank_sort_keys(session, decisions)
    store_notes(session, decisions, source.notes)
    changes += session.count("rejected_rows") != rejected
    return bool(changes or session.count("source_cases"))


def settle_cases(
    session: Session,
    decisions: Decisions,
    after: int,
    *,
    has_several: bool,
    has_traces: bool,
    has_key_per_case: bool = False,
) -> None:
    """Which rows are one event, and the `source_cases`, for the cases with events `after` an id."""
    if has_key := "key" in decisions.columns:
        session.run(Sql("TRUNCATE infixdb_repeats"))
        replace_by_key(session, decisions, after, is_per_case=has_key_per_case)
    session.run(render("readers/touched_rows", is_whole=Sql(str(not after))), after=after)
    if not has_key:
        merge_overlaps(session, decisions, has_several=has_several)
    gather_cases(session, decisions, has_traces=has_traces)


def unread_files(
    session: Session, data: object, options: ReadOptions, *, is_corrected: bool
) -> list[Path] | None:
    """Those that are not as they were when they were read. None if the source is no file.

    If there are none, options that were given just for them can only be meant as a correction.
    """
    known, stamps = dict(session.rows(_READ_FILES)), file_stamps(data, options)
    unread = [path for path, stamp in stamps.items() if stamp not in known]
    if is_corrected and not unread:
        unread = [path for path, stamp in stamps.items() if known[stamp] != _digest(options)]
    return unread if stamps else None


def record_sources(
    source: Source, options: ReadOptions, decisions: Decisions, stamps: dict[Path, str], after: int
) -> None:
    sources = [
        {"name": name, "stamp": stamp, "options": _digest(options), "header": header}
        for name, stamp, header in zip_longest(source.names, stamps.values(), source.headers)
    ]
    insert = render("readers/record_sources", file=decisions.source_column or Sql("NULL"))
    source.session.run(insert, sources=sources, after=after)


def store_notes(session: Session, decisions: Decisions, notes: list[Note]) -> None:
    order_note = None
    for name in decisions.columns.get("order_by", ()) if decisions.order_word else ():
        if name not in decisions.attributes or decisions.attributes[name].typing.type == "VARCHAR":
            reason = f"since {decisions.order_word!r} is not a number"
            order_note = f"Compared the values of {name!r} as text, {reason}."
    session.run(
        "readers/notes",
        notes=[note._asdict() for note in notes],
        order_note=order_note,
        has_only_dates=decisions.has_only_dates,
        has_key="key" in decisions.columns,
    )


def _digest(options: ReadOptions) -> str:
    return blake2b(ascii(options).encode(), digest_size=8).hexdigest()

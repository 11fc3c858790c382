"""Sub-logs: copies of some cases of a log, perhaps reshaped, which outlive it."""

from typing import Any

import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import OptionError, StorageError
from infixdb.mining.search import Finder, activities_in
from infixdb.phrases import counted
from infixdb.steps.inputs import require_read_by
from infixdb.steps.load_options import FilterOptions
from infixdb.steps.loading import replace_log
from infixdb.steps.reshaping import Reshaping
from infixdb.storage.altering import widen_like
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Slot, Sql, render
from infixdb.variants.derive import Ordering, derive_variants
from infixdb.variants.mirrors import attributes_of
from infixdb.variants.stored import activities_of, variant_texts

_NOTE = Sql("INSERT INTO load_notes VALUES ($topic, $note, NULL)")
_EMPTY_CASES = Sql("SELECT count(*) FROM cases WHERE variant_id IS NULL")
_WORDS = {
    "where": "Cases where {}.",
    "containing": "Cases that contain {}.",
    "required": "Cases with {}.",
    "forbidden": "Cases without {}.",
    "keep_activity": "Kept only {}.",
    "drop_activity": "Dropped {}.",
    "events_where": "Kept events where {}.",
    "rename": "Renamed {}.",
    "start_at": "From the first {}.",
    "end_at": "Up to the last {}.",
}


def make_sublog(parent: Store, name: str, options: FilterOptions) -> Store:
    store = parent.place(name)
    if store == parent:
        raise OptionError(f"A sub-log needs a name other than that of its parent, {parent.name!r}.")
    if store.exists() and not options.replace:
        raise StorageError(f"There is a log {name!r} already. Use --replace, or another name.")
    with parent.session() as session:
        require_read_by(session, options.where, options.events_where)
        reshaping = Reshaping(session, options)
        meeting = _cases_meeting(session, options)
        chosen, chosen_events = (
            reshaping.choose(meeting) if reshaping.leaves_out else (meeting, None)
        )

    loaded, ordering = parent.require("load"), Ordering.of(parent.require("variants"))
    recipe = {option: getattr(options, option) for option in _WORDS}

    def fill(session: Session) -> dict[str, Any]:
        session.register(chosen_cases=chosen)
        _copy_events(session, parent, chosen_events, reshaping.changed_names())
        # An export withholds all from the parent's name on.
        copied = f"A copy of {counted(len(chosen), 'case')} of the log {parent.name}."
        session.run(_NOTE, topic="sub_log", note=" ".join([copied, *_in_words(recipe)]))
        place = (parent.catalog, parent.name)
        columns: list[Slot] = ["case_id", *(it.name for it in attributes_of(session, place))]
        session.run(render("sublogs/copy_cases", cases=(*place, "cases"), columns=columns))
        derive_variants(session, ordering, loaded)
        if uncut := len(meeting) - len(chosen):
            note = f"Left out {counted(uncut, 'case')} with an end of the cut missing or misplaced."
            session.run(_NOTE, topic="uncut_cases", note=note)
        if empty := session.column(_EMPTY_CASES)[0]:
            note = f"Kept {counted(empty, 'case')} with no activity instance, and so no variant."
            session.run(_NOTE, topic="empty_cases", note=note)
        origin = dict.fromkeys(("source", "appended", "folder")) | {"parent": parent.name}
        return loaded | recipe | origin

    replace_log(store, fill, ordering)
    return store


def _cases_meeting(session: Session, options: FilterOptions) -> pl.DataFrame:
    conditions = {"required": list(options.required), "forbidden": list(options.forbidden)}
    known = activities_of(session)
    for option, named in (conditions | {"containing": activities_in(options.containing)}).items():
        require_known(option, named, known)
    variant_ids = _variants_containing(session, options.containing)
    candidates = session.query("sublogs/candidates", variant_ids=variant_ids, **conditions)
    chosen = cases_where(candidates, options.where)
    if chosen.is_empty():
        raise OptionError("No case meets the conditions, so no sub-log was made.")
    return chosen


def _variants_containing(session: Session, search: str | None) -> list[int] | None:
    if search is None:
        return None
    return [place + 1 for place in Finder(variant_texts(session)).containing(search)]


def _copy_events(
    session: Session, parent: Store, chosen: pl.DataFrame | None, names: dict[str, str]
) -> None:
    """Those that are `chosen`, or else all those of the `chosen_cases`."""
    events, instances = (
        (parent.catalog, parent.name, table) for table in ("events", "activity_instances")
    )
    widen_like(session, "events", events, "A column of the source.")
    table, key = ("chosen_cases", "case_id") if chosen is None else ("chosen_events", "event_id")
    if chosen is not None:
        session.register(chosen_events=chosen)
    session.run(
        render("sublogs/copy_events", events=events, chosen=table, key=key),
        old_names=list(names),
        new_names=list(names.values()),
    )
    if chosen is not None:
        session.run(render("sublogs/respell_states", instances=instances))


def _in_words(recipe: dict[str, Any]) -> list[str]:
    listed = recipe | {"rename": [f"{old} to {new}" for old, new in recipe["rename"]]}
    return [
        _WORDS[option].format(value if isinstance(value, str) else ", ".join(value))
        for option, value in listed.items()
        if value
    ]

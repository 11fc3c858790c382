"""Sub-logs: copies of some cases of a log, which outlive it."""

from typing import Any

from infixdb.arguments import require_known
from infixdb.errors import OptionError, StorageError
from infixdb.mining.search import Finder, activities_in
from infixdb.steps.load_options import FilterOptions
from infixdb.steps.loading import replace_log
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import render
from infixdb.variants.derive import Ordering, derive_variants
from infixdb.variants.stored import activities_of, variant_texts


def make_sublog(parent: Store, name: str, options: FilterOptions) -> Store:
    store = parent.place(name)
    if store == parent:
        raise OptionError(f"A sub-log needs a name other than that of its parent, {parent.name!r}.")
    if store.exists() and store.opened() and not options.replace:
        raise StorageError(f"There is a log {name!r} already. Use --replace, or another name.")
    with parent.session() as session:
        conditions = {"required": list(options.required), "forbidden": list(options.forbidden)}
        known = activities_of(session)
        for option, named in (
            conditions | {"containing": activities_in(options.containing)}
        ).items():
            require_known(option, named, known)
        variant_ids = _variants_containing(session, options.containing)
        candidates = session.query("sublogs/candidates", variant_ids=variant_ids, **conditions)
        chosen = cases_where(candidates, options.where)
    if chosen.is_empty():
        raise OptionError("No case meets the conditions, so no sub-log was made.")

    loaded, ordering = parent.require("load"), Ordering(**parent.require("variants"))
    events, cases = ((parent.catalog, parent.name, table) for table in ("events", "cases"))

    def fill(session: Session) -> dict[str, Any]:
        session.register(chosen_cases=chosen)
        session.widen("events", events, "A column of the source.")
        note = f"A copy of {len(chosen):,} cases of the log {parent.name}."
        session.run(render("sublogs/copy_events", events=events), note=note)
        session.run(render("variants/stored_cases", cases=cases, chosen="chosen_cases"))
        derive_variants(session, ordering, loaded)
        recipe = {option: value for option, value in vars(options).items() if option != "replace"}
        return loaded | recipe | {"parent": parent.name, "source": None}

    replace_log(store, fill, ordering)
    return store


def _variants_containing(session: Session, search: str | None) -> list[int] | None:
    if search is None:
        return None
    return [place + 1 for place in Finder(variant_texts(session)).containing(search)]

"""Sub-logs: copies of some cases of a log, which outlive it."""

from collections.abc import Sequence

import duckdb
import polars as pl

from infixdb.arguments import names, require_known, require_text
from infixdb.errors import OptionError, StorageError
from infixdb.mining.search import Finder, activities_in
from infixdb.storage.macros import store_macros
from infixdb.storage.parquet_views import removing_files
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import render
from infixdb.variants.derive import Ordering, derive_variants


def cases_where(cases: duckdb.DuckDBPyRelation, where: str | None) -> pl.DataFrame:
    """The `case_id` of the cases that meet a user's condition, which is one SQL expression."""
    try:
        chosen = cases if where is None else cases.filter(duckdb.SQLExpression(where))
        found: pl.DataFrame = chosen.select("case_id").pl()
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        cause, columns = str(error).splitlines()[0], ", ".join(cases.columns)
        raise OptionError(
            f"where must be a condition on the columns of cases ({columns}). {cause}"
        ) from error
    return found


def make_sublog(
    parent: Store,
    name: str,
    *,
    where: str | None,
    containing: str | None,
    required: Sequence[str],
    forbidden: Sequence[str],
    replaces: bool,
) -> Store:
    store = parent.place(name)
    require_text(where=where, containing=containing)
    if store == parent:
        raise OptionError(f"A sub-log needs a name other than that of its parent, {parent.name!r}.")
    if store.exists() and store.opened() and not replaces:
        raise StorageError(f"There is a log {name!r} already. Use --replace, or another name.")
    with parent.session() as session:
        conditions = {"required": list(names(required)), "forbidden": list(names(forbidden))}
        known = {activity for (activity,) in session.query("variants/activities").fetchall()}
        for option, activities in (conditions | {"containing": activities_in(containing)}).items():
            require_known(option, activities, known)
        candidates = session.query(
            "sublogs/candidates",
            variant_ids=_variants_containing(session, containing),
            **conditions,
        )
        chosen = cases_where(candidates, where)
    if chosen.is_empty():
        raise OptionError("No case meets the conditions, so no sub-log was made.")

    loaded, ordering = parent.require("load"), Ordering(**parent.require("variants"))
    origin = {"parent": parent.name, "where": where, "containing": containing, **conditions}
    events, cases = ((parent.catalog, parent.name, table) for table in ("events", "cases"))
    with removing_files(store), store.transaction() as session:
        session.register(chosen_cases=chosen)
        with store.within(session, "load", **loaded | origin | {"source": None}):
            session.widen("events", events, "A column of the source.")
            note = f"A copy of {len(chosen):,} cases of the log {parent.name}."
            session.run(render("sublogs/copy_events", events=events), note=note)
            session.run(render("variants/stored_cases", cases=cases, chosen="chosen_cases"))
        derive_variants(store, session, ordering, loaded)
        store_macros(session, store.catalog, is_new=False)
    return store


def _variants_containing(session: Session, search: str | None) -> list[int] | None:
    if search is None:
        return None
    variants = session.query("variants/texts_by_id").pl()
    return [place + 1 for place in Finder(variants["variant"]).containing(search)]

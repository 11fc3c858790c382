"""From the patterns to the variants in which one of them matches."""

from dataclasses import replace
from typing import Any

import polars as pl

from infixdb.arguments import require_known
from infixdb.explorer import address
from infixdb.explorer.views import Page, Query, View
from infixdb.explorer.workspace import Workspace, job
from infixdb.mining.options import MiningOptions
from infixdb.mining.threshold import mined_with
from infixdb.phrases import mining_summary
from infixdb.pictures.draw import draw, draw_rows, stored_tree
from infixdb.report.contents import with_durations
from infixdb.steps.current import run_step
from infixdb.steps.mining import mine, store_patterns, variants_to_mine
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, render
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import END, START, leaves

KINDS = ("infix", "prefix", "suffix", "variant")
SORTS = ("support", "size")
_VARIANTS_WITH_PATTERN = """SELECT variant_id, case_count, size, variant FROM variants
WHERE variant_id IN (SELECT variant_id FROM pattern_variants WHERE pattern_id = $pattern_id)
ORDER BY variant_id"""


def mined(workspace: Workspace) -> Store:
    """The log with the patterns of the address: else the stored ones, or those of `analyze`."""
    options = address.mining_options()
    if options is None and "mine" in workspace.settings:
        return workspace.store
    return _mined_again(workspace, replace(options or MiningOptions(), readable=True))


@job("Mining", is_leased=False)
def _mined_again(workspace: Workspace, options: MiningOptions) -> Store:
    """The search may take minutes, for which the file is free."""
    with workspace.explorer.lease, workspace.store.session() as session:
        variants = variants_to_mine(session, options)
    found = mined_with(variants, options)
    with workspace.explorer.lease:
        trial = workspace.trial()
        run_step(trial, replace(mine, function=lambda run, _: store_patterns(run, *found)), options)
    return trial


@job("Reading")
def rows_of(_: Workspace, store: Store, query: Query) -> pl.DataFrame:
    with store.session() as session:
        return query.rows(session)


def patterns(workspace: Workspace) -> View:
    store = mined(workspace)
    settings = store.require("mine")
    sort, order = address.choice("sort", SORTS), address.choice("order", ("falling", "rising"))
    direction = Sql("DESC" if order == "falling" else "ASC")
    filters = _filters(workspace.activities)
    query = Query(render("explorer/patterns", sort=sort, direction=direction), filters)
    session = workspace.searching(store)
    rows, count = query.rows(session), len(session.cursor.table("patterns"))
    page = Page.of(rows)
    context = {
        "settings": settings,
        "is_stored": store == workspace.store,
        "summary": mining_summary(settings, count),
        "sorts": SORTS,
        "sort": sort,
        "order": order,
        "page": page,
        "patterns": with_durations(store, page.rows),
    }
    return View(context, query, rows, lambda: draw(page.rows, limit=len(page.rows)))


def pattern(workspace: Workspace, pattern_id: int) -> View:
    store = mined(workspace)
    query = Query.of(_VARIANTS_WITH_PATTERN, pattern_id=pattern_id)
    with store.session() as session:
        (found,) = with_durations(
            store, pl.DataFrame([stored_tree(session, "pattern", pattern_id)])
        )
        rows = query.rows(session)
        page = Page.of(rows)
        matched = matched_nodes(session, pattern_id, page.rows["variant_id"].to_list())
    context = {"pattern": found, "page": page, "matched": matched}
    drawn = [found, *page.rows.to_dicts()]
    return View(context, query, rows, lambda: draw_rows(drawn, str(page), matched))


def timings(workspace: Workspace, pattern_id: int) -> View:
    """These take longest, so the page fetches them once it is there."""
    query = Query.of("FROM pattern_timings WHERE pattern_id = $pattern_id", pattern_id=pattern_id)
    return View({"timings": rows_of(workspace, mined(workspace), query).to_dicts()})


def matched_nodes(session: Session, pattern_id: int, variant_ids: list[int]) -> dict[int, set[int]]:
    found = session.query("explorer/matched_nodes", pattern_id=pattern_id, variant_ids=variant_ids)
    return {variant_id: set(node_ids) for variant_id, node_ids in found.fetchall()}


def _filters(known: list[str]) -> dict[str, Any]:
    """A search is part of an activity's name if it can be, and otherwise a pattern."""
    typed = (address.text("search") or "").strip()
    partly_named = [name for name in known if typed and typed.casefold() in name.casefold()]
    trees = parse_search(typed) if typed and not partly_named else []
    named = [leaf for tree in trees for leaf in leaves(tree)]
    activities = [leaf.activity for leaf in named if not leaf.is_artificial]
    require_known("search", activities, known)
    kinds = set(address.texts("kind") or KINDS)
    for marker, kind in ((START, "prefix"), (END, "suffix")):
        if marker in named:
            kinds &= {kind, "variant"}
    # One name needs no match, and is then found in its folded loop too.
    needs_match = len(named) > 1 or any(leaf.is_loop for leaf in named)
    return {
        **{key: address.number(key) for key in ("least_size", "most_size", "least_support")},
        **{key: bool(address.text(key)) for key in ("closed", "maximal")},
        "kinds": sorted(kinds),
        # Naming the search's activities spares most patterns the costly match.
        "all_of": address.texts("activity") + activities,
        "any_of": partly_named or None,
        "search": typed if needs_match else None,
    }

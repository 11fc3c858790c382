"""From the patterns to the variants in which one of them matches."""

from dataclasses import replace
from typing import Any

import polars as pl

from infixdb.arguments import require_known
from infixdb.explorer import address
from infixdb.explorer.views import Page, Query, View, later, rows_of
from infixdb.explorer.workspace import Workspace, job
from infixdb.mining.options import MiningOptions
from infixdb.mining.threshold import mined_with
from infixdb.phrases import mining_summary
from infixdb.pictures.draw import draw, draw_rows, stored_tree
from infixdb.report.contents import with_durations
from infixdb.steps.current import run_step
from infixdb.steps.mining import mine, store_patterns, variants_to_mine
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, render
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import END, START, leaves

KINDS = ("infix", "prefix", "suffix", "variant")
SORTS = ("support", "size")
_VARIANTS_WITH_PATTERN = """SELECT variant_id, case_count, size, variant FROM variants
WHERE variant_id IN (SELECT variant_id FROM pattern_variants WHERE pattern_id = $pattern_id)
ORDER BY variant_id"""
_TIMINGS = "FROM pattern_timings WHERE pattern_id = $pattern_id AND median_seconds IS NOT NULL"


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


@job("Timing the cases")
def _median_seconds(_: Workspace, store: Store, ids: tuple[int, ...]) -> dict[int, float | None]:
    timed = with_durations(store, pl.DataFrame({"pattern_id": ids}, {"pattern_id": pl.Int32}))
    return {row["pattern_id"]: row["median_seconds"] for row in timed}


def patterns(workspace: Workspace) -> View:
    store = mined(workspace)
    settings = store.require("mine")
    sort, order = address.choice("sort", SORTS), address.choice("order", ("falling", "rising"))
    direction = Sql("DESC" if order == "falling" else "ASC")
    filters = _filters(workspace.activities)
    search = Sql("AND contains_infix(pattern, $search::VARCHAR)" if filters["search"] else "")
    sql = render("explorer/patterns", search=search, sort=sort, direction=direction)
    rows = rows_of(workspace, store, query := Query(sql, filters))
    with store.session() as session:
        count = len(session.cursor.table("patterns"))
    page = Page.of(rows)
    medians = later(lambda: _median_seconds(workspace, store, tuple(page.rows["pattern_id"])))
    known = {} if isinstance(medians, str) else medians
    context = {
        "settings": settings,
        "is_stored": store == workspace.store,
        "summary": mining_summary(settings, count),
        "sorts": SORTS,
        "sort": sort,
        "order": order,
        "page": page,
        "patterns": [
            row | {"median_seconds": known.get(row["pattern_id"])} for row in page.rows.to_dicts()
        ],
    }
    return View(context, query, rows, lambda: draw(page.rows, limit=len(page.rows)))


def pattern(workspace: Workspace, pattern_id: int) -> View:
    store = mined(workspace)
    query = Query.of(_VARIANTS_WITH_PATTERN, pattern_id=pattern_id)
    with store.session() as session:
        found = stored_tree(session, "pattern", pattern_id)
    page = Page.of(rows := rows_of(workspace, store, query))
    matched = matched_nodes(workspace, store, pattern_id, tuple(page.rows["variant_id"]))
    context = {
        "pattern": found,
        "page": page,
        "matched": matched,
        "median": later(lambda: _median_seconds(workspace, store, (pattern_id,))[pattern_id]),
        "timings": later(lambda: _timings(workspace, store, pattern_id)),
    }
    drawn = [found, *page.rows.to_dicts()]
    return View(context, query, rows, lambda: draw_rows(drawn, str(page), matched))


@job("Timing its occurrences")
def _timings(_: Workspace, store: Store, pattern_id: int) -> list[dict[str, Any]]:
    with store.session() as session:
        return Query.of(_TIMINGS, pattern_id=pattern_id).rows(session).to_dicts()


@job("Finding the matches")
def matched_nodes(
    _: Workspace, store: Store, pattern_id: int, variant_ids: tuple[int, ...]
) -> dict[int, set[int]]:
    with store.session() as session:
        ids = list(variant_ids)
        found = session.query("explorer/matched_nodes", pattern_id=pattern_id, variant_ids=ids)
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

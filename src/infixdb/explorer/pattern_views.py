"""From the patterns to the variants in which one of them matches."""

from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl
from flask import g

from infixdb.explorer import address
from infixdb.explorer.search import Search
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
_TIMINGS = "FROM pattern_timings WHERE pattern_id = $pattern_id AND median_seconds IS NOT NULL"


def mined(workspace: Workspace) -> Store:
    """The log with the patterns of the address: else the stored ones, or those of `analyze`."""
    g.is_mining = True
    options = _to_mine(workspace)
    store = _mined_again(workspace, options) if options else workspace.store
    g.is_mining = False
    return store


def mining_commands(workspace: Workspace) -> list[str]:
    options = _to_mine(workspace)
    return [workspace.command("mine", options=options)] if options else []


def _to_mine(workspace: Workspace) -> MiningOptions | None:
    """Chosen cases are mined as their whole log was."""
    asked, stored = address.mining_options(), workspace.whole.records.get("mine")
    if asked or not stored:
        return replace(asked or MiningOptions(), readable=not (asked and asked.thresholds))
    return None if workspace.is_whole else MiningOptions.taken_from(stored.options or {})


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
    filters = _filters(workspace.whole.activities)
    search = Sql("contains_infix(pattern, $search::VARCHAR)" if filters["search"] else "true")
    sql = partial(render, "explorer/patterns", search=search, sort=Sql(sort), direction=direction)
    rows = rows_of(workspace, store, query := Query(sql(patterns=Sql("patterns")), filters))
    if options := _to_mine(workspace):
        given = dict(vars(options).items() - vars(MiningOptions()).items())
        call = f"mine_infixes({', '.join(f'{name} := ${name}' for name in sorted(given))})"
        query = Query(sql(patterns=Sql(call)), filters | given)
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
    closed = store.require("mine").get("closed_only", False)
    query = Query(render("explorer/pattern_variants"), {"pattern_id": pattern_id, "closed": closed})
    with store.session() as session:
        found = stored_tree(session, "pattern", pattern_id)
    page = Page.of(rows := rows_of(workspace, store, query))
    matched = matched_nodes(workspace, store, pattern_id, tuple(page.rows["variant_id"]))
    context = {
        "pattern": found,
        "closed": closed or None,
        "page": page,
        "matched": matched,
        "median": later(lambda: _median_seconds(workspace, store, (pattern_id,))[pattern_id]),
        "timings": later(lambda: _timings(workspace, store, pattern_id)),
    }
    drawn = [found, *page.rows.to_dicts()]
    picture = partial(draw_rows, drawn, str(page), matched)
    return View(context, query, rows, picture, commands=mining_commands(workspace))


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
    search = Search.of(address.text("search"), known)
    trees = parse_search(search.pattern) if search.pattern else []
    named = [leaf for tree in trees for leaf in leaves(tree)]
    activities = [leaf.activity for leaf in named if not leaf.is_artificial]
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
        "any_of": search.activities,
        "search": search.pattern if needs_match else None,
    }

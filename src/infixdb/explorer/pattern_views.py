"""From the findings to the patterns, and to the variants in which one pattern matches."""

from contextlib import suppress
from typing import Any

import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import LimitError
from infixdb.explorer import address
from infixdb.explorer.views import Page, Query, View
from infixdb.explorer.workspace import Workspace
from infixdb.phrases import mining_summary
from infixdb.pictures.draw import draw, draw_rows, stored_tree
from infixdb.report.contents import FREQUENT_VARIANTS, with_durations
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, render
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import END, START, leaves

KINDS = ("infix", "prefix", "suffix", "variant")
SORTS = ("support", "size")
_FINDINGS = "FROM findings ORDER BY finding"
_VARIANTS_WITH_PATTERN = """SELECT variant_id, case_count, size, variant FROM variants
WHERE variant_id IN (SELECT variant_id FROM pattern_variants WHERE pattern_id = $pattern_id)
ORDER BY variant_id"""


def overview(workspace: Workspace) -> View:
    contrast = None
    # With too many patterns there are no findings. The page of the patterns says why.
    with suppress(LimitError):
        contrast = workspace.mining(address.mining_options()).contrast
    rows = pl.DataFrame(workspace.overview["variants"])
    query = Query(FREQUENT_VARIANTS, {"limit": len(rows)})
    drawn = rows.to_dicts()
    if contrast and contrast.findings():
        rows, query = contrast.table, Query.of(_FINDINGS)
        drawn = rows.drop_nulls("pattern_id").rename({"item": "pattern"}).to_dicts() or drawn
    context = {"log": workspace.overview, "contrast": contrast}
    return View("overview", query, rows, lambda: draw_rows(drawn), context)


def patterns(workspace: Workspace) -> View:
    mining = workspace.mining(address.mining_options())
    sort, order = address.choice("sort", SORTS), address.choice("order", ("falling", "rising"))
    direction = Sql("DESC" if order == "falling" else "ASC")
    filters = _filters(workspace.activities)
    query = Query(render("explorer/patterns", sort=sort, direction=direction), filters)
    session = workspace.searching(mining.store)
    rows, count = query.rows(session), len(session.cursor.table("patterns"))
    page = Page.of(rows)
    context = {
        "settings": mining.settings,
        "is_stored": mining.is_stored,
        "summary": mining_summary(mining.settings, count),
        "activities": workspace.activities,
        "kinds": KINDS,
        "sorts": SORTS,
        "sort": sort,
        "order": order,
        "page": page,
        "patterns": with_durations(mining.store, page.rows),
    }
    return View("patterns", query, rows, lambda: draw(page.rows, limit=len(page.rows)), context)


def pattern(workspace: Workspace, pattern_id: int) -> View:
    store = workspace.mining(address.mining_options()).store
    query = Query.of(_VARIANTS_WITH_PATTERN, pattern_id=pattern_id)
    with store.session() as session:
        (found,) = with_durations(
            store, pl.DataFrame([stored_tree(session, "pattern", pattern_id)])
        )
        rows = query.rows(session)
        page = Page.of(rows)
        matched = matched_nodes(session, pattern_id, page.rows["variant_id"].to_list())
    context = {"pattern": found, "page": page, "matched": matched, "log": workspace.overview}
    drawn = [found, *page.rows.to_dicts()]
    return View("pattern", query, rows, lambda: draw_rows(drawn, str(page), matched), context)


def timings(store: Store, pattern_id: int) -> list[dict[str, Any]]:
    """These take longest, so the page fetches them once it is there."""
    query = Query.of("FROM pattern_timings WHERE pattern_id = $pattern_id", pattern_id=pattern_id)
    with store.session() as session:
        return query.rows(session).to_dicts()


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

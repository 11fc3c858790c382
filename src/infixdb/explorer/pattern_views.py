"""From the findings to the patterns, and to the variants in which one pattern matches."""

import re
from contextlib import suppress
from typing import Any

import polars as pl

from infixdb.choices import COUNTS, KEEPS, WEIGHTS
from infixdb.errors import LimitError
from infixdb.explorer import address
from infixdb.explorer.views import Page, Query, View
from infixdb.explorer.workspace import Workspace
from infixdb.phrases import mining_summary
from infixdb.pictures.draw import draw, draw_rows, stored_tree
from infixdb.report.contents import with_durations
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, render
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import END, START, leaves

KINDS = ("infix", "prefix", "suffix", "variant")
SORTS = ("support", "size")
_OPERATOR = re.compile(r"->|\|\||\.\.\.|^\s*\{.*,")


def overview(workspace: Workspace) -> View:
    contrast = None
    # With too many patterns there are no findings. The page of the patterns says why.
    with suppress(LimitError):
        contrast = workspace.mining(address.mining_options()).contrast
    rows = pl.DataFrame(workspace.overview["variants"])
    query = Query.of("report/variants", limit=len(rows))
    if contrast and contrast.findings():
        rows, query = contrast.table.drop_nulls("finding"), Query.of("explorer/findings")
    context = {"log": workspace.overview, "contrast": contrast}
    return View("overview", query, rows, lambda: draw_rows(rows.to_dicts()), context)


def patterns(workspace: Workspace) -> View:
    mining = workspace.mining(address.mining_options())
    sort, order = address.choice("sort", SORTS), address.choice("order", ("falling", "rising"))
    direction = Sql("DESC" if order == "falling" else "ASC")
    query = Query(render("explorer/patterns", sort=sort, direction=direction), _filters())
    session = workspace.searching(mining.store)
    rows, count = query.rows(session), len(session.cursor.table("patterns"))
    page = Page.of(rows)
    context = {
        "settings": mining.settings,
        "is_stored": mining.is_stored,
        "summary": mining_summary(mining.settings, count),
        "activities": workspace.activities,
        "choices": {"weight": WEIGHTS, "count": COUNTS, "keep": KEEPS},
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
    (found,) = with_durations(store, pl.DataFrame([stored_tree(store, "pattern", pattern_id)]))
    query = Query.of("explorer/pattern_variants", pattern_id=pattern_id)
    with store.session() as session:
        rows = query.rows(session)
    page = Page.of(rows)
    matched = matched_nodes(store, pattern_id, page.rows["variant_id"].to_list())
    context = {"pattern": found, "page": page, "matched": matched, "log": workspace.overview}
    drawn = [found, *page.rows.to_dicts()]
    return View("pattern", query, rows, lambda: draw_rows(drawn, str(page), matched), context)


def timings(store: Store, pattern_id: int) -> list[dict[str, Any]]:
    """These take longest, so the page fetches them once it is there."""
    with store.session() as session:
        return Query.of("explorer/timings", pattern_id=pattern_id).rows(session).to_dicts()


def matched_nodes(store: Store, pattern_id: int, variant_ids: list[int]) -> dict[int, set[int]]:
    with store.session() as session:
        found = session.query(
            "explorer/matched_nodes", pattern_id=pattern_id, variant_ids=variant_ids
        )
        return {variant_id: set(node_ids) for variant_id, node_ids in found.fetchall()}


def _filters() -> dict[str, Any]:
    """A search with an operator finds the patterns that it matches in. Any other is plain text."""
    typed = (address.text("search") or "").strip()
    search = typed if _OPERATOR.search(typed) else None
    named = [leaf for tree in parse_search(search) for leaf in leaves(tree)] if search else []
    kinds = set(address.texts("kind") or KINDS)
    for marker, kind in ((START, "prefix"), (END, "suffix")):
        if marker in named:
            kinds &= {kind, "variant"}
    # Naming the search's activities spares most patterns the costly match.
    activities = address.texts("activity") + [
        leaf.activity for leaf in named if not leaf.is_artificial
    ]
    return {
        **{key: address.number(key) for key in ("least_size", "most_size", "least_support")},
        **{key: bool(address.text(key)) for key in ("closed", "maximal")},
        "kinds": sorted(kinds),
        "activities": activities,
        "words": "" if search else typed,
        "search": search,
    }

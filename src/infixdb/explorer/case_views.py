"""Variants, lists of cases, and the timeline of one case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from infixdb.arguments import require_known
from infixdb.explorer import address
from infixdb.explorer.model_views import aligned
from infixdb.explorer.pattern_views import matched_nodes, mined
from infixdb.explorer.selections import selection
from infixdb.explorer.views import Page, Query, View, rows_of
from infixdb.explorer.workspace import Workspace, job
from infixdb.mining.search import activities_in
from infixdb.pictures.draw import draw_rows, stored_tree
from infixdb.pictures.timeline import MAX_INSTANCES, Move, case_instances, case_moves, timeline
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, read

_CASES = """SELECT chosen.*, cases.* EXCLUDE (case_id, variant_id, order_id, instance_count)
FROM ({}) AS chosen
JOIN cases USING (case_id)
ORDER BY {}cases.duration_seconds DESC NULLS LAST, case_id"""
# So many instances are drawn before a match that lies far into a case.
_LEAD_IN = 20


def variants(workspace: Workspace) -> View:
    search = (address.text("search") or "").strip() or None
    # Here a mistake gets its own message, and inside SQL it would not.
    require_known("search", activities_in(search), workspace.activities)
    query = Query.of(
        "SELECT variant_id, case_count, size, variant FROM variants\n"
        + ("WHERE contains_infix(variant, $search)\n" if search else "")
        + "ORDER BY variant_id",
        search=search,
    )
    rows = rows_of(workspace, workspace.store, query)
    page = Page.of(rows)
    context = {"page": page, "search": search, "cases": rows["case_count"].sum()}
    return View(context, query, rows, lambda: draw_rows(page.rows.to_dicts(), str(page)))


def variant(workspace: Workspace, variant_id: int) -> View:
    context = _variant_with_match(workspace, variant_id)
    query = Query.of(
        "SELECT * EXCLUDE (variant_id, order_id, instance_count) FROM cases\n"
        "WHERE variant_id = $variant_id ORDER BY duration_seconds DESC NULLS LAST, case_id",
        variant_id=variant_id,
    )
    rows = rows_of(workspace, workspace.store, query)
    drawn, matched = [context["variant"]], {variant_id: context["matched"]}
    context["page"] = Page.of(rows)
    return View(context, query, rows, lambda: draw_rows(drawn, matched=matched))


def cases(workspace: Workspace) -> View:
    """Those behind a figure of another page."""
    chosen = selection(workspace)
    sql = Sql(_CASES.format(chosen.query.sql.text.strip(), chosen.order.sql))
    rows = rows_of(workspace, chosen.store, query := replace(chosen.query, sql=sql))
    # A list of ids is no SQL to learn from.
    shown = None if query.listed else query
    return View({"chosen": chosen, "page": Page.of(rows)}, shown, rows)


def case(workspace: Workspace) -> View:
    case_id = address.text("id") or ""
    store = aligned(workspace).store if address.text("aligned") else workspace.store
    found, instances, moves = _read_case(workspace, store, case_id)
    context = _variant_with_match(workspace, found["variant_id"])
    by_order, matched = address.choice("scale", ("time", "order")) == "order", context["matched"]
    first = address.number("first")
    if first is None:
        match = instances["node_id"].is_in(list(matched)).arg_max() or 0
        first = match - _LEAD_IN if match + _LEAD_IN > MAX_INSTANCES < len(instances) else 0
    first = min(max(first, 0), len(instances) - 1)
    picture = timeline(instances, matched=matched, by_order=by_order, moves=moves, first=first)
    stretches = {
        "Earlier": max(first - MAX_INSTANCES, 0) if first else None,
        "Later": first + MAX_INSTANCES if first + MAX_INSTANCES < len(instances) else None,
    }
    context |= {"case": found, "timeline": picture, "by_order": by_order, "stretches": stretches}
    query = Query.of(read("pictures/case_instances"), case_id=case_id)
    return View(context, query, instances, lambda: picture)


@job("Reading the case")
def _read_case(
    _: Workspace, store: Store, case_id: str
) -> tuple[dict[str, Any], pl.DataFrame, Sequence[Move]]:
    attributes = "SELECT * EXCLUDE (order_id, instance_count) FROM cases WHERE case_id = $case_id"
    with store.session() as session:
        instances, moves = case_instances(session, case_id), case_moves(session, case_id)
        (found,) = Query.of(attributes, case_id=case_id).rows(session).to_dicts()
    return found, instances, moves


def _variant_with_match(workspace: Workspace, variant_id: int) -> dict[str, Any]:
    """The variant, and the leaves in it of the pattern that the visitor came from, if any."""
    pattern, matched = None, set[int]()
    if pattern_id := address.number("pattern"):
        with (store := mined(workspace)).session() as session:
            pattern = stored_tree(session, "pattern", pattern_id)
        matches = matched_nodes(workspace, store, pattern_id, (variant_id,))
        matched = matches.get(variant_id, matched)
    with workspace.store.session() as session:
        found = stored_tree(session, "variant", variant_id)
    return {"variant": found, "pattern": pattern, "matched": matched}

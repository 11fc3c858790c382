"""From the variants to their cases, and to the timeline of one case."""

from typing import Any

from infixdb.arguments import require_known
from infixdb.explorer import address
from infixdb.explorer.pattern_views import matched_nodes
from infixdb.explorer.views import Page, Query, View
from infixdb.explorer.workspace import Workspace
from infixdb.mining.search import activities_in
from infixdb.pictures.draw import draw_rows, stored_tree
from infixdb.pictures.timeline import case_instances, case_moves, timeline
from infixdb.storage.templates import read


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
    rows = query.rows(workspace.searching(workspace.store))
    page = Page.of(rows)
    context = {"page": page, "cases": rows["case_count"].sum(), "log": workspace.overview}
    return View(
        "variants", query, rows, lambda: draw_rows(page.rows.to_dicts(), str(page)), context
    )


def variant(workspace: Workspace, variant_id: int) -> View:
    context = _variant_with_match(workspace, variant_id)
    query = Query.of(
        "SELECT * EXCLUDE (variant_id, order_id, instance_count) FROM cases\n"
        "WHERE variant_id = $variant_id ORDER BY duration_seconds DESC NULLS LAST, case_id",
        variant_id=variant_id,
    )
    with workspace.store.session() as session:
        rows = query.rows(session)
    drawn, matched = [context["variant"]], {variant_id: context["matched"]}
    context["page"] = Page.of(rows)
    return View("variant", query, rows, lambda: draw_rows(drawn, matched=matched), context)


def case(workspace: Workspace) -> View:
    case_id = address.text("id") or ""
    attributes = "SELECT * EXCLUDE (order_id, instance_count) FROM cases WHERE case_id = $case_id"
    with workspace.store.session() as session:
        instances, moves = case_instances(session, case_id), case_moves(session, case_id)
        (found,) = Query.of(attributes, case_id=case_id).rows(session).to_dicts()
    context = _variant_with_match(workspace, found["variant_id"])
    by_order = address.choice("scale", ("time", "order")) == "order"
    picture = timeline(instances, matched=context["matched"], by_order=by_order, moves=moves)
    context |= {"case": found, "timeline": picture, "by_order": by_order}
    query = Query.of(read("pictures/case_instances"), case_id=case_id)
    return View("case", query, instances, lambda: picture, context)


def _variant_with_match(workspace: Workspace, variant_id: int) -> dict[str, Any]:
    """The variant, and the leaves in it of the pattern that the visitor came from, if any."""
    pattern, matched = None, set[int]()
    if pattern_id := address.number("pattern"):
        with workspace.mining(address.mining_options()).store.session() as session:
            pattern = stored_tree(session, "pattern", pattern_id)
            matched = matched_nodes(session, pattern_id, [variant_id]).get(variant_id, matched)
    with workspace.store.session() as session:
        found = stored_tree(session, "variant", variant_id)
    return {"variant": found, "pattern": pattern, "matched": matched}

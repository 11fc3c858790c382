"""Variants, lists of cases, and the timeline of one case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl
from flask import request

from infixdb.explorer import address
from infixdb.explorer.model_views import aligned
from infixdb.explorer.pattern_views import matched_nodes, mined
from infixdb.explorer.search import Search
from infixdb.explorer.selections import Selection, selection
from infixdb.explorer.views import Page, Query, View, rows_of
from infixdb.explorer.workspace import Workspace, job
from infixdb.pictures.draw import draw_rows, stored_tree
from infixdb.pictures.timeline import MAX_INSTANCES, Move, case_instances, case_moves, timeline
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, read, render

_VARIANTS = "SELECT variant_id, case_count, size, variant FROM variants\nWHERE {}\nORDER BY 1"
# So many instances are drawn before a match that lies far into a case.
_LEAD_IN = 20


def variants(workspace: Workspace) -> View:
    search = Search.of(address.text("search"), workspace.whole.activities)
    query = Query.of(_VARIANTS.format(search.condition), **search._asdict())
    rows = rows_of(workspace, workspace.store, query)
    page = Page.of(rows)
    context = {"page": page, "cases": rows["case_count"].sum()}
    return View(context, query, rows, lambda: draw_rows(page.rows.to_dicts(), str(page)))


def variant(workspace: Workspace, variant_id: int) -> View:
    context = _variant_with_match(workspace, variant_id)
    own = Query.of("SELECT case_id FROM cases WHERE variant_id = $id", id=variant_id)
    query = _with_cases(Selection("", workspace.store, own, is_closed=bool(address.text("closed"))))
    rows = rows_of(workspace, workspace.store, query)
    drawn, matched = [context["variant"]], {variant_id: context["matched"]}
    context["page"] = Page.of(rows)
    return View(context, query, rows, lambda: draw_rows(drawn, matched=matched))


def cases(workspace: Workspace) -> View:
    """Those behind a figure of another page."""
    found = selection(workspace)
    rows = rows_of(workspace, found.store, query := _with_cases(found))
    # The page of a case asks for the same list, to say why the case is in it.
    state = {key: address.texts(key) for key in request.args.keys() - {"page", "via", "token"}}
    context = {"selection": found, "page": Page.of(rows), "state": state | dict(found.state)}
    # A list of ids is no SQL to learn from.
    shown = None if query.listed or found.commands is None else query
    return View(context, shown, rows, commands=found.commands or ())


def _with_cases(found: Selection) -> Query:
    sql = render("explorer/cases", listed=found.query.sql, order=Sql(found.order.sql))
    values = found.query.values | {"closed": found.is_closed}
    return replace(found.query, sql=sql, values=values)


def case(workspace: Workspace) -> View:
    case_id = address.text("id") or ""
    store = aligned(workspace).store if address.text("aligned") else workspace.store
    found, instances, moves = _read_case(workspace, store, case_id)
    context = _variant_with_match(workspace, found["variant_id"])
    if address.text("of"):
        context["why"] = why = _why(workspace, selection(workspace), found)
        context["matched"] |= set(instances["node_id"].gather(why["positions"] - 1))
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


def _why(workspace: Workspace, found: Selection, case: dict[str, Any]) -> dict[str, Any]:
    """What its list says of a case beside its own columns, and the instances that put it there."""
    listed = rows_of(workspace, found.store, _with_cases(found)).filter(case_id=case["case_id"])
    positions = pl.Series(dtype=pl.Int32)
    if marks := found.marks:
        of_case = replace(marks, values=marks.values | {"case_id": case["case_id"]})
        positions = rows_of(workspace, found.store, of_case).to_series().drop_nulls()
    rows = listed.drop(list(case), strict=False).to_dicts()
    return {"words": found.words, "row": rows[0] if rows else {}, "positions": positions}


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

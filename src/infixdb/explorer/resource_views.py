"""Who does the work, and who hands it to whom."""

from dataclasses import replace

from infixdb.explorer import address
from infixdb.explorer.map_views import asked_map, drawn, usual_paths
from infixdb.explorer.views import Page, Query, View, later, rows_of
from infixdb.explorer.workspace import Workspace
from infixdb.storage.templates import render

_HANDOVERS = Query.of(
    "FROM handovers\n"
    "WHERE contains(lower(source), lower($search)) OR contains(lower(target), lower($search))\n"
    "ORDER BY pair_count DESC, source, target"
)


def resources(workspace: Workspace) -> View:
    search = {"search": (address.text("search") or "").strip()}
    query, pairs = Query(render("explorer/resources"), search), replace(_HANDOVERS, values=search)
    rows = rows_of(workspace, workspace.store, query)
    if rows.is_empty() and not search["search"]:
        return View({"page": None})
    options = replace(asked_map(), of="resources")
    found = later(lambda: drawn(workspace, options))
    context = {
        "page": Page.of(rows),
        "map": found,
        "usual_paths": 0 if isinstance(found, str) else usual_paths(found),
        "handovers": later(lambda: Page.of(rows_of(workspace, workspace.store, pairs), "pairs")),
        "handover_query": pairs,
    }
    if address.text("panel"):
        rows = rows_of(workspace, workspace.store, pairs)
    return View(context, query, rows, lambda: drawn(workspace, options).picture)

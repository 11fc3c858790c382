"""The process map."""

from infixdb.explorer import address
from infixdb.explorer.views import Page, View
from infixdb.explorer.workspace import Workspace, job
from infixdb.timing import process_map as maps
from infixdb.timing.options import MapOptions, Show


def process_map(workspace: Workspace) -> View:
    options = MapOptions(**address.keywords(MapOptions))
    found = _drawn(workspace, options)
    rows = found.paths
    if options.show == "waiting":
        rows = rows.sort("total_waiting_seconds", descending=True, maintain_order=True)
    context = {"map": found, "page": Page.of(rows)}
    return View(context, rows=rows, picture=lambda: found.picture)


@job("Counting the paths")
def figures(workspace: Workspace, activities: int, show: Show) -> maps.ProcessMap:
    with workspace.store.session() as session:
        return maps.process_map(session, MapOptions(activities=activities, show=show))


@job("Drawing the map", is_leased=False)
def _drawn(workspace: Workspace, options: MapOptions) -> maps.ProcessMap:
    found = figures(workspace, options.activities, options.show).redrawn(paths=options.paths)
    _ = found.picture
    return found

"""The process map."""

from bisect import bisect_right
from dataclasses import replace

from infixdb.explorer import address
from infixdb.explorer.views import Page, View
from infixdb.explorer.workspace import Workspace, job
from infixdb.timing import process_map as maps
from infixdb.timing.options import MapOptions


def process_map(workspace: Workspace) -> View:
    options = asked_map()
    found = drawn(workspace, options)
    rows = found.paths
    if options.show == "waiting":
        rows = rows.sort("total_waiting_seconds", descending=True, maintain_order=True)
    context = {"map": found, "page": Page.of(rows), "usual_paths": usual_paths(found)}
    return View(context, rows=rows, picture=lambda: found.picture)


def asked_map() -> MapOptions:
    """The key `of` is that of a list of cases."""
    return MapOptions.taken_from(address.keywords(MapOptions) | {"of": None, "clock": None})


def usual_paths(found: maps.ProcessMap) -> int:
    """The highest percentage that draws no more lines than this map has."""

    def lines(percent: int) -> int:
        return len(found.redrawn(paths=f"{percent}%").lines)

    return max(bisect_right(range(101), len(found.lines), key=lines) - 1, 0)


@job("Counting the paths")
def figures(workspace: Workspace, options: MapOptions) -> maps.ProcessMap:
    with workspace.store.session() as session:
        return maps.process_map(session, options)


@job("Drawing the map", is_leased=False)
def drawn(workspace: Workspace, options: MapOptions) -> maps.ProcessMap:
    found = figures(workspace, replace(options, paths=None)).redrawn(paths=options.paths)
    _ = found.picture
    return found

"""One skeleton, or two side by side, with the controls of the Log Skeleton Visualizer."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl
from flask import request

from infixdb.explorer import address
from infixdb.explorer.differences import differences
from infixdb.explorer.views import Page, Query, View
from infixdb.explorer.workspace import Workspace
from infixdb.options import declared
from infixdb.pictures.svg import Picture
from infixdb.skeleton.graph import Graph, graph_of
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.picture import skeleton_picture
from infixdb.skeleton.sentences import sentence
from infixdb.skeleton.settings import GraphOptions, Settings
from infixdb.skeleton.view import PRIORITY
from infixdb.storage.templates import quote

# The keys of the second skeleton start so.
SECOND = "b_"
_ARGUMENTS = "".join(f",\n    {it.name} := ${it.name}" for it in declared(Settings))
_EVERY_RULE = f"""-- Every rule, also those that the picture leaves out.
FROM log_skeleton(
    log := $log{_ARGUMENTS}
)"""


@dataclass(frozen=True)
class Panel:
    prefix: str
    skeleton: Skeleton
    options: GraphOptions
    query: Query
    beside: Skeleton | None = None

    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.skeleton, self.options, self.beside)

    def picture(self) -> Picture:
        return skeleton_picture(self.graph)


def skeleton(workspace: Workspace) -> View:
    panels, differing = [_panel(workspace, "")], pl.DataFrame()
    second_keys = [key for key in request.args if key.startswith(SECOND)]
    if address.text("compare"):
        # The second starts as a copy of the first.
        first = panels[0]
        second = _panel(workspace, SECOND) if second_keys else replace(first, prefix=SECOND)
        panels = [replace(first, beside=second.skeleton), replace(second, beside=first.skeleton)]
        differing = differences(first.skeleton, second.skeleton)
    toggled = {"compare": None if panels[1:] else 1, "page": None, **dict.fromkeys(second_keys)}
    context = {
        "panels": panels,
        "toggled": address.here(**toggled),
        "page": Page.of(differing),
        "sentence": sentence,
        "activities": workspace.activities,
        "relations": list(PRIORITY),
    }
    saved = panels[-1] if address.text("panel") == SECOND else panels[0]
    tables = {"shown": saved.graph.rules, "all": saved.skeleton.rules, "differences": differing}
    rows = tables[address.choice("rows", tuple(tables))]
    return View("skeleton", saved.query, rows, saved.picture, context)


def _panel(workspace: Workspace, prefix: str) -> Panel:
    settings, given = workspace.stored_skeleton_settings, address.keywords(Settings, prefix)
    # The form sends `chosen`, so that emptying every field does not bring back the stored settings.
    if given or address.text(prefix + "chosen"):
        settings = Settings(**given)
    found, shown = workspace.skeleton(settings), address.keywords(GraphOptions, prefix)
    # A filter or a splitter can take away an activity that was chosen before.
    known = set(found.activities["activity"])
    shown["activities"] = [name for name in shown.get("activities", ()) if name in known] or None
    query = Query.of(_EVERY_RULE, log=quote(workspace.store.name), **vars(settings))
    return Panel(prefix, found, GraphOptions(**shown), query)

"""One skeleton, or two side by side, with the controls of the Log Skeleton Visualizer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl
from flask import request

from infixdb.explorer import address
from infixdb.explorer.differences import differences, rules_only_in
from infixdb.explorer.views import Page, Query, View
from infixdb.explorer.workspace import Workspace
from infixdb.pictures.svg import Picture
from infixdb.skeleton.graph import Graph, graph_of
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.picture import skeleton_picture
from infixdb.skeleton.sentences import sentence
from infixdb.skeleton.settings import Settings
from infixdb.skeleton.view import PRIORITY
from infixdb.storage.templates import quote

# The keys of the second skeleton start so.
SECOND = "b_"
# The form sends `chosen`, so that emptying every field does not bring back the stored settings.
_SETTING_KEYS = ("chosen", "noise", "required", "forbidden", "split", "over", "boundary")
_VIEW_KEYS = ("activities", "relations", "neighbours", "single_arcs")
_EVERY_RULE = """-- Every rule, also those that the picture leaves out.
FROM log_skeleton(
    log := $log, noise := $noise, required := $required, forbidden := $forbidden,
    split := $split, boundary := $boundary
)"""


@dataclass(frozen=True)
class Panel:
    prefix: str
    skeleton: Skeleton
    options: dict[str, Any]  # of its picture
    query: Query

    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.skeleton, **self.options)

    def picture(self) -> Picture:
        return skeleton_picture(self.graph)

    def against(self, other: "Panel") -> "Panel":
        own = rules_only_in(self.skeleton, other.skeleton).drop("confidence")
        comparison = {"highlighted": set(own.rows()), "beside": other.skeleton}
        return replace(self, options=self.options | comparison)


def skeleton(workspace: Workspace) -> View:
    panels, differing = [_panel(workspace, "")], pl.DataFrame()
    second_keys = [key for key in request.args if key.startswith(SECOND)]
    if address.text("compare"):
        # The second starts as a copy of the first.
        first = panels[0]
        second = _panel(workspace, SECOND) if second_keys else replace(first, prefix=SECOND)
        panels = [first.against(second), second.against(first)]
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
    given = {key: address.texts(prefix + key) for key in _SETTING_KEYS + _VIEW_KEYS}
    settings = workspace.stored_skeleton_settings
    if any(given[key] for key in _SETTING_KEYS):
        # A splitter that is half filled in does nothing yet.
        halves = (request.args.getlist(prefix + key) for key in ("split", "over"))
        settings = Settings.of(
            noise=address.text(prefix + "noise") or 0,
            split=list(filter(all, zip(*halves, strict=False))),
            **{key: given[key] for key in ("required", "forbidden", "boundary")},
        )
    found = workspace.skeleton(settings)
    # A filter or a splitter can take away an activity that was chosen before.
    known = set(found.activities["activity"])
    options = {
        "activities": [name for name in given["activities"] if name in known] or None,
        "relations": given["relations"] or None,
        "neighbours": bool(given["neighbours"]),
        "hyper_arcs": not given["single_arcs"],
    }
    query = Query.of(_EVERY_RULE, log=quote(workspace.store.name), **settings.values())
    return Panel(prefix, found, options, query)

"""One skeleton, or two side by side, with the controls of the Log Skeleton Visualizer."""

from dataclasses import dataclass
from typing import Any

from flask import request

from infixdb.explorer import address
from infixdb.explorer.views import Query, View
from infixdb.explorer.workspace import Workspace
from infixdb.pictures.svg import Picture
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.settings import Settings
from infixdb.skeleton.view import PRIORITY
from infixdb.storage.templates import quote

# The keys of the second skeleton start so.
SECOND = "b_"
_SETTING_KEYS = ("noise", "required", "forbidden", "split", "over", "boundary")
_VIEW_KEYS = ("activities", "relations", "neighbours", "single_arcs")


@dataclass(frozen=True)
class Panel:
    prefix: str
    skeleton: Skeleton
    options: dict[str, Any]  # of its picture
    query: Query

    def picture(self) -> Picture:
        return self.skeleton.draw(**self.options)


def skeleton(workspace: Workspace) -> View:
    is_compared = any(key.startswith(SECOND) for key in request.args)
    panels = [_panel(workspace, prefix) for prefix in ("", SECOND)[: 1 + is_compared]]
    # Comparing starts from a copy of the first skeleton, and ends by dropping the second.
    second = {SECOND + key: address.texts(key) for key in _SETTING_KEYS + _VIEW_KEYS}
    toggled = (
        dict.fromkeys([*second, SECOND + "shown"])
        if is_compared
        else second | {SECOND + "shown": 1}
    )
    context = {
        "panels": panels,
        "toggled": address.here(**toggled),
        "activities": workspace.activities,
        "relations": list(PRIORITY),
    }
    saved = panels[-1] if address.text("panel") == SECOND else panels[0]
    return View("skeleton", saved.query, saved.skeleton.rules, saved.picture, context)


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
    query = Query.of("explorer/skeleton", log=quote(workspace.store.name), **settings.values())
    return Panel(prefix, found, options, query)

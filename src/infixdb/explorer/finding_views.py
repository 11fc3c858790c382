"""The overview and the findings."""

import polars as pl
from flask import g

from infixdb.analysis import contrast as contrasts
from infixdb.analysis.findings import Contrast
from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.outcomes import MAX_OUTCOMES
from infixdb.explorer import address
from infixdb.explorer.pattern_views import mined, mining_commands
from infixdb.explorer.time_views import costliest_waits
from infixdb.explorer.views import Query, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.options import declared
from infixdb.pictures.draw import draw_rows
from infixdb.report.contents import FREQUENT_VARIANTS
from infixdb.storage.store import Store
from infixdb.storage.templates import Slot, render

# Never a condition, since no SQL comes from a request.
_ASKED = ("measure", "outcome")
_FINDINGS = Query.of("FROM findings ORDER BY finding")


def overview(workspace: Workspace) -> View:
    variants = workspace.overview["variants"]
    rows, query = pl.DataFrame(variants), Query(FREQUENT_VARIANTS, {"limit": len(variants)})
    context = {
        "contrast": later(lambda: contrast(workspace)),
        "waits": later(lambda: costliest_waits(workspace)),
    }
    return View(context, query, rows, lambda: draw_rows(variants))


def findings(workspace: Workspace) -> View:
    g.form["measures"], g.form["outcomes"] = _askable(workspace)
    found, commands = contrast(workspace), mining_commands(workspace)
    if commands or not _is_stored(workspace):
        commands.append(workspace.command("contrast", options=_question(workspace)))
    drawn = found.table.drop_nulls("pattern_id").rename({"item": "pattern"}).to_dicts()
    picture = (lambda: draw_rows(drawn)) if drawn else None
    return View({"contrast": found}, _FINDINGS, found.table, picture, commands=commands)


@job("Reading the attributes")
def _askable(workspace: Workspace) -> tuple[list[str], list[str]]:
    """The columns that can be a measure, and an outcome. Both differ among the closed cases."""
    kinds = workspace.column_kinds
    columns: list[Slot] = list(kinds)
    with workspace.store.session() as session:
        counts = session.row(render("explorer/value_counts", columns=columns))
    measures = [
        name
        for name, it in counts.items()
        if it["values"] > 1 and (kinds[name] == "number" or it["type"] == "BOOLEAN")
    ]
    return measures, [name for name, it in counts.items() if 1 < it["or_null"] <= MAX_OUTCOMES]


def contrast(workspace: Workspace) -> Contrast:
    store = mined(workspace)
    is_stored = _is_stored(workspace) and store == workspace.store
    return _contrast(workspace, store, _question(workspace), is_stored)


def _is_stored(workspace: Workspace) -> bool:
    return "contrast" in workspace.settings and not any(map(address.text, _ASKED))


def _question(workspace: Workspace) -> ContrastOptions:
    """Other patterns and cases answer the stored one, unless the address asks another."""
    stored = workspace.whole.settings.get("contrast", {})
    asked = {key: address.text(key) for key in _ASKED if address.text(key)}
    kept = {it.name: stored.get(it.name) for it in declared(ContrastOptions)}
    if "measure" in asked:
        kept |= {"where": None, "label": None}
    return ContrastOptions.as_written(**kept | asked)


@job("Contrasting the cases")
def _contrast(_: Workspace, store: Store, options: ContrastOptions, is_stored: bool) -> Contrast:
    with store.session() as session:
        if is_stored and (found := contrasts.stored(session)):
            return found
        return contrasts.tried(session, options)

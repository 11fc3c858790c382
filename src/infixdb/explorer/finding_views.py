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
from infixdb.pictures.draw import draw_rows
from infixdb.report.contents import FREQUENT_VARIANTS
from infixdb.steps import timing
from infixdb.steps.current import run_step
from infixdb.storage.store import Store
from infixdb.storage.templates import Slot, render
from infixdb.timing.options import CausesOptions

# Never a condition, since no SQL comes from a request.
_ASKED = ("measure", "outcome", "start_at", "end_at", "clock")
_FINDINGS = Query.of("FROM findings ORDER BY finding")


def overview(workspace: Workspace) -> View:
    variants = workspace.overview["variants"]
    rows, query = pl.DataFrame(variants), Query(FREQUENT_VARIANTS, {"limit": len(variants)})
    context = {
        "contrast": later(lambda: contrast(workspace)),
        "waits": later(lambda: costliest_waits(workspace)),
        "asked": _asked(),
    }
    return View(context, query, rows, lambda: draw_rows(variants))


def findings(workspace: Workspace) -> View:
    g.form["question"] = _question(workspace)
    g.form["measures"], g.form["outcomes"] = _askable(workspace)
    found, commands = contrast(workspace), mining_commands(workspace)
    if planned := _planned(workspace):
        commands.append(workspace.command("causes", options=planned))
    if commands or not _is_stored(workspace):
        commands.append(workspace.command("contrast", options=g.form["question"]))
    drawn = found.table.filter(kind="pattern").rename({"item": "pattern"}).to_dicts()
    picture = (lambda: draw_rows(drawn)) if drawn else None
    context = {"contrast": found, "asked": _asked()}
    return View(context, _FINDINGS, found.table, picture, commands=commands)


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
    workspace.require_closed("Finding what sets cases apart")
    store = mined(workspace)
    is_stored = _is_stored(workspace) and store == workspace.store
    return _contrast(workspace, store, _question(workspace), is_stored, _planned(workspace))


def _is_stored(workspace: Workspace) -> bool:
    return "contrast" in workspace.settings and not _asked()


def _asked() -> dict[str, str | None]:
    """The form sends `asked`, so that an empty field does not bring back what is stored."""
    keys = ("asked", *_ASKED)
    return {it: address.text(it) for it in keys if address.text(it) or address.text("asked")}


def _question(workspace: Workspace) -> ContrastOptions:
    """Other patterns and cases answer the stored one, unless the address asks another."""
    values = workspace.whole.settings.get("contrast", {}) | _asked()
    if address.text("measure") and values.get("where"):
        values |= {"where": None, "label": None}
    return ContrastOptions.taken_from({key: it for key, it in values.items() if it is not None})


def _planned(workspace: Workspace) -> CausesOptions | None:
    """The activities that were named as planned, which a trial log with other patterns lacks."""
    record = workspace.whole.records.get("causes")
    named = ((record and record.options) or {}).get("planned", ())
    planned = [it for it in named if it in workspace.activities]
    return CausesOptions(planned=planned) if planned and mining_commands(workspace) else None


@job("Contrasting the cases")
def _contrast(
    _: Workspace,
    store: Store,
    options: ContrastOptions,
    is_stored: bool,
    planned: CausesOptions | None,
) -> Contrast:
    if planned and store.settings("causes") is None:
        run_step(store, timing.causes, planned)
    with store.session() as session:
        if is_stored and (found := contrasts.stored(session)):
            return found
        return contrasts.tried(session, options)

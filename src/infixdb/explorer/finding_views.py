"""The overview, the findings, and the comparison of two logs."""

from typing import Any

import polars as pl

from infixdb.analysis import contrast as contrasts
from infixdb.analysis.case_rules import WORDS
from infixdb.analysis.changes import described
from infixdb.analysis.findings import Contrast
from infixdb.analysis.options import CompareOptions, ContrastOptions
from infixdb.analysis.outcomes import closed_cases
from infixdb.explorer import address
from infixdb.explorer.pattern_views import mined
from infixdb.explorer.views import Query, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.options import declared
from infixdb.pictures.draw import draw_rows
from infixdb.report.contents import FREQUENT_VARIANTS, longest_waits
from infixdb.steps import analysis
from infixdb.steps.current import run_step
from infixdb.storage.store import Store

KEPT_RULES = dict(zip(("followed", "preceded", "without"), WORDS, strict=True))
_FINDINGS = Query.of("FROM findings ORDER BY finding")


def overview(workspace: Workspace) -> View:
    variants = workspace.overview["variants"]
    rows, query = pl.DataFrame(variants), Query(FREQUENT_VARIANTS, {"limit": len(variants)})
    context = {
        "contrast": later(lambda: contrast(workspace)),
        "waits": later(lambda: _waits(workspace)),
    }
    return View(context, query, rows, lambda: draw_rows(variants))


def findings(workspace: Workspace) -> View:
    found = contrast(workspace)
    drawn = found.table.drop_nulls("pattern_id").rename({"item": "pattern"}).to_dicts()
    picture = (lambda: draw_rows(drawn)) if drawn else None
    return View({"contrast": found}, _FINDINGS, found.table, picture)


def contrast(workspace: Workspace) -> Contrast:
    """Other patterns answer the same question: the stored one, unless the address asks another."""
    store, stored = mined(workspace), workspace.settings.get("contrast", {})
    # Never a condition, since no SQL comes from a request.
    asked = {key: address.text(key) for key in ("measure", "outcome") if address.text(key)}
    is_stored = bool(stored) and not asked and store == workspace.store
    kept = {it.name: stored.get(it.name) for it in declared(ContrastOptions)}
    if "measure" in asked:
        kept |= {"where": None, "label": None}
    return _contrast(workspace, store, ContrastOptions.as_written(**kept | asked), is_stored)


@job("Contrasting the cases")
def _contrast(_: Workspace, store: Store, options: ContrastOptions, is_stored: bool) -> Contrast:
    with store.session() as session:
        if is_stored and (found := contrasts.stored(session)):
            return found
        return contrasts.tried(session, options)


@job("Adding up the waits")
def _waits(workspace: Workspace) -> list[dict[str, Any]]:
    return longest_waits(workspace.store)


def compare(workspace: Workspace) -> View:
    others = [name for name in workspace.explorer.logs if name != workspace.name]
    if not others:
        return View({"against": None})
    stored = workspace.settings.get("compare", {}).get("against")
    against = address.choice("against", tuple(sorted(others, key=lambda name: name != stored)))
    other = workspace.explorer.workspace(against)
    rows, settings, shared = _differences(workspace, other)
    _, _, sentences, note = described(rows, workspace.name, settings)
    found = [
        row | {"sentences": words, "behind": behind(row["kind"], row["item"], workspace, other)}
        for row, (_, *words) in zip(rows.drop_nulls("finding").to_dicts(), sentences, strict=True)
    ]
    context = {"against": against, "totals": settings["totals"], "differences": found, "note": note}
    return View(
        context | {"shared": shared, "sides": (workspace, other)},
        Query.of("FROM differences"),
        rows,
    )


@job("Comparing the logs")
def _differences(
    workspace: Workspace, other: Workspace
) -> tuple[pl.DataFrame, dict[str, Any], int]:
    """The last is how many of the compared cases are in both logs."""
    closed = []
    for side in (workspace, other):
        with side.store.session() as session:
            closed.append(closed_cases(session).select("case_id", "duration_seconds"))
    shared = closed[0].join(closed[1], closed[0].columns, "semi")
    trial = workspace.trial()
    rows = run_step(trial, analysis.compare, CompareOptions(other))
    return rows, trial.require("compare"), len(shared)


def behind(kind: str, item: str, *sides: Workspace) -> dict[str, str]:
    """The selection of the cases that a difference counts, in either log."""
    if kind == "pattern":
        return {"of": "containing", "search": item}
    names = {name for side in sides for name in side.activities}
    rules = {of: WORDS[relation] for of, relation in KEPT_RULES.items()}
    wordings = {"wait": {"wait": "{} -> {}"}, "rule": rules}.get(kind, {})
    for of, words in wordings.items():
        for source in sorted(names):
            target = item.removeprefix(words.format(source, ""))
            if target in names and words.format(source, target) == item:
                return {"of": of, "source": source, "target": target}
    return {"of": kind, "activity": item}

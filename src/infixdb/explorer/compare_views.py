"""The comparison with the rest of the cases, or with another log."""

from typing import Any

import polars as pl

from infixdb.analysis.case_rules import WORDS
from infixdb.analysis.changes import described
from infixdb.analysis.options import CompareOptions
from infixdb.analysis.outcomes import closed_cases
from infixdb.explorer import address
from infixdb.explorer.chosen import rest_of
from infixdb.explorer.views import Query, View
from infixdb.explorer.workspace import Workspace, job
from infixdb.steps import analysis
from infixdb.steps.current import run_step

KEPT_RULES = dict(zip(("followed", "preceded", "without"), WORDS, strict=True))


def compare(workspace: Workspace) -> View:
    whole = workspace.whole
    others = [name for name in workspace.explorer.logs if name != whole.name]
    if workspace.is_whole and not others:
        return View({"sides": None})
    if workspace.is_whole or address.text("against"):
        stored = whole.settings.get("compare", {}).get("against")
        against = address.choice("against", tuple(sorted(others, key=lambda it: it != stored)))
        other, there = (
            workspace.explorer.workspace(against),
            {"log": against, **address.no_choice()},
        )
    else:
        other, there = rest_of(workspace), {"only_rest": None if address.text("only_rest") else "1"}
    rows, settings, shared = _differences(workspace, other)
    _, _, sentences, note = described(rows, workspace.name, settings)
    found = [
        row | {"sentences": words, "behind": behind(row["kind"], row["item"], workspace, other)}
        for row, (_, *words) in zip(rows.drop_nulls("finding").to_dicts(), sentences, strict=True)
    ]
    context = {"totals": settings["totals"], "differences": found, "note": note, "shared": shared}
    commands = [it for it in other.commands if it not in workspace.commands]
    commands.append(workspace.command("compare", options=CompareOptions(other.name)))
    context["sides"] = (workspace, {}), (other, there)
    return View(context, Query.of("FROM differences"), rows, commands=commands)


@job("Comparing the logs")
def _differences(
    workspace: Workspace, other: Workspace
) -> tuple[pl.DataFrame, dict[str, Any], int]:
    """The last is how many of the compared cases are in both logs."""
    closed = []
    for side in (workspace, other):
        side.require_closed("Each side of a comparison")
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

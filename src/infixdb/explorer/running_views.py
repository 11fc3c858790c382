"""The open cases, with those at risk first."""

from typing import Any, NamedTuple

import polars as pl

from infixdb.errors import InfixError, OptionError
from infixdb.explorer.views import Listed, Page, Query, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.extras import require_extra
from infixdb.phrases import duration, percent
from infixdb.prediction.summary import sentences
from infixdb.steps import conformance, prediction
from infixdb.steps.current import run_step
from infixdb.storage import runs
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, quote, render

RISKS = {"deadline": "Likely to miss a deadline", "slow": "Likely to be slow"}
# A case is slow if it takes longer than this share of the closed ones.
USUAL = 0.9
_LEADS = {"Sooner": "Less to go than most", "Later": "More to go than most"}
_OPEN = Sql("FROM open_case_ids")


class Running(NamedTuple):
    rows: pl.DataFrame
    query: Query
    # How far the predictions can be trusted.
    remark: str


def running(workspace: Workspace) -> View:
    if not workspace.overview["totals"]["open_cases"]:
        return View({"page": None})
    predicted = later(lambda: _running(workspace, True))
    found = _best(workspace) if predicted == "" else predicted
    if isinstance(found, str):
        found = _running(workspace, False)._replace(remark=found)
    context = {
        "page": Page.of(found.rows),
        "remark": found.remark,
        "is_predicted": found is predicted,
        "risks": {it: (words, len(found.rows.filter(risk=it))) for it, words in RISKS.items()},
    }
    commands = [workspace.command("predict")] * ("predict" not in workspace.settings)
    query = found.query if workspace.is_whole else None
    return View(context, query, found.rows, commands=commands)


def _best(workspace: Workspace) -> Running:
    try:
        return _running(workspace, True)
    except OptionError:
        return _running(workspace, False)


@job("Finding the cases")
def at_risk(workspace: Workspace, risk: str | None, is_predicted: bool) -> Listed:
    rows = _running(workspace, is_predicted).rows.with_row_index("rank", 1)
    return Listed((rows.filter(risk=risk) if risk else rows).select("case_id", "rank", "why"))


@job("Predicting")
def _running(workspace: Workspace, is_predicted: bool) -> Running:
    """Chosen cases keep what is predicted for them from the whole log."""
    if not workspace.is_whole:
        found = _running(workspace.whole, is_predicted)
        with workspace.store.session() as session:
            own = found.rows.join(
                session.query(_OPEN).pl(), "case_id", "semi", maintain_order="left"
            )
        return found._replace(rows=own)
    store = workspace.store
    if "predict" not in workspace.settings:
        store = _with_deadlines(workspace)
        if is_predicted:
            _predict(store)
    values = {"now": workspace.settings["load"].get("now"), "usual": USUAL}
    query = Query(render("explorer/running"), values)
    with store.session() as session:
        rows, remark = query.rows(session), " ".join(sentences(session)) if is_predicted else ""
    why = pl.Series("why", map(_why, rows.to_dicts()), pl.String)
    return Running(rows.with_columns(why), query, remark)


def _with_deadlines(whole: Workspace) -> Store:
    """A trial log with what the stored check found due, and no predictions yet."""
    with (trial := whole.trial()).session() as session:
        tables = (*conformance.check.tables, *prediction.predict.tables)
        Schema(session).create(it for it in tables if it.kind == "TABLE")
        if "check" in whole.settings:
            for name in ("case_findings", "checked_rules"):
                source = quote((whole.store.catalog, whole.store.name, name))
                session.run(Sql(f"INSERT INTO {name} BY NAME FROM {source}"))
            runs.record(session, "check", whole.settings["check"])
    return trial


def _predict(trial: Store) -> None:
    try:
        require_extra("predict")
    except InfixError as error:
        raise OptionError(str(error)) from error
    run_step(trial, prediction.predict, prediction.PredictOptions())


def _why(row: dict[str, Any]) -> str:
    said = []
    if row["miss_chance"] is not None:
        chance = f"A chance of {percent(row['miss_chance'])} to miss “{row['rule']}”"
        said += [f"{chance}, due {row['due_time']:%Y-%m-%d %H:%M} UTC", row["miss_reason"]]
    elif row["rule"]:
        said.append(f"“{row['rule']}” is due {row['due_time']:%Y-%m-%d %H:%M} UTC")
    if row["risk"] == "slow":
        takes = "Likely to take" if row["remaining_seconds"] else "Has taken"
        usual = f"{USUAL:.0%} of the closed cases took up to {duration(row['usual_seconds'])}"
        said.append(f"{takes} {duration(row['total_seconds'])} in all, and {usual}")
    if row["risk"] != "deadline" and row["reason"]:
        # The reason is about the time to go, and not about the risk.
        lead, _, signs = row["reason"].partition(": ")
        said.append(f"{_LEADS.get(lead, lead)}: {signs}" if signs else "")
    return " ".join(f"{it.rstrip('.')}." for it in dict.fromkeys(said) if it)

"""The trend with its changes, and the waits by cause."""

from typing import Any

import polars as pl

from infixdb.explorer import address
from infixdb.explorer.views import Page, Query, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.report.contents import longest_waits
from infixdb.steps import timing, trends
from infixdb.steps.current import run_step
from infixdb.storage import runs
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, render
from infixdb.timing.options import CausesOptions
from infixdb.timing.reasons import CAUSES, explained_waits
from infixdb.trends.trend import Trend, stored

_SHOWN_WAITS = 10
_PERIODS = Query.of("FROM periods ORDER BY period_start")
_PATH_CAUSES = Sql("FROM path_causes ORDER BY seconds DESC, path_id")


def time(workspace: Workspace) -> View:
    options = _asked(workspace)
    trend = _trend(workspace, options)
    context = {"trend": trend, "page": Page.of(trend.periods)}
    context["waits"] = later(lambda: _waits_by_cause(workspace))
    rows = _waits_by_cause(workspace)["all"] if address.text("panel") else trend.periods
    commands = (
        [] if _is_stored(workspace, options) else [workspace.command("trend", options=options)]
    )
    return View(context, _PERIODS, rows, lambda: trend.picture, commands=commands)


def _asked(workspace: Workspace) -> trends.TrendOptions:
    record = workspace.whole.records.get("trend")
    return trends.TrendOptions.taken_from(
        address.keywords(trends.TrendOptions) or (record and record.options) or {}
    )


def _is_stored(workspace: Workspace, options: trends.TrendOptions) -> bool:
    settings = workspace.settings.get("trend")
    return settings is not None and options.every in (None, settings["every"])


@job("Following the cases over time")
def _trend(workspace: Workspace, options: trends.TrendOptions) -> Trend:
    with workspace.store.session() as session:
        found = stored(session) if _is_stored(workspace, options) else None
    return found or run_step(workspace.trial(), trends.trend, options)


@job("Finding why cases wait")
def with_causes(workspace: Workspace) -> Store:
    if "causes" in workspace.settings:
        return workspace.store
    if workspace.is_whole:
        run_step(trial := workspace.trial(), timing.causes, CausesOptions())
        return trial
    whole = with_causes(workspace.whole)
    tables = {it: (whole.catalog, whole.name, it) for it in ("wait_causes", "path_causes")}
    with (trial := workspace.trial()).session() as session:
        session.run(render("explorer/chosen_causes", **tables))
        runs.record(session, "causes", {})
    return trial


@job("Adding up the waits")
def costliest_waits(workspace: Workspace) -> list[dict[str, Any]]:
    """With their causes, if those are stored."""
    is_explained = "causes" in workspace.whole.settings
    return longest_waits(with_causes(workspace) if is_explained else workspace.store)


@job("Adding up the waits")
def _waits_by_cause(workspace: Workspace) -> dict[str, Any]:
    with with_causes(workspace).session() as session:
        paths, costliest = session.query(_PATH_CAUSES).pl(), explained_waits(session, _SHOWN_WAITS)
    paths = paths.select("source", "target", "seconds", *(f"{it}_seconds" for it in CAUSES))
    totals = paths.select(pl.sum(f"{cause}_seconds").alias(cause) for cause in CAUSES)
    return {"all": paths, "costliest": costliest, "totals": totals.row(0, named=True)}

"""A skeleton with its rules as sentences, or two side by side, and the stored check."""

import re
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from flask import request

from infixdb.explorer import address
from infixdb.explorer.chosen import among
from infixdb.explorer.differences import differences
from infixdb.explorer.views import Page, Query, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.options import declared
from infixdb.pictures.svg import Picture
from infixdb.report.broken_rules import (
    MAX_ACTIVITIES,
    NEARLY_ALWAYS_NOISE,
    broken_rules,
    check_against_itself,
)
from infixdb.skeleton import discover
from infixdb.skeleton.broken import ranked_broken_rules
from infixdb.skeleton.graph import Graph, graph_of
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.picture import skeleton_picture
from infixdb.skeleton.settings import GraphOptions, Settings
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, quote

# The keys of the second skeleton start so.
SECOND = "b_"
_ARGUMENTS = "".join(f",\n    {it.name} := ${it.name}" for it in declared(Settings))
_EVERY_RULE = f"""FROM log_skeleton(
    log := $log{_ARGUMENTS}
)"""
_OBLIGATIONS = Sql(
    "SELECT rule, count(DISTINCT case_id) AS cases FROM obligations GROUP BY rule "
    "ORDER BY cases DESC, rule"
)
_BROKEN = Sql("SELECT rule, count(DISTINCT case_id) AS cases FROM violations GROUP BY rule")
_OWN_RULES = Sql("SELECT *, broken_count AS cases FROM checked_rules ORDER BY cases DESC, rule_id")
_RULE = ["relation", "source", "target"]


@dataclass(frozen=True)
class Panel:
    prefix: str
    skeleton: Skeleton
    options: GraphOptions
    # The activities that were to be shown, and that the skeleton lacks.
    lacking: list[str]
    graph: Graph
    picture: Picture
    query: Query


@dataclass(frozen=True, eq=False)
class Check:
    """A trial log that has been checked against its own skeleton."""

    store: Store
    broken: pl.DataFrame
    # Those of the broken rules that others do not merely echo, with what matters first.
    telling: pl.DataFrame
    obligations: pl.DataFrame


def skeleton(workspace: Workspace) -> View:
    prefixes = ["", SECOND] if address.text("compare") else [""]
    learnt = [_learnt(workspace, settings(workspace, prefix)) for prefix in prefixes]
    besides = learnt[::-1] if learnt[1:] else [None]
    panels = [_panel(workspace, *it) for it in zip(prefixes, learnt, besides, strict=True)]
    saved = panels[-1] if address.text("panel") == SECOND else panels[0]
    second_keys = [key for key in request.args if key.startswith(SECOND)]
    toggled = {"compare": None if panels[1:] else 1, "page": None, **dict.fromkeys(second_keys)}
    context: dict[str, Any] = {"panels": panels, "toggled": address.here(**toggled)}

    def listed() -> pl.DataFrame:
        if panels[1:]:
            return _searched(_differences(workspace, *learnt))
        return _searched(_sentences(workspace, learnt[0], panels[0].options))

    if not panels[1:]:
        context["check"] = later(lambda: _check_if_small(workspace, learnt[0]))
        context["checked_by"] = _lenient(learnt[0].settings)
        context["stored"] = later(lambda: _stored_check(workspace))
    context["page"] = later(lambda: Page.of(listed()))
    tables = {"drawn": saved.graph.rules, "all": saved.skeleton.rules}
    wanted, rows = address.choice("rows", ("listed", *tables)), None
    if address.text("format") == "csv":
        rows = tables[wanted] if wanted in tables else listed()
    return View(context, saved.query, rows, lambda: saved.picture)


def _searched(listed: pl.DataFrame) -> pl.DataFrame:
    for word in (address.text("search") or "").lower().split():
        listed = listed.filter(pl.col("rule").str.to_lowercase().str.contains(word, literal=True))
    return listed


def _lenient(learnt: Settings) -> Settings:
    """No case breaks the skeleton that was learnt from it without noise."""
    return replace(learnt, noise=learnt.noise or NEARLY_ALWAYS_NOISE)


def _check_if_small(workspace: Workspace, found: Skeleton) -> Check | None:
    is_small = len(found.activities) <= MAX_ACTIVITIES
    return checked(workspace, _lenient(found.settings)) if is_small else None


def settings(workspace: Workspace, prefix: str = "") -> Settings:
    stored = workspace.whole.settings.get("skeleton", {})
    return Settings.taken_from(address.asked(Settings, stored, prefix))


def _shown(found: Skeleton, prefix: str) -> tuple[GraphOptions, list[str]]:
    """A splitter's parts stand in for their activity. Also the chosen ones that a filter took."""
    shown, known = dict(address.asked(GraphOptions, {}, prefix)), found.activities["activity"]
    parts = {
        name: [it for it in known if re.fullmatch(rf"{re.escape(name)}(\.[01])*", it)]
        or [it for it in known if re.fullmatch(rf"{re.escape(it)}(\.[01])+", name)]
        for name in shown.get("activities", ())
    }
    names = [it for name in parts for it in ([name] if name in known else parts[name])]
    shown["activities"] = list(dict.fromkeys(names)) or None
    return GraphOptions(**shown), [name for name in parts if not parts[name]]


def _panel(workspace: Workspace, prefix: str, found: Skeleton, beside: Skeleton | None) -> Panel:
    query = Query.of(_EVERY_RULE, log=quote(workspace.name), **vars(found.settings))
    options, lacking = _shown(found, prefix)
    return Panel(prefix, found, options, lacking, *_drawn(workspace, found, options, beside), query)


@job("Discovering the log skeleton")
def _learnt(workspace: Workspace, asked: Settings) -> Skeleton:
    stored = workspace.settings.get("skeleton")
    with workspace.store.session() as session:
        is_stored = stored and asked == Settings.taken_from(stored)
        if is_stored:
            return discover.stored(session)
        discover.prepare(session, asked)
        return discover.learn(session, asked)


@job("Drawing the rules", is_leased=False)
def _drawn(
    _: Workspace, found: Skeleton, options: GraphOptions, beside: Skeleton | None
) -> tuple[Graph, Picture]:
    graph = graph_of(found, options, beside)
    return graph, skeleton_picture(graph)


@job("Checking the cases")
def checked(workspace: Workspace, asked: Settings) -> Check:
    trial = workspace.trial()
    check_against_itself(trial, asked)
    with trial.session() as session:
        broken, obligations = (
            session.query(it).pl() for it in ("skeleton/broken_rules", _OBLIGATIONS)
        )
        return Check(trial, broken, ranked_broken_rules(session), obligations)


@job("Comparing the rules", is_leased=False)
def _differences(_: Workspace, first: Skeleton, second: Skeleton) -> pl.DataFrame:
    return differences(first, second)


@job("Ranking the rules", is_leased=False)
def _sentences(workspace: Workspace, found: Skeleton, options: GraphOptions) -> pl.DataFrame:
    """`rule`, and the `cases` that break it. The broken rules that tell most come first."""
    view = {name: getattr(options, name) for name in ("activities", "relations", "neighbours")}
    ranked = _one_way(found.ranked(**view)).select("rule", *_RULE)
    if (check := _check_if_small(workspace, found)) is None:
        return ranked.select("rule", cases=pl.lit(None, pl.Int64))
    telling, ends = _one_way(check.telling), pl.col("source", "target")
    if options.activities:
        telling = telling.filter(pl.any_horizontal(ends.is_in(list(options.activities))))
    if options.relations:
        telling = telling.filter(pl.col("relation").is_in(list(options.relations)))
    others = ranked.join(telling, _RULE, "anti", maintain_order="left")
    others = others.join(_one_way(check.broken), _RULE, "left", maintain_order="left").select(
        rule=pl.coalesce("rule_right", "rule"), cases=pl.col("cases").fill_null(0)
    )
    return pl.concat([telling.select("rule", "cases"), others]).unique("rule", maintain_order=True)


def _one_way(rules: pl.DataFrame) -> pl.DataFrame:
    """A check names an exclusion both ways round."""
    excludes, ends = pl.col("relation") == "not_coexistence", ("source", "target")
    return rules.with_columns(
        source=pl.when(excludes).then(pl.min_horizontal(ends)).otherwise("source"),
        target=pl.when(excludes).then(pl.max_horizontal(ends)).otherwise("target"),
    ).filter(~excludes | pl.struct(_RULE).is_first_distinct())


def with_stored_check(workspace: Workspace) -> Store:
    workspace.whole.store.require("check")
    return among(workspace, workspace.whole.store, "violations", "obligations")


@job("Reading the stored check")
def _stored_check(workspace: Workspace) -> dict[str, Any] | None:
    """Its `rules` have the `cases` that break them. Other figures are of the whole log."""
    whole = workspace.whole
    if (found := broken_rules(whole.store, None)) is None:
        return None
    with whole.store.session() as session:
        rules = session.query(_OWN_RULES).pl()
        # Format 1 had no such view, and it gives way to the user's own.
        has_obligations = "obligations" in Schema(session).ours()
    if rules.is_empty():
        rules = pl.DataFrame(found["rules"], {"rule": str, "cases": int}, orient="row")
    with with_stored_check(workspace).session() as session:
        obligations = session.query(_OBLIGATIONS).pl() if has_obligations else pl.DataFrame()
        if not workspace.is_whole:
            counts = rules.drop("cases").join(session.query(_BROKEN).pl(), "rule", "left")
            rules = counts.with_columns(pl.col("cases").fill_null(0)).sort(-pl.col("cases"), "rule")
    return {"origin": found["origin"], "rules": rules.to_dicts(), "obligations": obligations}

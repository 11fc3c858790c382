"""A skeleton with its rules as sentences, or two side by side, and the stored check."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from flask import request

from infixdb.explorer import address
from infixdb.explorer.differences import differences
from infixdb.explorer.views import Page, Query, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.options import declared
from infixdb.pictures.svg import Picture
from infixdb.report.broken_rules import MAX_ACTIVITIES, broken_rules, check_against_itself
from infixdb.skeleton import discover
from infixdb.skeleton.broken import ranked_broken_rules
from infixdb.skeleton.graph import Graph, graph_of
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.picture import skeleton_picture
from infixdb.skeleton.sentences import sentence
from infixdb.skeleton.settings import GraphOptions, Settings
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, quote

# The keys of the second skeleton start so.
SECOND = "b_"
_ARGUMENTS = "".join(f",\n    {it.name} := ${it.name}" for it in declared(Settings))
_EVERY_RULE = f"""-- Every rule, also those that the picture leaves out.
FROM log_skeleton(
    log := $log{_ARGUMENTS}
)"""
_OBLIGATIONS = Sql(
    "SELECT rule, count(DISTINCT case_id) AS cases FROM obligations GROUP BY rule "
    "ORDER BY cases DESC, rule"
)
_OWN_RULES = Sql("FROM checked_rules ORDER BY broken_count DESC, rule_id")


@dataclass(frozen=True)
class Panel:
    prefix: str
    skeleton: Skeleton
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
    tables = {"shown": saved.graph.rules, "all": saved.skeleton.rules}
    second_keys = [key for key in request.args if key.startswith(SECOND)]
    toggled = {"compare": None if panels[1:] else 1, "page": None, **dict.fromkeys(second_keys)}
    context = {"panels": panels, "toggled": address.here(**toggled), "sentence": sentence}
    wanted = address.choice("rows", (*tables, "differences" if panels[1:] else "sentences"))
    if panels[1:]:
        tables["differences"] = differences(*learnt)
        context["page"] = Page.of(tables["differences"])
    else:
        check = context["check"] = later(lambda: _check_if_small(workspace, learnt[0]))
        context["page"] = (
            check
            if isinstance(check, str)
            else later(lambda: Page.of(_searched(workspace, learnt[0])))
        )
        context["stored"] = later(lambda: _stored_check(workspace))
    rows = tables[wanted] if wanted in tables else _searched(workspace, learnt[0])
    return View(context, saved.query, rows, lambda: saved.picture)


def _searched(workspace: Workspace, found: Skeleton) -> pl.DataFrame:
    listed = _sentences(workspace, found, _shown(found, ""))
    for word in (address.text("search") or "").lower().split():
        listed = listed.filter(pl.col("rule").str.to_lowercase().str.contains(word, literal=True))
    return listed


def _check_if_small(workspace: Workspace, found: Skeleton) -> Check | None:
    return checked(workspace, found.settings) if len(found.activities) <= MAX_ACTIVITIES else None


def settings(workspace: Workspace, prefix: str = "") -> Settings:
    return Settings.taken_from(
        address.asked(Settings, workspace.settings.get("skeleton", {}), prefix)
    )


def _shown(found: Skeleton, prefix: str) -> GraphOptions:
    shown, known = dict(address.asked(GraphOptions, {}, prefix)), set(found.activities["activity"])
    # A filter or a splitter can take away an activity that was chosen before.
    shown["activities"] = [name for name in shown.get("activities", ()) if name in known] or None
    return GraphOptions(**shown)


def _panel(workspace: Workspace, prefix: str, found: Skeleton, beside: Skeleton | None) -> Panel:
    query = Query.of(_EVERY_RULE, log=quote(workspace.name), **vars(found.settings))
    return Panel(prefix, found, *_drawn(workspace, found, _shown(found, prefix), beside), query)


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


@job("Ranking the rules", is_leased=False)
def _sentences(workspace: Workspace, found: Skeleton, options: GraphOptions) -> pl.DataFrame:
    """`rule`, and the `cases` that break it. The broken rules that tell most come first."""
    view = {name: getattr(options, name) for name in ("activities", "relations", "neighbours")}
    ranked = found.ranked(**view).select("rule", "relation", "source", "target")
    if (check := _check_if_small(workspace, found)) is None:
        return ranked.select("rule", cases=pl.lit(None, pl.Int64))
    telling, ends = check.telling, pl.col("source", "target")
    if options.activities:
        telling = telling.filter(pl.any_horizontal(ends.is_in(list(options.activities))))
    if options.relations:
        telling = telling.filter(pl.col("relation").is_in(list(options.relations)))
    # A check may name the two activities of an exclusion the other way round.
    exclusions = check.broken.filter(relation="not_coexistence")
    broken = pl.concat([check.broken, exclusions.with_columns(source="target", target="source")])
    others = ranked.join(broken, ["relation", "source", "target"], "left", maintain_order="left")
    others = others.select(
        rule=pl.coalesce("rule_right", "rule"), cases=pl.col("cases").fill_null(0)
    )
    return pl.concat([telling.select("rule", "cases"), others]).unique("rule", maintain_order=True)


@job("Reading the stored check")
def _stored_check(workspace: Workspace) -> dict[str, Any] | None:
    if "check" not in workspace.settings:
        return None
    with workspace.store.session() as session:
        own, obligations = session.query(_OWN_RULES).pl(), pl.DataFrame()
        # Format 1 had no such view, and it gives way to the user's own.
        if "obligations" in Schema(session).ours():
            obligations = session.query(_OBLIGATIONS).pl()
    return {"own": own, "broken": broken_rules(workspace.store, None), "obligations": obligations}

"""The cases behind a figure. `of` in the address says which kind of figure it is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import polars as pl

from infixdb.analysis.candidates import REPEATED
from infixdb.analysis.case_rules import WORDS
from infixdb.analysis.members import members
from infixdb.analysis.options import ContrastOptions
from infixdb.arguments import require_known
from infixdb.errors import OptionError
from infixdb.explorer import address, skeleton_views
from infixdb.explorer.compare_views import KEPT_RULES
from infixdb.explorer.finding_views import contrast
from infixdb.explorer.map_views import asked_map, figures
from infixdb.explorer.model_views import aligned, model_commands
from infixdb.explorer.pattern_views import mined, mining_commands
from infixdb.explorer.running_views import RISKS, at_risk
from infixdb.explorer.search import Search, quoted
from infixdb.explorer.time_views import with_causes
from infixdb.explorer.views import Listed, Query
from infixdb.explorer.workspace import Workspace, job
from infixdb.mining.search import activities_in
from infixdb.phrases import duration
from infixdb.pictures.draw import stored_tree
from infixdb.storage.store import Store
from infixdb.storage.templates import render
from infixdb.timing.reasons import CAUSES

_WITH_ACTIVITY = """SELECT case_id FROM cases
WHERE order_id IN (SELECT order_id FROM order_instances WHERE activity = $activity)"""
_WORKING = """SELECT case_id, sum(epoch(end_time) - epoch(start_time)) AS working_seconds
FROM activity_instances WHERE activity = $activity AND end_time > start_time GROUP BY case_id"""
_WAITING = """SELECT case_id, sum(seconds) AS waiting_seconds
FROM waits WHERE source = $source AND target = $target GROUP BY case_id"""
_CAUSE = """cause = $cause
    AND source = coalesce($source, source) AND target = coalesce($target, target)"""
_CAUSED = f"""SELECT case_id, sum(seconds) AS waiting_seconds FROM wait_causes
WHERE {_CAUSE} GROUP BY case_id"""
_RESOURCE = "resource = $resource AND activity = coalesce($activity, activity)"
_WORKED_ON = f"""SELECT
    case_id, count(*) AS instances, nullif(sum(active_seconds), 0) AS working_seconds
FROM activity_instances WHERE {_RESOURCE} GROUP BY case_id"""
_BREAKING = """SELECT case_id, min(explanation) AS explanation FROM violations
WHERE rule = $rule GROUP BY case_id"""
_OBLIGED = """SELECT case_id, min(due_time) AS due_time FROM obligations
WHERE rule = $rule GROUP BY case_id"""
_DEVIATING = """SELECT case_id, cost FROM alignments WHERE cost > 0 AND case_id IN (
    SELECT case_id FROM alignment_moves
    WHERE list_contains($kinds, kind) AND activity = coalesce($activity, activity)
)"""
_MOVES = {"model": "is skipped", "log": "is extra", "any": "is skipped or extra"}
_FIGURES = {"started": "started", "ended": "ended", "active": "were active"}
_PERIODS = ("day", "week", "month", "quarter")
_MARKED = 'SELECT "position" FROM activity_instances WHERE case_id = $case_id AND '
_OFFENDING = "instance_id IN (SELECT instance_id FROM violations WHERE rule = $rule)"
_BEFORE_THE_WAIT = f"""(activity, end_time) IN (
    SELECT (source, start_time) FROM wait_causes WHERE case_id = $case_id AND {_CAUSE}
)"""
_AWAITING = "activity IN (SELECT source FROM obligations WHERE rule = $rule)"


class Order(NamedTuple):
    words: str
    sql: str


_SLOWEST = Order("The slowest", "cases.duration_seconds DESC")
_MOST_WAITING = Order("The most waiting", "listed.waiting_seconds DESC")


@dataclass(frozen=True)
class Selection:
    words: str
    store: Store
    query: Query  # of `case_id`, and of what is to be shown beside it
    order: Order = _SLOWEST
    is_closed: bool = False  # whether open cases are left out
    figures: Sequence[tuple[str, str]] = ()
    # The positions of the instances for which the case $case_id is listed.
    marks: Query | None = None
    # What else the page of a case needs, to mark a pattern or its deviations.
    state: Mapping[str, object] = field(default_factory=dict)
    # The keys that make these cases the choice of all pages, if some do.
    choice: Mapping[str, object] = field(default_factory=dict)
    # Those that would store what the query reads. None if none can, and its SQL is of no use.
    commands: Sequence[str] | None = ()


def selection(workspace: Workspace) -> Selection:
    found = _KINDS[address.choice("of", tuple(_KINDS))](workspace)
    if not (found.is_closed or address.text("closed")):
        return found
    choice = {**found.choice, "only_state": "closed"} if found.choice else {}
    return replace(found, words=f"{found.words}, open ones aside", is_closed=True, choice=choice)


def _marks(condition: str, **values: object) -> Query:
    return Query.of(_MARKED + condition, **values)


def _instances_of(*activities: str | None) -> Query:
    return _marks("activity IN $names::VARCHAR[]", names=list(activities))


def _all(workspace: Workspace) -> Selection:
    words = "All cases" if workspace.is_whole else "The chosen cases"
    return Selection(words, workspace.store, Query.of("SELECT case_id FROM cases"))


def _open(workspace: Workspace) -> Selection:
    query = Query.of("SELECT case_id FROM open_case_ids")
    return Selection("Open cases", workspace.store, query, choice={"only_state": "open"})


def _activity(workspace: Workspace) -> Selection:
    query = Query.of(_WITH_ACTIVITY, activity=(name := address.text("activity") or ""))
    marks, choice = _instances_of(name), {"only_containing": quoted(name)}
    return Selection(f"Cases with {name}", workspace.store, query, marks=marks, choice=choice)


def _pattern(workspace: Workspace) -> Selection:
    number, store = address.number("pattern") or 0, mined(workspace)
    with store.session() as session:
        text = stored_tree(session, "pattern", number)["pattern"]
    return Selection(
        f"Cases with pattern {number}",
        store,
        Query.of("SELECT case_id FROM pattern_cases WHERE pattern_id = $id", id=number),
        is_closed=store.require("mine").get("closed_only", False),
        choice={"only_containing": text},
        commands=mining_commands(workspace),
    )


def _ends() -> dict[str, str | None]:
    return {end: address.text(end) for end in ("source", "target")}


def _on_map(shown: Sequence[str], *, is_overlap: bool) -> tuple[Query, Query]:
    """The cases of a line, and its marks."""
    values = {**_ends(), "activities": list(shown), "is_overlap": is_overlap}
    cases, marks = (render(f"explorer/path_{it}") for it in ("cases", "instances"))
    return Query(cases, values), Query(marks, values)


def _line(workspace: Workspace, *, is_overlap: bool) -> Selection:
    found = figures(workspace, asked_map())
    lines = found.overlaps if is_overlap else found.paths
    lines = lines.filter(pl.col(end).eq_missing(name) for end, name in _ends().items())
    if lines.is_empty():
        raise OptionError("The map has no such line.")
    row = lines.row(0, named=True)
    times = [("Overlaps" if is_overlap else "Times taken", f"{row['pair_count']:,}")]
    if has_waits := row.get("wait_count"):
        times += [
            ("Waits", f"{row['wait_count']:,}"),
            ("Median wait", duration(row["median_waiting_seconds"])),
            ("All waiting", duration(row["total_waiting_seconds"])),
        ]
    query, marks = _on_map(found.activities["activity"].to_list(), is_overlap=is_overlap)
    words = "Cases in which {} overlaps {}" if is_overlap else "Cases that go from {} to {}"
    words = words.format(row["source"] or "the start", row["target"] or "the end")
    order = _MOST_WAITING if has_waits else _SLOWEST
    return Selection(words, workspace.store, query, order, figures=times, marks=marks)


def _duration(workspace: Workspace) -> Selection:
    query = Query.of(_WORKING, activity=(name := address.text("activity")))
    words, order = f"Cases that spend time in {name}", "listed.working_seconds DESC"
    return Selection(
        words, workspace.store, query, Order("The most work", order), marks=_instances_of(name)
    )


def _containing(workspace: Workspace) -> Selection:
    search = Search.of(typed := address.text("search"), workspace.whole.activities)
    query = Query.of(f"SELECT case_id FROM cases WHERE {search.condition}", **search._asdict())
    marks = _instances_of(*search.activities or activities_in(search.pattern))
    choice = {"only_containing": typed}
    return Selection(f"Cases with {typed}", workspace.store, query, marks=marks, choice=choice)


def _ruled(rule: str, workspace: Workspace) -> Selection:
    relation, is_broken = KEPT_RULES[rule], bool(address.text("broken"))
    values = {"relation": relation, "is_broken": is_broken, **_ends()}
    words = WORDS[relation].format(*_ends().values())
    return Selection(
        f"Cases that break “{words}”" if is_broken else f"Cases in which {words}",
        workspace.store,
        Query(render("explorer/rule_cases"), values),
        marks=_instances_of(*_ends().values()),
    )


def _wait(workspace: Workspace) -> Selection:
    words = "Cases that wait from {source} to {target}".format(**_ends())
    require_known("A wait", [it or "" for it in _ends().values()], workspace.whole.activities)
    query, (_, marks) = (
        Query.of(_WAITING, **_ends()),
        _on_map(workspace.activities, is_overlap=False),
    )
    return Selection(words, workspace.store, query, _MOST_WAITING, marks=marks)


def _cause(workspace: Workspace) -> Selection:
    values = {"cause": (cause := address.choice("cause", CAUSES)), **_ends()}
    path = " from {source} to {target}".format(**_ends()) * bool(values["source"])
    commands = [workspace.command("causes")] * ("causes" not in workspace.settings)
    return Selection(
        f"Cases that wait{path} with the cause “{cause.replace('_', ' ')}”",
        with_causes(workspace),
        Query.of(_CAUSED, **values),
        _MOST_WAITING,
        marks=_marks(_BEFORE_THE_WAIT, **values),
        commands=commands if workspace.is_whole else None,
    )


def _period(workspace: Workspace) -> Selection:
    figure, every = address.choice("figure", tuple(_FIGURES)), address.choice("every", _PERIODS)
    day, now = address.day("day"), workspace.settings["load"].get("now")
    values = {"figure": figure, "every": every, "day": str(day), "zone": workspace.zone, "now": now}
    last = pl.Series([day]).dt.offset_by("1mo" if every == "month" else f"1{every[0]}")
    choice = {"only_from": day, "only_until": last.dt.offset_by("-1d").item()}
    return Selection(
        f"Cases that {_FIGURES[figure]} {'on' if every == 'day' else f'in the {every} from'} {day}",
        workspace.store,
        Query(render("explorer/period_cases"), values),
        choice=choice if figure == "started" else {},
    )


def _since(workspace: Workspace) -> Selection:
    day, sql = (
        address.day("day"),
        f"SELECT case_id FROM cases WHERE {workspace.day_of('start_time')}",
    )
    query, words = Query.of(f"{sql} >= $day", day=str(day)), f"Cases that started from {day} on"
    return Selection(words, workspace.store, query, choice={"only_from": day})


def _resource(workspace: Workspace) -> Selection:
    name, activity = address.text("resource"), address.text("activity")
    return Selection(
        f"Cases in which {name} does {activity or 'something'}",
        workspace.store,
        Query.of(_WORKED_ON, resource=name, activity=activity),
        Order("The most work", "listed.working_seconds DESC NULLS LAST, listed.instances DESC"),
        marks=_marks(_RESOURCE, resource=name, activity=activity),
        choice={} if activity else {"only_resource": name},
    )


def _handover(workspace: Workspace) -> Selection:
    words = "Cases in which {source} hands work to {target}".format(**_ends())
    query = Query(render("explorer/handover_cases"), _ends())
    marks = _marks("resource IN ($source, $target)", **_ends())
    return Selection(words, workspace.store, query, _MOST_WAITING, marks=marks)


def _running(workspace: Workspace) -> Selection:
    risk = address.text("risk") and address.choice("risk", tuple(RISKS))
    query = Query.listing(at_risk(workspace, risk, bool(address.text("predicted"))))
    words = f"Open cases that are {RISKS[risk].lower()}" if risk else "Open cases"
    return Selection(words, workspace.store, query, Order("Those most at risk", "listed.rank"))


def _finding(workspace: Workspace) -> Selection:
    found, number = contrast(workspace), address.number("finding")
    for row in found.table.filter(pl.col("finding").eq_missing(number)).to_dicts():
        side = address.choice("side", ("with", "without"))
        chosen = row["kind"], row["item"], row["outcomes"], side == "with"
        query = Query.listing(_members(workspace, mined(workspace), found.options, *chosen))
        # An activity is the item itself, or comes before its repeat or who did it.
        item = row["item"].removesuffix(REPEATED)
        named = [it for it in workspace.activities if f"{item} by ".startswith(f"{it} by ")]
        is_unstored = row["kind"] == "pattern" and not row["pattern_id"]
        marks = _instances_of(*activities_in(row["item"]) if is_unstored else named)
        words, state = f"Compared cases {side} {row['item']}", {"pattern": row["pattern_id"]}
        return Selection(words, workspace.store, query, marks=marks, state=state)
    raise OptionError(f"There is no finding {number}.")


def _outcome(workspace: Workspace) -> Selection:
    name, options = address.text("name") or "", contrast(workspace).options
    query = Query.listing(_members(workspace, mined(workspace), options, None, None, name, True))
    stored = workspace.whole.settings.get("contrast", {}).get("outcome")
    is_all = not (options.among or options.has_stretch)
    is_offered = workspace.is_whole and is_all and options.outcome == stored
    return Selection(
        f"{'Closed' if is_all else 'Compared'} cases with the outcome {name}",
        workspace.store,
        query,
        marks=_instances_of(name),
        choice={"only_outcome": name} if is_offered else {},
    )


@job("Finding the cases")
def _members(
    _: Workspace,
    store: Store,
    options: ContrastOptions,
    kind: str | None,
    item: str | None,
    outcomes: str | None,
    has_it: bool,
) -> Listed:
    """Those of an item in some outcomes, which semicolons part, or else all of one outcome."""
    with store.session() as session:
        cases = members(session, options, kind, item, has_it=has_it)
    if kind is None:
        cases = cases.filter(outcome=outcomes)
    elif outcomes:
        listed = pl.lit(f"; {outcomes}; ")
        cases = cases.filter(listed.str.contains(pl.format("; {}; ", "outcome"), literal=True))
    return Listed(cases.select("case_id"))


def _of_check(words: str, workspace: Workspace, sql: str, marks: str) -> Selection:
    rule, commands = address.text("rule"), list[str]() if workspace.is_whole else None
    if address.text("stored"):
        store = skeleton_views.with_stored_check(workspace)
    else:
        settings = skeleton_views.settings(workspace)
        store = skeleton_views.checked(workspace, settings).store
        commands = [workspace.command("skeleton", options=settings), workspace.command("check")]
    query, marked = Query.of(sql, rule=rule), _marks(marks, rule=rule)
    return Selection(f"{words} “{rule}”", store, query, marks=marked, commands=commands)


def _broken(workspace: Workspace) -> Selection:
    return _of_check("Cases that break", workspace, _BREAKING, _OFFENDING)


def _obliged(workspace: Workspace) -> Selection:
    found = _of_check("Open cases that have yet to meet", workspace, _OBLIGED, _AWAITING)
    return replace(found, order=Order("The earliest due", "listed.due_time"))


def _fitting(workspace: Workspace) -> Selection:
    query = Query.of("SELECT case_id FROM alignments WHERE cost = 0")
    return _of_model("Cases that fit the model", workspace, query)


def _undecided(workspace: Workspace) -> Selection:
    query = Query.of("SELECT case_id, reason FROM alignments WHERE cost IS NULL")
    return _of_model("Cases that could not be aligned", workspace, query)


def _deviating(workspace: Workspace) -> Selection:
    move, name = address.choice("move", ("any", "model", "log")), address.text("activity")
    kinds = ["model", "log"] if move == "any" else [move]
    query = Query.of(_DEVIATING, kinds=kinds, activity=name)
    chosen = _of_model(f"Cases in which {name or 'something'} {_MOVES[move]}", workspace, query)
    return replace(chosen, order=Order("The most deviations", "listed.cost DESC"))


def _of_model(words: str, workspace: Workspace, query: Query) -> Selection:
    found = aligned(workspace)
    commands = [*model_commands(workspace), workspace.command("align", found.model.name)]
    return Selection(words, found.store, query, state={"aligned": 1}, commands=commands)


_KINDS: dict[str, Callable[[Workspace], Selection]] = {
    "all": _all,
    "open": _open,
    "activity": _activity,
    "pattern": _pattern,
    "path": partial(_line, is_overlap=False),
    "overlap": partial(_line, is_overlap=True),
    "wait": _wait,
    "duration": _duration,
    "containing": _containing,
    **{rule: partial(_ruled, rule) for rule in KEPT_RULES},
    "cause": _cause,
    "period": _period,
    "since": _since,
    "resource": _resource,
    "handover": _handover,
    "running": _running,
    "finding": _finding,
    "outcome": _outcome,
    "broken": _broken,
    "obliged": _obliged,
    "fitting": _fitting,
    "undecided": _undecided,
    "deviating": _deviating,
}

"""The cases behind a figure. `of` in the address says which kind of figure it is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import polars as pl

from infixdb.analysis.case_rules import WORDS
from infixdb.analysis.members import members
from infixdb.analysis.options import ContrastOptions
from infixdb.arguments import require_known
from infixdb.errors import OptionError
from infixdb.explorer import address, skeleton_views
from infixdb.explorer.finding_views import KEPT_RULES, contrast
from infixdb.explorer.map_views import figures
from infixdb.explorer.model_views import aligned
from infixdb.explorer.pattern_views import mined
from infixdb.explorer.views import Listed, Query
from infixdb.explorer.workspace import Workspace, job
from infixdb.mining.search import activities_in
from infixdb.phrases import duration
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, render
from infixdb.timing.options import MapOptions

_WITH_ACTIVITY = """SELECT case_id FROM cases
WHERE order_id IN (SELECT order_id FROM order_instances WHERE activity = $activity)"""
_WITH_OVERLAP = """SELECT case_id FROM cases WHERE order_id IN (
    SELECT order_id FROM order_instances AS one JOIN order_instances AS other USING (order_id)
    WHERE one.activity = $source AND other.activity = $target AND one.position <> other.position
      AND one.start_rank <= other.end_rank AND other.start_rank <= one.end_rank
)"""
_WORKING = """SELECT case_id, sum(epoch(end_time) - epoch(start_time)) AS working_seconds
FROM activity_instances WHERE activity = $activity AND end_time > start_time GROUP BY case_id"""
_CONTAINING = """SELECT case_id FROM cases
WHERE variant_id IN (SELECT variant_id FROM variants WHERE contains_infix(variant, $search))"""
_WAITING = """SELECT case_id, sum(seconds) AS waiting_seconds
FROM waits WHERE source = $source AND target = $target GROUP BY case_id"""
_LISTED = Sql("FROM listed")
_BREAKING = """SELECT case_id, min(explanation) AS explanation FROM violations
WHERE rule = $rule GROUP BY case_id"""
_OBLIGED = """SELECT case_id, min(due_time) AS due_time FROM obligations
WHERE rule = $rule GROUP BY case_id"""
_DEVIATING = """SELECT case_id, cost FROM alignments WHERE cost > 0 AND case_id IN (
    SELECT case_id FROM alignment_moves
    WHERE list_contains($kinds, kind) AND activity = coalesce($activity, activity)
)"""
_MOVES = {"model": "is skipped", "log": "is extra", "any": "is skipped or extra"}


class Order(NamedTuple):
    words: str
    sql: str = ""  # with a comma, for what goes before the duration


_SLOWEST = Order("The slowest")


@dataclass(frozen=True)
class Selection:
    words: str
    store: Store
    query: Query  # of `case_id`, and of what is to be shown beside it
    order: Order = _SLOWEST
    figures: Sequence[tuple[str, str]] = ()
    # What the page of a case needs, to mark what it was chosen for.
    state: Mapping[str, object] = field(default_factory=dict)


def selection(workspace: Workspace) -> Selection:
    found = _KINDS[address.choice("of", tuple(_KINDS))](workspace)
    if not address.text("closed"):
        return found
    closed = Sql(f"FROM ({found.query.sql.text}) ANTI JOIN open_case_ids USING (case_id)")
    words = f"{found.words}, open ones aside"
    return replace(found, words=words, query=replace(found.query, sql=closed))


def _all(workspace: Workspace) -> Selection:
    return Selection("All cases", workspace.store, Query.of("SELECT case_id FROM cases"))


def _open(workspace: Workspace) -> Selection:
    return Selection("Open cases", workspace.store, Query.of("SELECT case_id FROM open_case_ids"))


def _activity(workspace: Workspace) -> Selection:
    name = address.text("activity")
    return Selection(f"Cases with {name}", workspace.store, Query.of(_WITH_ACTIVITY, activity=name))


def _pattern(workspace: Workspace) -> Selection:
    number = address.number("pattern")
    query = Query.of("SELECT case_id FROM pattern_cases WHERE pattern_id = $id", id=number)
    words = f"Cases with pattern {number}"
    return Selection(words, mined(workspace), query, state={"pattern": number})


def _ends() -> dict[str, str | None]:
    return {end: address.text(end) for end in ("source", "target")}


def _path(workspace: Workspace) -> Selection:
    options = MapOptions(**address.keywords(MapOptions))
    found = figures(workspace, options.activities, options.show)
    ends = _ends()
    path = found.paths.filter(pl.col(end).eq_missing(name) for end, name in ends.items())
    if path.is_empty():
        raise OptionError("The map has no such path.")
    row = path.row(0, named=True)
    times = [("Times taken", f"{row['pair_count']:,}")]
    if row["wait_count"]:
        times += [
            ("Waits", f"{row['wait_count']:,}"),
            ("Median wait", duration(row["median_waiting_seconds"])),
            ("All waiting", duration(row["total_waiting_seconds"])),
        ]
    shown = found.activities["activity"].to_list()
    query = Query(render("explorer/path_cases"), {**ends, "activities": shown})
    words = f"Cases that go from {row['source'] or 'the start'} to {row['target'] or 'the end'}"
    return Selection(words, workspace.store, query, figures=times)


def _overlap(workspace: Workspace) -> Selection:
    words = "Cases in which {source} overlaps {target}".format(**_ends())
    return Selection(words, workspace.store, Query.of(_WITH_OVERLAP, **_ends()))


def _duration(workspace: Workspace) -> Selection:
    query = Query.of(_WORKING, activity=(name := address.text("activity")))
    words = f"Cases that spend time in {name}"
    return Selection(
        words, workspace.store, query, Order("The most work", "chosen.working_seconds DESC, ")
    )


def _containing(workspace: Workspace) -> Selection:
    query = Query.of(_CONTAINING, search=(search := address.text("search") or ""))
    require_known("search", activities_in(search), workspace.activities)
    return Selection(f"Cases with {search}", workspace.store, query)


def _keeping(rule: str, workspace: Workspace) -> Selection:
    relation = KEPT_RULES[rule]
    query = Query.of(render("explorer/keeping").text, relation=relation, **_ends())
    words = WORDS[relation].format(*_ends().values())
    return Selection(f"Cases in which {words}", workspace.store, query)


def _wait(workspace: Workspace) -> Selection:
    words = "Cases that wait from {source} to {target}".format(**_ends())
    require_known("A wait", [it or "" for it in _ends().values()], workspace.activities)
    query = Query.of(_WAITING, **_ends())
    return Selection(
        words, workspace.store, query, Order("The most waiting", "chosen.waiting_seconds DESC, ")
    )


def _finding(workspace: Workspace) -> Selection:
    found, number = contrast(workspace), address.number("finding")
    for row in found.table.filter(pl.col("finding").eq_missing(number)).to_dicts():
        side = address.choice("side", ("with", "without"))
        chosen = row["kind"], row["item"], row["outcomes"], side == "with"
        query = Query(_LISTED, listed=_members(workspace, mined(workspace), found.options, *chosen))
        words = f"Compared cases {side} {row['item']}"
        return Selection(words, workspace.store, query, state={"pattern": row["pattern_id"]})
    raise OptionError(f"There is no finding {number}.")


def _outcome(workspace: Workspace) -> Selection:
    name, options = address.text("name") or "", contrast(workspace).options
    query = Query(
        _LISTED, listed=_members(workspace, mined(workspace), options, None, None, name, True)
    )
    return Selection(f"Closed cases with the outcome {name}", workspace.store, query)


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


def _checked(workspace: Workspace) -> Store:
    if address.text("stored"):
        workspace.store.require("check")
        return workspace.store
    return skeleton_views.checked(workspace, skeleton_views.settings(workspace)).store


def _broken(workspace: Workspace) -> Selection:
    query = Query.of(_BREAKING, rule=(rule := address.text("rule")))
    return Selection(f"Cases that break “{rule}”", _checked(workspace), query)


def _obliged(workspace: Workspace) -> Selection:
    query = Query.of(_OBLIGED, rule=(rule := address.text("rule")))
    words = f"Open cases that have yet to meet “{rule}”"
    return Selection(
        words, _checked(workspace), query, Order("The earliest due", "chosen.due_time, ")
    )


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
    return replace(chosen, order=Order("The most deviations", "chosen.cost DESC, "))


def _of_model(words: str, workspace: Workspace, query: Query) -> Selection:
    state = {"aligned": 1, "model": address.text("model"), "add": address.texts("add")}
    return Selection(words, aligned(workspace).store, query, state=state)


_KINDS: dict[str, Callable[[Workspace], Selection]] = {
    "all": _all,
    "open": _open,
    "activity": _activity,
    "pattern": _pattern,
    "path": _path,
    "overlap": _overlap,
    "wait": _wait,
    "duration": _duration,
    "containing": _containing,
    **{rule: partial(_keeping, rule) for rule in KEPT_RULES},
    "finding": _finding,
    "outcome": _outcome,
    "broken": _broken,
    "obliged": _obliged,
    "fitting": _fitting,
    "undecided": _undecided,
    "deviating": _deviating,
}

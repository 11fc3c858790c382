"""Changes in what cases do: in their activities, paths, patterns and rules."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.analysis import candidates
from infixdb.analysis.candidates import Candidates, Family, Item
from infixdb.analysis.case_rules import USUALLY, CaseRules
from infixdb.analysis.incidence import read_incidence, read_patterns
from infixdb.analysis.statistics import ratio
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.trees.ranges import Array
from infixdb.trends.blocks import Blocks, Changed
from infixdb.trends.shifts import LEAST_EVIDENCE, Lasting, angle

# Half a week outlasts a weekend.
_LASTING = Lasting(weeks=0.5, part=1 / 12, windows=0)
# Cohen's bound for a small effect. In a large log, far less is beyond chance.
_NOTICEABLE = 0.2
# Of each kind, so many items are followed.
_MOST_ITEMS = 300
# A rule is followed if it holds in one of so many stretches of the log, and less in another.
_STRETCHES = 6
_MOST_RULES = 50
# Of each kind, a change names so many items that rise, and as many that fall.
_MOST_ROWS = 5
# Of items that are about equally telling, the plainer comes first.
_PLAINNESS = {"activity": 1.3, "path": 1.1, "rule": 1.05, "pattern": 1.0}


def changes_of_behaviour(session: Session, blocks: Blocks) -> Iterator[list[Changed]]:
    """An open case has not done all that it will, so only the closed ones count."""
    is_closed = ~blocks.cases["is_open"].to_numpy()
    items = _followed(session, blocks.cases)
    hits, tries = items.sums(blocks.members(is_closed))
    # Many items have the same cases, which a sum with odd weights tells.
    distinct = np.unique(hits @ np.sqrt(blocks.edges[1:]), return_index=True)[1]
    shifts = blocks.shifts(hits[distinct], tries[distinct], _LASTING, is_blurred=True)
    days = (blocks.weeks % 1 * 7).astype(int)
    weekdays = csr_array((is_closed.astype(float), days, np.arange(len(days) + 1)), (len(days), 7))
    rhythm = ratio(*items.sums(weekdays)) * blocks.shows_rhythm
    for begin, end, weight, before, after in blocks.sides(shifts):
        sides = _sides(blocks.cases, before, after) * is_closed[:, None]
        found = _compared(items, sides, rhythm @ ratio(weekdays.T @ sides, sides.sum(axis=0)))
        if (found["evidence"] >= LEAST_EVIDENCE).any():
            yield [Changed(begin, end, *row) for row in _telling(found, weight).rows()]


def _sides(cases: pl.DataFrame, before: slice, after: slice) -> Array:
    """Each case's weight before a change, after it, and before it as if it had started after it.

    The last is its chance to have ended by then, since slow cases are rarer among the later ones.
    """
    seconds, rooms = cases["seconds"].to_numpy()[before], cases["room"].to_numpy()[after]
    sides = np.zeros((len(cases), 3))
    sides[before, 0] = sides[after, 1] = 1
    sides[before, 2] = np.searchsorted(-rooms, -seconds, "right") / len(rooms)
    return sides


def _compared(items: Candidates, sides: Array, by_weekdays: Array) -> pl.DataFrame:
    """The items that differ, unless the weekdays on each side explain half of that."""
    having, cases = (it.T for it in items.sums(csr_array(sides)))
    before, after, as_after = ratio(having, cases)
    effect = np.minimum(abs(angle(before) - angle(after)), abs(angle(as_after) - angle(after)))
    found = items.items.with_columns(
        before=before,
        after=after,
        evidence=effect**2 * ratio(cases[1] * cases[2], cases[1] + cases[2]),
        size=(abs(after - before) * ratio(cases[0], sides[:, 0].sum(keepdims=True))).round(9),
    )
    return found.filter(
        effect >= _NOTICEABLE,
        (by_weekdays[:, 1] - by_weekdays[:, 0]) * np.sign(after - before) < abs(after - before) / 2,
        pl.col("evidence") >= LEAST_EVIDENCE / 2,
        (pl.col("kind") != "rule") | (pl.max_horizontal("before", "after") >= USUALLY),
    )


def _telling(found: pl.DataFrame, weight: float) -> pl.DataFrame:
    plainness = pl.col("kind").replace_strict(_PLAINNESS, return_dtype=pl.Float64)
    return (
        found.unique("item", keep="first", maintain_order=True)
        .sort(-pl.col("size") * plainness, maintain_order=True)
        .filter(pl.row_index().over("kind", pl.col("after") > pl.col("before")) < _MOST_ROWS)
        .select("kind", "item", "before", "after", pl.col("size") * weight)
    )


def _followed(session: Session, cases: pl.DataFrame) -> Candidates:
    orders, footprints = cases["order_id"].to_numpy(), session.query("analysis/footprints").pl()
    activities = candidates.activities(footprints, orders)
    counts = Candidates([activities]).sums(csr_array(np.ones((len(orders), 1))))[0][:, 0]
    families = [activities.only(np.argsort(-counts, kind="stable").argsort() < _MOST_ITEMS)]

    everyone = np.arange(footprints.select(pl.max("order_id")).item() + 1)
    texts, held = session.query("trends/paths", limit=_MOST_ITEMS).pl()
    paths = [Item("path", text, [], it.to_numpy()) for text, it in zip(texts, held, strict=True)]
    rules = _unsteady_rules(session, footprints, orders, everyone)
    by_order = Family.of_cases([(everyone, paths), *rules], len(everyone))
    members = Family.of_groups(by_order.items, by_order.marks, orders).members
    families.append(replace(by_order, members=members))

    if runs.settings_of(session, "mine"):
        patterns = read_patterns(session).head(_MOST_ITEMS)
        incidence = read_incidence(session, patterns["pattern_id"])
        families.append(candidates.patterns(patterns, incidence, cases["variant_id"].to_numpy()))
    return Candidates(families)


def _unsteady_rules(
    session: Session, footprints: pl.DataFrame, orders: Array, everyone: Array
) -> Iterator[tuple[Array, list[Item]]]:
    """For each, the orders to which it applies, and those that keep it."""
    stretches = np.arange(len(orders)) * _STRETCHES // len(orders)
    rules = CaseRules(session, footprints, orders, stretches)
    kept = ratio(rules.hits, rules.sizes)
    evidence = np.ptp(angle(kept), axis=0) ** 2 * rules.sizes.min(axis=0) / 2
    unsteady = np.flatnonzero((evidence > LEAST_EVIDENCE) & (kept.max(axis=0) >= USUALLY))
    chosen = unsteady[np.argsort(-evidence[unsteady], kind="stable")][:_MOST_RULES]
    for scope, (rule,) in rules.broken(chosen.tolist(), everyone):
        yield scope, [rule._replace(cases=np.setdiff1d(scope, rule.cases))]

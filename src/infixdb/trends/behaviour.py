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
    items = _followed(session, blocks)
    hits, tries = items.sums(blocks.members(is_closed))
    # Many items have the same cases, which a sum with odd weights tells.
    distinct = np.unique(hits @ np.sqrt(blocks.edges[1:]), return_index=True)[1]
    shifts = blocks.shifts(hits[distinct], tries[distinct], _LASTING, quantiles=20)
    seconds, rooms = (blocks.cases[name].to_numpy() for name in ("seconds", "room"))
    weekdays = csr_array(np.eye(7)[(blocks.weeks % 1 * 7).astype(int)] * is_closed[:, None])
    rhythm = ratio(*items.sums(weekdays)) * blocks.shows_rhythm
    for begin, end, weight, before, after in blocks.sides(shifts):
        sides = np.zeros((len(seconds), 3))
        sides[before, 0] = sides[after, 1] = 1
        # An earlier case also counts by its chance to have ended, had it started after the change.
        sides[before, 2] = np.searchsorted(-rooms[after], -seconds[before], "right") / len(
            rooms[after]
        )
        sides *= is_closed[:, None]
        having, cases = (it.T for it in items.sums(csr_array(sides)))
        shares, sizes = ratio(having, cases), sides.sum(axis=0)
        effect = abs(angle(shares[::2]) - angle(shares[1])).min(axis=0)
        by_weekdays = rhythm @ ratio(weekdays.T @ sides, sizes)
        rise = pl.col("after") - pl.col("before")
        found = items.items.with_columns(
            before=shares[0],
            after=shares[1],
            evidence=effect**2 * ratio(cases[1] * cases[2], cases[1] + cases[2]),
        ).with_columns(size=(rise.abs() * weight * ratio(cases[0], sizes[:1])).round(9))
        found = found.filter(
            effect >= _NOTICEABLE,
            pl.col("evidence") >= LEAST_EVIDENCE / 2,
            pl.lit(by_weekdays[:, 1] - by_weekdays[:, 0]) / rise < 0.5,
            (pl.col("kind") != "rule") | (pl.max_horizontal("before", "after") >= USUALLY),
        )
        if (found["evidence"] >= LEAST_EVIDENCE).any():
            telling = pl.col("size") * pl.col("kind").replace_strict(
                _PLAINNESS, return_dtype=pl.Float64
            )
            found = found.unique("item", keep="first", maintain_order=True)
            found = found.sort(-telling, maintain_order=True)
            found = found.filter(pl.row_index().over("kind", rise > 0) < _MOST_ROWS)
            rows = found.select("kind", "item", "before", "after", "size").rows()
            yield [Changed(begin, end, *row) for row in rows]


def _followed(session: Session, blocks: Blocks) -> Candidates:
    orders, footprints = (
        blocks.cases["order_id"].to_numpy(),
        session.query("analysis/footprints").pl(),
    )
    everyone = np.arange(footprints.select(pl.max("order_id")).item() + 1)
    paths = session.query("trends/paths", limit=_MOST_ITEMS).pl()
    scoped = [
        (
            everyone,
            [Item("path", text, [], held.to_numpy()) for text, held in zip(*paths, strict=True)],
        )
    ]

    rules = CaseRules(
        session, footprints, orders, np.arange(len(orders)) * _STRETCHES // len(orders)
    )
    kept = ratio(rules.hits, rules.sizes)
    evidence = np.ptp(angle(kept), axis=0) ** 2 * rules.sizes.min(axis=0) / 2
    evidence *= kept.max(axis=0) >= USUALLY
    chosen = np.argsort(-evidence, kind="stable")[
        : min(sum(evidence > LEAST_EVIDENCE), _MOST_RULES)
    ]
    for scope, (rule,) in rules.broken(chosen.tolist(), everyone):
        scoped.append((scope, [rule._replace(cases=np.setdiff1d(scope, rule.cases))]))

    activities = candidates.activities(footprints, orders)
    counts = activities.marks @ np.bincount(orders, minlength=len(everyone))
    families = [
        activities.only(np.argsort(-counts, kind="stable").argsort() < _MOST_ITEMS),
        replace(Family.of_cases(scoped, len(everyone)), members=activities.members),
    ]
    if runs.settings_of(session, "mine"):
        patterns = read_patterns(session).head(_MOST_ITEMS)
        incidence = read_incidence(session, patterns["pattern_id"])
        families.append(
            candidates.patterns(patterns, incidence, blocks.cases["variant_id"].to_numpy())
        )
    return Candidates(families)

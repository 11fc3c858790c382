"""Choosing the few items that each tell something of their own, by forward selection.

Sorting by p-value or by cost would fill the list with pieces and echoes of one fragment. Here each
finding splits the strata, and an item stays in the running only while its difference holds among
cases that are alike in all findings so far.
"""

import numpy as np
import polars as pl

from infixdb.analysis.candidates import Candidates
from infixdb.analysis.statistics import ratio
from infixdb.analysis.strata import Pooled, Sides, rank_scores
from infixdb.trees.ranges import Array

SIGNIFICANCE = 0.01
# An item has to keep this share of its difference, or it is an echo of the findings.
_OWN_SHARE = 0.5
_MOST_RUNNERS = 2_000
_MOST_STRATA = 500
_LEAST_OTHERS = 10
_TIED = 0.99
_MAJORITY = 0.6
# The size of a pattern of two activities. A larger one has to say more than any smaller item.
_PAIR = 3
_PLAINEST_FIRST = [
    "attribute",
    "activity",
    "repeat",
    "pattern",
    "wait",
    "duration",
    "rule",
    "resource",
]


def choose_findings(
    candidates: Candidates, values: Array, strata: Array, alone: Pooled, is_sound: Array, top: int
) -> tuple[list[int], Array]:
    """The places of the findings, and for each item that of the finding it belongs to, or -1.

    `alone` compares each item within the `strata`. Only those that are sound take part.
    """
    findings: list[int] = []
    groups, scores = np.full(len(is_sound), -1), rank_scores(values, strata)
    by_strength = np.argsort(-alone.explained * is_sound, kind="stable")
    running = is_sound & np.isin(np.arange(len(is_sound)), by_strength[:_MOST_RUNNERS])
    places, runners = np.flatnonzero(running), candidates.only(running)
    strength, cells, outcome_of = alone.explained[places], strata, np.arange(strata.max() + 1)
    while strength.any() and len(findings) < top:
        sizes = alone.sizes[:, places]
        best = _plainest(runners.items, strength, sizes, alone.added[places])
        has, scope = runners.cases(best)
        while scope.all() and (rivals := _rivals(runners.items, best) & (strength > 0)).any():
            within = Sides(runners.only(rivals), values, scores, 2 * strata + has)
            used, added = alone.used[places[best]], alone.added[places[best]]
            is_long = runners.items["size"][best] > _PAIR
            rivals[rivals] = _explains(within, used, added, has.sum(), is_long=is_long)
            if not rivals.any():
                break
            strength[best] = 0
            best = _plainest(runners.items, strength * rivals, sizes, alone.added[places])
            has, scope = runners.cases(best)
        findings.append(int(places[best]))
        if len(outcome_of) < _MOST_STRATA:
            halves = 2 * cells + has
            is_filled = np.bincount(halves) > 0
            cells = (is_filled.cumsum() - 1)[halves]
            outcome_of = outcome_of[np.flatnonzero(is_filled) // 2]
        sides = Sides(runners, values, scores, cells)
        left = Pooled(sides, (sides.pairs > 0) & alone.used[places][:, outcome_of])

        direction = np.sign(alone.added[places])
        is_told = _shares_topic(runners.items["topics"], best) & (direction == direction[best])
        is_told |= _has_faded(left, alone.added[places])
        is_told |= left.sizes.min(axis=0) < (1 - _TIED) * alone.sizes[:, places].min(axis=0)
        groups[places[is_told]] = places[best]
        # Bonferroni, since the strongest of many is picked.
        is_clear = (left.p_value * len(is_sound) < SIGNIFICANCE) & (direction * left.effect > 0)
        # A finding is shown with its own figures, so it has to be telling by itself as well.
        strength = (np.minimum(left.explained, alone.explained[places]) * is_clear)[~is_told]
        places, runners = places[~is_told], runners.only(~is_told)

    # A later finding can explain an earlier one, as reaching a stage explains a step within it.
    places = np.sort(np.array(findings, int))
    chosen = candidates.only(np.isin(np.arange(len(is_sound)), places))
    for finding in tuple(findings):
        if finding not in findings:
            continue
        cells = 2 * strata + candidates.cases(finding)[0]
        sides, halves = Sides(chosen, values, scores, cells), np.arange(cells.max() + 1)
        used = (sides.pairs > 0) & alone.used[places][:, halves // 2]
        is_echo = _has_faded(Pooled(sides, used), alone.added[places])
        for half in (Pooled(sides, used & (halves % 2 == side)) for side in (0, 1)):
            is_echo |= (half.effect * alone.added[places] < 0) & (half.p_value < SIGNIFICANCE)
        echoes = places[is_echo & (places != finding)]
        findings = [it for it in findings if it not in echoes]
        groups[np.isin(groups, echoes)] = finding
    return findings, groups


def _rivals(items: pl.DataFrame, best: int) -> Array:
    """What might say the same more plainly: a stage that its cases reach, or a smaller item."""
    size, kind = items["size"][best], pl.col("kind")
    is_smaller = kind.is_in(["repeat", "pattern"]) & (pl.col("size") < size) & (size > _PAIR)
    is_rival = ((kind == "activity") | is_smaller) & (pl.row_index() != best)
    return items.select(is_rival).to_series().to_numpy()


def _explains(rivals: Sides, used: Array, added: float, cases: int, *, is_long: bool) -> Array:
    """Whether an item's cases all have each rival, and hardly differ from the others that do.

    A long pattern is also explained by what its cases all lack, and where there are hardly any
    others. The strata of `rivals` are split in those without the item (even) and with it (odd).
    """
    missing = ((0, 0), (0, 0), (0, 2 * len(used) - rivals.total.shape[1]))
    sizes, means = (
        np.pad(it, missing).reshape(*it.shape[:2], -1, 2) for it in (rivals.sizes, rivals.means)
    )
    weights = sizes[..., 1] * (sizes[..., 0] > 0) * used
    left = ratio((weights * (means[..., 1] - means[..., 0])).sum(axis=2), weights.sum(axis=2))
    others = (sizes[..., 0] * (weights > 0)).sum(axis=2)
    has_faded = np.where(others >= _LEAST_OTHERS, left / added < _OWN_SHARE, is_long)
    by_having, by_lacking = has_faded & (sizes[..., 1].sum(axis=2) >= _TIED * cases)
    return np.asarray(by_having | (by_lacking & is_long))


def _has_faded(left: Pooled, added: Array) -> Array:
    return np.asarray(ratio(np.sign(added) * left.added, np.abs(added)) < _OWN_SHARE)


def ranked(findings: list[int], groups: Array) -> dict[str, pl.Series]:
    """The columns `finding` and `group_id`, for findings in their final order."""
    ranks = np.zeros(len(groups) + 1, np.int32)
    ranks[findings] = np.arange(1, len(findings) + 1)
    columns = {"finding": ranks[:-1], "group_id": ranks[groups]}
    return {name: pl.Series(it).replace(0, None) for name, it in columns.items()}


def _plainest(items: pl.DataFrame, strength: Array, sizes: Array, added: Array) -> int:
    """Of equally telling items, a short one, the exception and not the rule, then the plainest."""
    tied = np.flatnonzero(strength >= _TIED * strength.max())
    kinds = np.array([_PLAINEST_FIRST.index(kind) for kind in items["kind"][tied]])
    is_usual = sizes[0, tied] > _MAJORITY * sizes[:, tied].sum(axis=0)
    size = items["size"].to_numpy()[tied]
    order = np.lexsort((size, added[tied] < 0, kinds, is_usual, size > _PAIR))
    best, *others = map(int, tied[order])
    if items["kind"][best] == "activity":
        # A pattern with the same cases also says where the activity occurs.
        for other in others:
            is_same = sizes[0, other] == sizes[0, best] and np.isclose(added[other], added[best])
            if is_same and items["size"][other] == _PAIR:
                return other
    return best


def _shares_topic(topics: pl.Series, best: int) -> Array:
    own = set(topics[best])
    return np.array([own <= set(it) or own >= set(it) for it in topics.to_list()])

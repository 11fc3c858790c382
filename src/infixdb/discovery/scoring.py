"""Comparing trees by how a sample of the log aligns with them."""

from collections import Counter
from collections.abc import Set
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import MODEL, SYNC, Moves
from infixdb.alignments.orders import Order, Orders
from infixdb.discovery.blocks import alphabet, marking_count
from infixdb.discovery.footprint import FootprintEstimate, f_score
from infixdb.discovery.variants import Weighted, case_counts, instances, sampled, shortened
from infixdb.models.process_tree import ProcessTree, net_of_tree
from infixdb.trees.ranges import Array

# These keep one alignment of the sample to some milliseconds, so that a search can try hundreds.
_SAMPLED_INSTANCES, MOST_MARKINGS = 2500, 400
# So many markings take about as long as the fixed cost of an alignment, which is one unit of work.
_MARKINGS_PER_WORK = 60

# A model may leave an activity out, but those that it shows must be in step this often.
_LEAST_IN_STEP, _OUT_OF_STEP_PENALTY = 0.88, 2
# Leaving a common branch out is a cheap way to precision, and says that it never happens.
_COMMON_SHARE, _LEFT_OUT_PENALTY = 0.05, 0.3
# A reader expects whole cases to fit, and mean fitness hardly shows whether any does.
_FITTING_BONUS = 0.15
# To demand a step that most cases skip costs little fitness, and misleads the reader.
_MOSTLY_SKIPPED_PENALTY = 0.1
# If less than this share of the moves comes before a deviation, it says too little of precision.
_ENOUGH_MOVES = 0.25
# Small changes add precision more readily than they add whole paths, so a start should fit well.
_PROMISING_FITNESS, _UNPROMISING_PENALTY = 0.88, 4


class Rating(NamedTuple):
    score: float
    promise: float  # as the start of a search


class Scorer:
    """`work` counts what it has done, so that a search ends at the same point on any machine."""

    def __init__(self, orders: Orders) -> None:
        sample = _sample_of(orders)
        self._sample = Orders(
            Order(instances(trace), range(len(trace)), range(len(trace)), count, is_open)
            for is_open, traces in sample.items()
            for trace, count in traces.items()
        )
        self._footprint = FootprintEstimate(sample[False], sample[True])
        cases, total = case_counts(sample[False] + sample[True]), self._sample.case_counts.sum()
        self._common = {it: n / total for it, n in cases.items() if n >= _COMMON_SHARE * total}
        self.work = 0
        self.aligned, self.rating = lru_cache(maxsize=1)(self._aligned), cache(self._rating)

    def score(self, tree: ProcessTree) -> float:
        return self.rating(tree).score

    def estimate(self, tree: ProcessTree) -> float:
        """Of the score, without an alignment."""
        return self._footprint.of(tree) - self._cost_of_leaving_out(alphabet(tree))

    def _cost_of_leaving_out(self, modelled: Set[str]) -> float:
        shares = (share for name, share in self._common.items() if name not in modelled)
        return _LEFT_OUT_PENALTY * sum(shares)

    def _aligned(self, tree: ProcessTree) -> Alignments:
        self.work += 1 + marking_count(tree) // _MARKINGS_PER_WORK
        return Alignments(net_of_tree(tree), self._sample, max_states=5 * MOST_MARKINGS)

    def _rating(self, tree: ProcessTree) -> Rating:
        if (markings := marking_count(tree)) > MOST_MARKINGS:
            return Rating(-markings, -markings)
        found, modelled = self.aligned(tree), alphabet(tree)
        score = _score(found, modelled) - self._cost_of_leaving_out(modelled)
        shortfall = max(_PROMISING_FITNESS - (found.fitness or 0), 0)
        return Rating(score, score - _UNPROMISING_PENALTY * shortfall)


def _sample_of(orders: Orders) -> dict[bool, Weighted]:
    """The traces of the closed and of the open cases, which take turns at two opposite orderings.

    An alignment may choose any ordering, so it would not mind a model that lacks the concurrency.
    """
    counts = sampled(orders.case_counts.tolist(), orders.lengths.tolist(), _SAMPLED_INSTANCES)
    drawn = [(order, count) for order, count in zip(orders.orders, counts, strict=True) if count]
    found: dict[bool, Weighted] = {False: Counter(), True: Counter()}
    for number, (order, count) in enumerate(drawn):
        for turn, trace in enumerate(order.opposite_orderings(), number):
            if share := (count + turn % 2) // 2:
                found[order.is_open][trace] += share
    return {is_open: shortened(it, _SAMPLED_INSTANCES) for is_open, it in found.items()}


def _score(found: Alignments, modelled: Set[str]) -> float:
    """The harmonic mean of fitness and precision, with the bonus and penalties."""
    order, kind, code, _ = found.moves
    is_modelled, cases = (
        np.isin(found.activities, [*modelled])[code],
        found.orders.case_counts[order],
    )
    synced = cases[kind == SYNC].sum()
    in_step = synced / max(cases[is_modelled].sum(), 1)
    # By case and by move, or else a model of the short cases alone would do.
    fitness = ((found.fitness or 0) + synced / max(cases.sum(), 1)) / 2
    return float(
        f_score(fitness, _early_precision(found, is_modelled & (kind != SYNC)) or 0)
        + _FITTING_BONUS * (found.fitting_share or 0)
        - _OUT_OF_STEP_PENALTY * max(_LEAST_IN_STEP - in_step, 0)
        - sum(_MOSTLY_SKIPPED_PENALTY + share for share in mostly_skipped(found).values())
    )


def _early_precision(found: Alignments, goes_against: Array) -> float | None:
    """Each case counts until its first move that goes against the model.

    What follows is mostly a prefix of its own in the sample, after which one choice seems used.
    """
    order = found.moves.order
    stop = np.full(len(found.costs), len(order))
    np.minimum.at(stop, order[goes_against], np.flatnonzero(goes_against))
    is_early, cases = np.arange(len(order)) < stop[order], found.orders.case_counts[order]
    if cases[is_early].sum() < _ENOUGH_MOVES * cases.sum():
        return found.precision
    return found.precision_of(Moves(*(it[is_early] for it in found.moves)), stop == len(order))


def mostly_skipped(found: Alignments) -> dict[str, float]:
    """The steps that more cases skip than take, each with the difference as a share of all."""
    order, kind, code, _ = found.moves
    cases = found.orders.case_counts
    skips = np.bincount(code, cases[order] * np.select([kind == MODEL, kind == SYNC], [1, -1]))
    return {found.activities[it]: skips[it] / cases.sum() for it in np.flatnonzero(skips > 0)}

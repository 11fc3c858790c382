"""Comparing trees by how a log, or a sample that stands for it, aligns with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Set
from functools import lru_cache

import numpy as np

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import MODEL, SYNC
from infixdb.alignments.orders import Order, Orders
from infixdb.discovery.blocks import alphabet, marking_count
from infixdb.discovery.footprint import Footprint
from infixdb.discovery.variants import sampled
from infixdb.models.process_tree import ProcessTree, net_of_tree

# A model may leave an activity out, but those that it shows must be in step this often.
_LEAST_IN_STEP = 0.88
# Leaving a branch out is a cheap way to precision, and tells the reader that it never happens.
_COMMON, _LEFT_OUT_PENALTY = 0.05, 0.3
# For the share of cases that fit whole.
_FITTING_BONUS = 0.15
_NEEDLESS_PENALTY = 0.1
_PROMISING_FITNESS = 0.88
_JUDGED_INSTANCES, JUDGED_MARKINGS = 2500, 400


def sample_of(orders: Orders) -> Orders:
    """Cases with overlaps take turns at two opposite orderings.

    An alignment may choose any one, so it would not mind a model that lacks the concurrency.
    """
    counts = sampled(orders.case_counts.tolist(), orders.lengths.tolist(), _JUDGED_INSTANCES)
    pairs = zip(orders.orders, counts, strict=True)
    found: Counter[tuple[tuple[str, ...], bool]] = Counter()
    for number, (order, count) in enumerate(it for it in pairs if it[1]):
        for side in (0, 1):
            if share := (count + (number + side) % 2) // 2:
                found[_ordering(order, max if side else min), order.is_open] += share
    return Orders(
        Order(activities, range(len(activities)), range(len(activities)), count, is_open)
        for (activities, is_open), count in found.items()
    )


def _ordering(order: Order, pick: Callable[[Iterable[int]], int]) -> tuple[str, ...]:
    found, to_do = [], (1 << len(order.activities)) - 1
    while to_do:
        instance = pick(order.next_instances(to_do).values())
        found.append(order.activities[instance])
        to_do ^= 1 << instance
    return tuple(found)


class Jury:
    """`work` counts what it has done, so that a search ends at the same point on any machine."""

    def __init__(self, orders: Orders) -> None:
        self.sample = sample_of(orders)
        self.footprint = Footprint(self.sample)
        self._shares = _case_shares(self.sample)
        self.work = 0
        self.aligned = lru_cache(maxsize=1)(self._aligned)
        self._scores: dict[ProcessTree, float] = {}
        self._fitnesses: dict[ProcessTree, float] = {}

    def _aligned(self, tree: ProcessTree) -> Alignments:
        self.work += 1 + marking_count(tree) // 60
        return Alignments(net_of_tree(tree), self.sample, max_states=2000)

    def score(self, tree: ProcessTree) -> float:
        if (markings := marking_count(tree)) > JUDGED_MARKINGS:
            return -markings
        if tree not in self._scores:
            found = self.aligned(tree)
            modelled = alphabet(tree)
            left_out = sum(share for name, share in self._shares.items() if name not in modelled)
            self._scores[tree] = _score(found, modelled) - _LEFT_OUT_PENALTY * left_out
            self._fitnesses[tree] = found.fitness or 0
        return self._scores[tree]

    def promise(self, tree: ProcessTree) -> float:
        """Small changes add precision more readily than they add whole paths."""
        return self.score(tree) - 4 * max(_PROMISING_FITNESS - self._fitnesses.get(tree, 0), 0)


def _case_shares(orders: Orders) -> dict[str, float]:
    """Of the common activities."""
    cases: Counter[str] = Counter()
    for order in orders.orders:
        cases.update(dict.fromkeys(order.activities, order.case_count))
    total = int(orders.case_counts.sum())
    return {name: count / total for name, count in cases.items() if count >= _COMMON * total}


def _score(found: Alignments, modelled: Set[str]) -> float:
    """The harmonic mean of fitness and precision, with a bonus and penalties.

    A case counts for precision until it goes against the model. What follows would mostly be a
    prefix of its own in the sample, after which no choice seems to be used twice.
    """
    order, kind, code, _ = found.moves
    is_modelled = np.isin(found.activities, list(modelled))[code]
    goes_against, cases = is_modelled & (kind != SYNC), found.orders.case_counts[order]
    in_step = 1 - float(cases[goes_against].sum() / max(cases[is_modelled].sum(), 1))
    # By case and by move, or else a model of the short cases alone would do.
    fitness = ((found.fitness or 0) + float(cases[kind == SYNC].sum() / max(cases.sum(), 1))) / 2
    precision = found.precision_before(goes_against) or 0
    mean = 2 * fitness * precision / (fitness + precision or 1)
    bonus = _FITTING_BONUS * (found.fitting_share or 0)
    # A step that most cases skip would else pay, by hiding from precision all that follows it.
    needless = sum(_NEEDLESS_PENALTY + share for share in mostly_skipped(found).values())
    return mean + bonus - 2 * max(_LEAST_IN_STEP - in_step, 0) - needless


def mostly_skipped(found: Alignments) -> dict[str, float]:
    """The steps that more cases skip than take, each with the difference as a share of all."""
    order, kind, code, _ = found.moves
    cases = found.orders.case_counts
    skips = np.bincount(code, cases[order] * np.select([kind == MODEL, kind == SYNC], [1, -1]))
    return {found.activities[it]: skips[it] / cases.sum() for it in np.flatnonzero(skips > 0)}

"""How much of what a model offers the cases use, along the runs that they are aligned with."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from infixdb.alignments.moves import LOG, Moves
from infixdb.alignments.orders import Orders
from infixdb.alignments.sequences import prefix_tree
from infixdb.models.markings import Markings
from infixdb.models.net import Net
from infixdb.trees.ranges import Array
from infixdb.trees.tree import Leaf


class _TooManyStatesError(Exception):
    pass


class _Offers:
    """What the model offers in a state: the markings in which some activities can leave it."""

    def __init__(self, net: Net, codes: Mapping[str, int], max_states: int) -> None:
        self._markings, self._codes = Markings(net, max_states), codes
        self._max_states = max_states
        self._reached: dict[int, int] = {}
        self._steps, self.of = cache(self._steps_from), cache(self._offer)
        self.first = self.of(frozenset([self._markings.initial]))

    def _offer(self, state: frozenset[int]) -> dict[int, list[int]]:
        """The state after each choice. The code after the last activity's stands for ending."""
        found, waiting, targets = set(state), list(state), defaultdict(list)
        for marking in waiting:
            for label, following in self._steps(marking):
                if label:
                    targets[self._codes[label.activity]].append(following)
                elif following not in found:
                    found.add(following)
                    waiting.append(following)
        if self._markings.final in found:
            targets[len(self._codes)] = []
        return targets

    def _steps_from(self, marking: int) -> list[tuple[Leaf | None, int]]:
        # Markings are long, so each is held once.
        reached, steps = self._reached, self._markings.steps(marking)
        steps = [(label, reached.setdefault(following, following)) for label, following in steps]
        # Each subset of the steps that fire side by side leads to a marking of its own.
        most = self._max_states.bit_length()
        if len(reached) > self._max_states or (
            len(steps) >= most and self._markings.silent_at_once(marking) >= most
        ):
            raise _TooManyStatesError
        return steps


def precision(
    net: Net,
    codes: Mapping[str, int],
    orders: Orders,
    has_end: Array,
    moves: Moves,
    max_states: int,
) -> float | None:
    """Over each point of each run, the choices that are used over those that are offered.

    A choice is used if some case makes it after the same activities. None past `max_states`.
    """
    steps = np.flatnonzero(moves.kind != LOG)
    steps = steps[np.argsort(moves.order[steps], kind="stable")]
    order, _, code, instance = (column[steps] for column in moves)
    tree = prefix_tree(code, np.bincount(order, minlength=len(has_end)))
    try:
        offers = _Offers(net, codes, max_states)
        offered = [offers.first]
        for parent, step in zip(tree.parent.tolist(), code[tree.added].tolist(), strict=True):
            offered.append(offers.of(frozenset(offered[parent][step])))
    except _TooManyStatesError:
        return None
    ended = np.flatnonzero(has_end)
    points, cases = np.r_[tree.before, tree.wholes[ended]], orders.case_counts[np.r_[order, ended]]
    weights = np.bincount(points, cases, len(offered))
    # Each prefix but the empty one is a choice that was made.
    used = weights[tree.parent].sum() + weights[np.unique(tree.wholes[ended])].sum()
    if swaps := list(_overlapping(orders, order, instance)):
        earlier, later = np.concatenate(swaps, axis=1)
        made = tree.parent * len(codes) + code[tree.added]
        for key in np.setdiff1d(tree.before[earlier] * len(codes) + code[later], made).tolist():
            point, choice = divmod(key, len(codes))
            used += weights[point] * (choice in offered[point])
    total = weights @ np.fromiter(map(len, offered), int)
    return float(used / total) if total else None


def _overlapping(orders: Orders, order: Array, instance: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs of steps of a run such that the case's order lets the second take the first's turn."""
    at = orders.starts[order] + instance
    steps = earlier = np.flatnonzero(instance >= 0)
    while len(steps):
        earlier = earlier - 1
        is_pair = (earlier >= 0) & (order[earlier] == order[steps]) & (instance[earlier] >= 0)
        steps, earlier = steps[is_pair], earlier[is_pair]
        overlaps = orders.end_rank[at[earlier]] >= orders.start_rank[at[steps]]
        steps, earlier = steps[overlaps], earlier[overlaps]
        yield earlier, steps

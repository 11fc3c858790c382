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
    """A state is the markings in which the model can be after some activities."""

    def __init__(self, net: Net, codes: Mapping[str, int], max_states: int) -> None:
        self._markings, self._codes = Markings(net, max_states), codes
        self._max_states = max_states
        self._reached: dict[int, int] = {}
        self._steps = cache(self._steps_from)
        self._numbers: dict[frozenset[int], int] = {}
        self._targets: list[dict[int, set[int]]] = []
        # Per state, whether each activity is enabled, and last whether the run may end.
        self.offered: list[Array] = []
        self.after = cache(lambda state, code: self._state(frozenset(self._targets[state][code])))
        self._state(frozenset([self._markings.initial]))

    def _state(self, markings: frozenset[int]) -> int:
        if markings not in self._numbers:
            found, waiting, targets = set(markings), list(markings), defaultdict(set)
            for marking in waiting:
                for label, following in self._steps(marking):
                    if label:
                        targets[self._codes[label.activity]].add(following)
                    elif following not in found:
                        found.add(following)
                        waiting.append(following)
            self._numbers[markings] = len(self.offered)
            self._targets.append(targets)
            offered = np.zeros(len(self._codes) + 1, bool)
            offered[list(targets)], offered[-1] = True, self._markings.final in found
            self.offered.append(offered)
        return self._numbers[markings]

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
    net: Net, codes: Mapping[str, int], orders: Orders, costs: Array, moves: Moves, max_states: int
) -> float | None:
    """Over each point of each run, the choices that are used over those that are offered.

    A choice is used if some case makes it after the same activities. None past `max_states`.
    """
    steps = np.flatnonzero(moves.kind != LOG)
    steps = steps[np.argsort(moves.order[steps], kind="stable")]
    order, _, code, instance = (column[steps] for column in moves)
    tree = prefix_tree(code, np.bincount(order, minlength=len(costs)))
    try:
        offers, states = _Offers(net, codes, max_states), [0]
        for parent, step in zip(tree.parent.tolist(), code[tree.added].tolist(), strict=True):
            states.append(offers.after(states[parent], step))
    except _TooManyStatesError:
        return None
    is_offered, state = np.array(offers.offered), np.array(states)
    ended = np.flatnonzero(~orders.is_open & ~np.isnan(costs))
    points, cases = np.r_[tree.before, tree.wholes[ended]], orders.case_counts[np.r_[order, ended]]
    weights = np.bincount(points, cases, len(states))
    choices = [
        (tree.parent, code[tree.added]),
        (tree.wholes[ended], np.full_like(ended, len(codes))),
    ]
    for earlier, step in _overlapping(orders, order, instance):
        point = tree.before[earlier]
        is_choice = is_offered[state[point], code[step]]
        choices.append((point[is_choice], code[step[is_choice]]))
    width = len(codes) + 1
    keys = np.sort(np.concatenate([point * width + choice for point, choice in choices]))
    used = keys[np.diff(keys, prepend=-1) != 0] // width
    offered = (is_offered.sum(1)[state] * weights).sum()
    return float(weights[used].sum() / offered) if offered else None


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

"""How much of what a model offers the cases use, along the runs that they are aligned with."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from infixdb.alignments.moves import LOG, Moves
from infixdb.alignments.orders import Order
from infixdb.models.markings import Markings
from infixdb.models.net import Net


class _TooManyStatesError(Exception):
    pass


class _Offers:
    """A state is the markings in which the model can be after some activities."""

    def __init__(self, net: Net, codes: Mapping[str, int], max_states: int) -> None:
        self._markings, self._codes = Markings(net, max_states), codes
        self._max_states = max_states
        self._steps = cache(self._markings.steps)
        self._numbers: dict[frozenset[int], int] = {}
        self._targets: list[dict[int, set[int]]] = []
        # Per state, a bit for each activity that is enabled, and `end` if the run may end.
        self.offered: list[int] = []
        self.end = 1 << len(codes)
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
                if self._steps.cache_info().currsize > self._max_states:
                    raise _TooManyStatesError
            self._numbers[markings] = len(self.offered)
            self._targets.append(targets)
            may_end = self._markings.final in found
            self.offered.append(sum(1 << code for code in targets) + may_end * self.end)
        return self._numbers[markings]


def precision(
    net: Net, codes: Mapping[str, int], orders: Mapping[int, Order], moves: Moves, max_states: int
) -> float | None:
    """Over each point of each run, the choices that are used over those that are offered.

    A choice is used if some case makes it after the same activities. None past `max_states`.
    """
    number, _, code, instance = (column[moves.kind != LOG] for column in moves)
    bounds = np.flatnonzero(np.diff(number, prepend=-1, append=-1)).tolist()
    runs = {number[first]: slice(first, stop) for first, stop in pairwise(bounds)}
    steps, instances = code.tolist(), instance.tolist()
    # The tree of the runs' prefixes. Each has a state, the cases that choose there, and choices.
    after: dict[tuple[int, int], int] = {}
    states, weights, used = [0], [0], [0]
    try:
        offers = _Offers(net, codes, max_states)
        for index, order in orders.items():
            run, prefix, count, path = runs.get(index, slice(0)), 0, order.case_count, []
            for step in steps[run]:
                weights[prefix] += count
                path.append(prefix)
                if (following := after.get((prefix, step))) is None:
                    following = after[prefix, step] = len(states)
                    used[prefix] |= 1 << step
                    states.append(offers.after(states[prefix], step))
                    weights.append(0)
                    used.append(0)
                prefix = following
            if not order.is_open:
                weights[prefix] += count
                used[prefix] |= offers.end
            if not order.is_total:
                for point, step in _other_choices(order, steps[run], instances[run]):
                    used[path[point]] |= 1 << step & offers.offered[states[path[point]]]
    except _TooManyStatesError:
        return None
    sizes = np.array([it.bit_count() for it in offers.offered])
    offered = int(sizes[states] @ weights)
    return int(np.dot(list(map(int.bit_count, used)), weights)) / offered if offered else None


def _other_choices(order: Order, run: list[int], instances: list[int]) -> Iterator[tuple[int, int]]:
    """The earlier points at which the case's order would also have let it take each step."""
    for point, instance in enumerate(instances):
        for earlier in reversed(range(point if instance >= 0 else 0)):
            other = instances[earlier]
            if other < 0 or order.end_ranks[other] < order.start_ranks[instance]:
                break
            yield earlier, run[point]

"""The frequent multisets of leaves within concurrent nodes, or within fall-throughs.

This is itemset mining, depth first, on bit sets. An item is the n-th copy of a leaf.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias, TypeVar

import numpy as np

from infixdb.mining.budget import Budget
from infixdb.mining.supersets import bit_set
from infixdb.trees.ranges import Array

Member = TypeVar("Member")
Item: TypeAlias = tuple[int, int]
# An item, and the bags that hold it together with the multiset at hand.
Extension: TypeAlias = tuple[Item, int]
Found: TypeAlias = Iterator[tuple[list[int], int]]


def items_of(leaves: Iterable[Member]) -> list[tuple[Member, int]]:
    """Number the copies of each leaf, from 0. The leaves must be sorted."""
    items: list[tuple[Member, int]] = []
    for leaf in leaves:
        items.append((leaf, items[-1][1] + 1 if items and items[-1][0] == leaf else 0))
    return items


class Bags:
    """Some multisets of leaves, and the weighted transactions in which they occur.

    A set of bags is an integer. Its lowest bits are one per bag. Then each transaction has a bit
    for each of its bags, and a spare bit that a single addition sets if any of those is set.
    """

    def __init__(
        self,
        bags: Sequence[Sequence[int]],
        transactions: Iterable[tuple[Sequence[int], int]],
        min_count: int,
    ) -> None:
        self.count, self.min_count = len(bags), min_count
        places = [[bag] for bag in range(self.count)]
        spares: dict[int, list[int]] = defaultdict(list)
        width = self.count
        for members, weight in transactions:
            for place, bag in enumerate(members, width):
                places[bag].append(place)
            width += len(members) + 1
            for digit in range(weight.bit_length()):
                if weight >> digit & 1:
                    spares[digit].append(width - 1)
        holders: dict[Item, list[int]] = defaultdict(list)
        for bag, leaves in enumerate(bags):
            for item in items_of(leaves):
                holders[item] += places[bag]
        self.holders = {item: bit_set(holders[item], width) for item in sorted(holders)}
        self.digits = [(digit, bit_set(marked, width)) for digit, marked in spares.items()]
        self.everything = bit_set(chain(*places), width)
        self.carries = self.everything >> self.count << self.count

    def members(self, sets: list[int]) -> tuple[Array, Array]:
        """For sets of bags without their transactions: each pair of a set's place and a bag."""
        width = self.count // 8 + 1
        octets = np.frombuffer(b"".join(bags.to_bytes(width, "little") for bags in sets), np.uint8)
        used = np.flatnonzero(octets)
        bits = np.flatnonzero(np.unpackbits(octets[used], bitorder="little"))
        return np.divmod(used[bits >> 3] * 8 + (bits & 7), 8 * width)

    def frequent(self, max_leaves: int | None) -> Found:
        """Every frequent multiset, with the bags that hold it."""
        if not self._is_frequent(self.everything):
            return
        stack: list[tuple[list[int], int, list[Extension]]] = [
            ([], self.everything, list(self.holders.items()))
        ]
        while stack:
            leaves, bags, candidates = stack.pop()
            extensions = self._frequent_among(candidates, bags)
            for index, ((leaf, copy), fewer) in enumerate(extensions):
                if copy == leaves.count(leaf):
                    yield [*leaves, leaf], fewer
                    if len(leaves) + 1 != max_leaves:
                        stack.append(([*leaves, leaf], fewer, extensions[index + 1 :]))

    def closed(self, budget: Budget) -> Found:
        """The frequent multisets that are intersections of bags, each found once, as in LCM."""
        if not self._is_frequent(self.everything):
            return
        # Each entry: the leaves so far, their bags, the items chosen to get there, the extensions
        # of the multiset before, which of those was taken, and the bags of earlier branches.
        stack: list[tuple[list[int], int, list[Item], list[Extension], int, list[int]]] = [
            ([], self.everything, [], list(self.holders.items()), -1, [])
        ]
        deep = (2 * budget.candidates).bit_length()
        while stack:
            leaves, bags, chosen, siblings, taken, earlier = stack.pop()
            extensions = self._frequent_among(siblings[taken + 1 :], bags)
            implied = [leaf for (leaf, _), fewer in extensions if fewer == bags]
            if implied:
                leaves, extensions = leaves + implied, [e for e in extensions if e[1] != bags]
            if leaves:
                yield sorted(leaves), bags
            if len(chosen) >= deep and self._are_independent(chosen):
                budget.check_candidates(2 ** len(chosen))
            branches = []
            for index, (item, fewer) in enumerate(extensions):
                # If an earlier branch's item is implied here, that branch finds this multiset.
                if fewer not in map(fewer.__and__, earlier):
                    branches.append(
                        ([*leaves, item[0]], fewer, [*chosen, item], extensions, index, earlier)
                    )
                    earlier = [*earlier, fewer]
            stack += reversed(branches)

    def _frequent_among(self, candidates: list[Extension], bags: int) -> list[Extension]:
        return [
            (item, fewer)
            for item, holders in candidates
            if (fewer := bags & holders) == bags or (fewer and self._is_frequent(fewer))
        ]

    def _is_frequent(self, bags: int) -> bool:
        carried, support = bags + self.carries, 0
        for digit, spares in self.digits:
            support += (carried & spares).bit_count() << digit
        return support >= self.min_count

    def _are_independent(self, items: list[Item]) -> bool:
        """True if each item rules out a bag of its own. Every subset then has its own closure."""
        for item in items:
            others = self.everything
            for other in items:
                if other != item:
                    others &= self.holders[other]
            if others & self.holders[item] == others:
                return False
        return True

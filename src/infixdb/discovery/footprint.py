"""Which activities a tree lets follow each other: a quick guess at how good it is."""

from collections import Counter, defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from infixdb.alignments.orders import Orders
from infixdb.discovery.blocks import alphabet, is_skippable
from infixdb.discovery.cuts import OUTSIDE, Pair
from infixdb.models.process_tree import Block, Operator, ProcessTree

# A pair counts as fully used if it has one in this many of the steps from its first activity.
_USUAL_CHOICES = 5


class _Outline(NamedTuple):
    """A number is a set of activities, with a bit for each."""

    firsts: int
    members: int
    lasts: frozenset[str]
    followers: dict[str, int]


class Footprint:
    """Of orders in which nothing overlaps."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._steps = int((orders.lengths + 1) @ orders.case_counts)
        self.bits: dict[str, int] = defaultdict(lambda: 1 << len(self.bits))
        self.estimate, self._counts = cache(self._estimate), cache(self._counted)
        self._outline = lru_cache(maxsize=1 << 12)(self._outlined)

    def followers(self, tree: ProcessTree) -> dict[str, int]:
        """The `bits` of what the tree allows directly after each activity."""
        return self._outline(Block(Operator.SEQUENCE, (OUTSIDE, tree, OUTSIDE))).followers

    def _estimate(self, tree: ProcessTree) -> float:
        """The harmonic mean of a fitness and a precision that look only one step back."""
        counts, after = self._counts(alphabet(tree))
        allowed = self.followers(tree)
        seen = [(a, count) for (a, b), count in counts.items() if allowed.get(a, 0) & self.bits[b]]
        fitness = sum(count for _, count in seen) / (self._steps or 1)
        used = sum(min(_USUAL_CHOICES * count, after[a]) for a, count in seen)
        precision = used / (sum(after[a] * it.bit_count() for a, it in allowed.items()) or 1)
        return 2 * fitness * precision / (fitness + precision or 1)

    def _outlined(self, tree: ProcessTree) -> _Outline:
        if not isinstance(tree, Block):
            own = sum(self.bits[it] for it in alphabet(tree))
            return _Outline(own, own, alphabet(tree), {})
        operator, children = tree
        if operator is Operator.LOOP:
            # Two rounds more show all that further ones would.
            more = Block(Operator.CHOICE, (Block(Operator.SEQUENCE, children[::-1]), None))
            return self._outline(Block(Operator.SEQUENCE, (children[0], more, more)))
        firsts, members, lasts, may_begin = 0, 0, set[str](), True
        followers: dict[str, int] = defaultdict(int)
        parts, shared = list(map(self._outline, children)), 0
        for child, part in zip(children, parts, strict=True):
            for a, following in part.followers.items():
                followers[a] |= following
            firsts |= part.firsts if may_begin else 0
            if operator is Operator.SEQUENCE:
                for a in lasts:
                    followers[a] |= part.firsts
                if not is_skippable(child):
                    lasts, may_begin = set(), False
            lasts |= part.lasts
            shared |= members & part.members
            members |= part.members
        if operator not in (Operator.SEQUENCE, Operator.CHOICE):
            for child, part in zip(children, parts, strict=True):
                for a in alphabet(child):
                    followers[a] |= members & ~part.members | shared
        return _Outline(firsts, members, frozenset(lasts), dict(followers))

    def _counted(self, modelled: frozenset[str]) -> tuple[Counter[Pair], Counter[str]]:
        """How often each pair occurs, and each activity, once the others are left out."""
        counts, after = Counter[Pair](), Counter[str]()
        for order in self._orders.orders:
            kept = [OUTSIDE, *(it for it in order.activities if it in modelled)]
            for pair in pairwise(kept if order.is_open else [*kept, OUTSIDE]):
                counts[pair] += order.case_count
        for (first, _), count in counts.items():
            after[first] += count
        return counts, after

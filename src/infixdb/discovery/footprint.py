"""Which activities a tree lets follow each other: a quick guess at how good it is."""

from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise, permutations, product
from typing import NamedTuple

from infixdb.alignments.orders import Orders
from infixdb.discovery.blocks import alphabet, is_skippable
from infixdb.discovery.cuts import OUTSIDE, Pair
from infixdb.models.process_tree import Block, Operator, ProcessTree

# A pair counts as fully used if it has one in this many of the steps from its first activity.
_USUAL_CHOICES = 5


class _Outline(NamedTuple):
    firsts: frozenset[str]
    lasts: frozenset[str]
    pairs: frozenset[Pair]


@lru_cache(maxsize=1 << 12)
def _outline(tree: ProcessTree) -> _Outline:
    if not isinstance(tree, Block):
        return _Outline(alphabet(tree), alphabet(tree), frozenset())
    operator, children = tree
    if operator is Operator.LOOP:
        # Two rounds more show all that further ones would.
        more = Block(Operator.CHOICE, (Block(Operator.SEQUENCE, children[::-1]), None))
        return _outline(Block(Operator.SEQUENCE, (children[0], more, more)))
    firsts, lasts, pairs, may_begin = set[str](), set[str](), set[Pair](), True
    for child in children:
        part = _outline(child)
        pairs |= part.pairs
        firsts |= part.firsts if may_begin else set()
        if operator is Operator.SEQUENCE:
            pairs.update(product(lasts, part.firsts))
            if not is_skippable(child):
                lasts, may_begin = set(), False
        lasts |= part.lasts
    if operator not in (Operator.SEQUENCE, Operator.CHOICE):
        pairs.update(*(product(*two) for two in permutations(map(alphabet, children), 2)))
    return _Outline(frozenset(firsts), frozenset(lasts), frozenset(pairs))


def allowed_pairs(tree: ProcessTree) -> frozenset[Pair]:
    return _outline(Block(Operator.SEQUENCE, (OUTSIDE, tree, OUTSIDE))).pairs


class Footprint:
    """Of orders in which nothing overlaps."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._steps = int((orders.lengths + 1) @ orders.case_counts)
        self.estimate, self._counts = cache(self._estimate), cache(self._counted)

    def _estimate(self, tree: ProcessTree) -> float:
        """The harmonic mean of a fitness and a precision that look only one step back."""
        counts, after = self._counts(alphabet(tree))
        allowed = allowed_pairs(tree)
        seen = allowed.intersection(counts)
        fitness = sum(map(counts.__getitem__, seen)) / (self._steps or 1)
        used = sum(min(_USUAL_CHOICES * counts[it], after[it[0]]) for it in seen)
        precision = used / (sum(after[a] for a, _ in allowed) or 1)
        return 2 * fitness * precision / (fitness + precision or 1)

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

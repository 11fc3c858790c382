"""Footprints: which activities can come directly after which, in variants or in a tree's runs."""

from collections import Counter, defaultdict
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from infixdb.discovery.blocks import alphabet, is_skippable
from infixdb.discovery.variants import Weighted, projection
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree

Pair: TypeAlias = tuple[str, str]
_Activities: TypeAlias = frozenset[str]

# What comes before the first activity of a case, and after the last. No activity has this name.
OUTSIDE = ""
# Precision asks for each choice after each prefix, and a rare one is missing after most. So a pair
# counts as fully used only if it has one in this many of the steps from its first activity.
_USUAL_CHOICES = 5


class _Outline(NamedTuple):
    firsts: _Activities
    lasts: _Activities
    # Each activity on the left can be directly followed by each on the right.
    links: frozenset[tuple[_Activities, _Activities]]


@lru_cache(maxsize=1 << 12)
def _outline(tree: ProcessTree) -> _Outline:
    if not isinstance(tree, Block):
        return _Outline(alphabet(tree), alphabet(tree), frozenset())
    operator, children = tree
    if operator is BlockOperator.LOOP:
        # Two rounds more show all that further ones would.
        more = Block(BlockOperator.CHOICE, (Block(BlockOperator.SEQUENCE, children[::-1]), SILENT))
        return _outline(Block(BlockOperator.SEQUENCE, (children[0], more, more)))
    firsts = lasts = nothing = frozenset[str]()
    links, may_end = set[tuple[_Activities, _Activities]](), True
    # From the last child, so that a run of optional ones has few activities on the left of links.
    for number, child in reversed([*enumerate(children)]):
        part = _outline(child)
        links |= part.links
        if may_end:
            lasts |= part.lasts
        if operator is BlockOperator.SEQUENCE:
            links.add((part.lasts, firsts))
            if not is_skippable(child):
                firsts, may_end = nothing, False
        elif operator is not BlockOperator.CHOICE:
            others = children[:number] + children[number + 1 :]
            links.add((alphabet(child), nothing.union(*map(alphabet, others))))
        firsts |= part.firsts
    return _Outline(firsts, lasts, frozenset(links))


def followers(tree: ProcessTree) -> dict[str, set[str]]:
    """What some run has directly after each activity."""
    found: dict[str, set[str]] = defaultdict(set)
    for sources, targets in _outline(tree).links:
        for source in sources:
            found[source] |= targets
    return found


def followings(variants: Weighted) -> Counter[Pair]:
    """How often one activity can come directly after another. Overlapping ones can both ways."""
    neighbours: Counter[tuple[ProcessTree, ProcessTree]] = Counter()
    for units, count in variants.items():
        for two in pairwise((OUTSIDE, *units, OUTSIDE)):
            neighbours[two] += count
    found: defaultdict[Pair, int] = defaultdict(int)
    for (one, other), count in neighbours.items():
        for pair in (*product(_outline(one).lasts, _outline(other).firsts), *_pairs_in(other)):
            found[pair] += count
    return Counter(found)


@lru_cache(maxsize=1 << 12)
def _pairs_in(unit: ProcessTree) -> list[Pair]:
    return [(a, b) for a, after in followers(unit).items() for b in after]


def f_score(fitness: float, precision: float) -> float:
    return 2 * fitness * precision / (fitness + precision or 1)


class FootprintEstimate:
    """A quick guess at how good a tree is for some traces, in which nothing overlaps."""

    def __init__(self, closed: Weighted, still_open: Weighted) -> None:
        self._closed, self._open = closed, still_open
        self._steps = followings(closed + still_open).total()
        self.of, self._counts = cache(self._estimate), cache(self._counted)

    def _estimate(self, tree: ProcessTree) -> float:
        """From a fitness and a precision that look only one step back."""
        counts, totals = self._counts(alphabet(tree))
        allowed = followers(Block(BlockOperator.SEQUENCE, (OUTSIDE, tree, OUTSIDE)))
        seen = [(a, count) for (a, b), count in counts.items() if b in allowed[a]]
        fitness = sum(count for _, count in seen) / (self._steps or 1)
        used = sum(min(_USUAL_CHOICES * count, totals[a]) for a, count in seen)
        offered = sum(totals[a] * len(after) for a, after in allowed.items())
        return f_score(fitness, used / (offered or 1))

    def _counted(self, modelled: _Activities) -> tuple[Counter[Pair], Counter[str]]:
        """How often each pair occurs, and each activity, once the others are left out."""
        counts, totals = followings(projection(self._closed, modelled)), Counter[str]()
        so_far = followings(projection(self._open, modelled))
        counts.update({pair: count for pair, count in so_far.items() if pair[1] != OUTSIDE})
        for (first, _), count in counts.items():
            totals[first] += count
        return counts, totals

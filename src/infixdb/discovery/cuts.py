"""Which activities follow and overlap each other, and the groups into which that divides them."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise, permutations, product
from typing import NamedTuple, TypeAlias

from infixdb.discovery.variants import Weighted, activities_in
from infixdb.models.process_tree import Operator
from infixdb.trees.tree import Leaf, Tree, units_of

Pair: TypeAlias = tuple[str, str]
Groups: TypeAlias = list[frozenset[str]]
# What comes before the first activity of a case, and after the last. No activity has this name.
OUTSIDE = ""


class _Outline(NamedTuple):
    firsts: tuple[str, ...]
    lasts: tuple[str, ...]
    pairs: tuple[Pair, ...]


@lru_cache(maxsize=1 << 14)
def _outline(unit: Tree) -> _Outline:
    """Activities that overlap count as following each other both ways."""
    if isinstance(unit, Leaf):
        return _Outline((unit.activity,), (unit.activity,), ())
    firsts, lasts, pairs = set[str](), set[str](), set[Pair]()
    for child in unit.children:
        parts = [_outline(part) for part in units_of(child)]
        firsts.update(parts[0].firsts)
        lasts.update(parts[-1].lasts)
        pairs.update(*(part.pairs for part in parts))
        pairs.update(*(product(one.lasts, other.firsts) for one, other in pairwise(parts)))
    branches = [set(activities_in(child)) for child in dict.fromkeys(unit.children)]
    pairs.update(*(product(one, other) for one, other in permutations(branches, 2)))
    if len(branches) < len(unit.children):
        twice = [child for child, count in Counter(unit.children).items() if count > 1]
        pairs.update(*(product(done, done) for done in map(activities_in, twice)))
    return _Outline(tuple(firsts), tuple(lasts), tuple(pairs))


def followings(variants: Weighted) -> Counter[Pair]:
    """How often one activity can come directly after another."""
    neighbours: Counter[tuple[Tree, Tree]] = Counter()
    outside = Leaf(OUTSIDE)
    for units, count in variants.items():
        for two in pairwise((outside, *units, outside)):
            neighbours[two] += count
    found: Counter[Pair] = Counter()
    for (one, other), count in neighbours.items():
        before, after = _outline(one), _outline(other)
        for pair in (*product(before.lasts, after.firsts), *after.pairs):
            found[pair] += count
    return found


class Graph:
    """The followings, less those that are rare beside the commonest of both their activities."""

    def __init__(self, counts: Counter[Pair], activities: Iterable[str], noise: float) -> None:
        self.activities = sorted(activities)
        most_out, most_in = Counter[str](), Counter[str]()
        for (a, b), count in counts.items():
            if a != b:
                most_out[a], most_in[b] = max(most_out[a], count), max(most_in[b], count)
        self.edges = {
            (a, b)
            for (a, b), count in counts.items()
            if count >= noise * min(most_out[a], most_in[b])
        }
        self.starts = {a for a in self.activities if (OUTSIDE, a) in self.edges}
        self.ends = {a for a in self.activities if (a, OUTSIDE) in self.edges}

    def cut(self) -> tuple[Operator, Groups] | None:
        for operator, find in [
            (Operator.CHOICE, self._choice),
            (Operator.SEQUENCE, self._sequence),
            (Operator.PARALLEL, self._parallel),
            (Operator.LOOP, self._loop),
        ]:
            if len(groups := find()) > 1:
                return operator, groups
        return None

    def _touch(self, a: str, b: str) -> bool:
        return (a, b) in self.edges or (b, a) in self.edges

    def _choice(self) -> Groups:
        return _components(self.activities, self._touch)

    def _sequence(self) -> Groups:
        later = {a: {b for b in self.activities if (a, b) in self.edges} for a in self.activities}
        for between, a in product(self.activities, repeat=2):
            if between in later[a]:
                later[a] |= later[between]
        groups = _components(self.activities, lambda a, b: (b in later[a]) == (a in later[b]))
        return sorted(groups, key=lambda group: -len(later[min(group)] - group))

    def _parallel(self) -> Groups:
        groups = _components(self.activities, lambda a, b: not {(a, b), (b, a)} <= self.edges)
        whole = [group for group in groups if group & self.starts and group & self.ends]
        return [frozenset(self.activities).difference(*whole[1:]), *whole[1:]]

    def _loop(self) -> Groups:
        """The body, and the ways back to its start."""
        rim = self.starts | self.ends

        def is_way_back(group: frozenset[str]) -> bool:
            sources = {a for a, b in product(rim, group) if (a, b) in self.edges}
            targets = {b for a, b in product(group, rim) if (a, b) in self.edges}
            return bool(sources and targets) and sources <= self.ends and targets <= self.starts

        inner = [a for a in self.activities if a not in rim]
        back = frozenset[str]().union(*filter(is_way_back, _components(inner, self._touch)))
        return [frozenset(self.activities) - back, back] if back else []


def _components(activities: list[str], are_joined: Callable[[str, str], bool]) -> Groups:
    groups, waiting = [], activities
    while waiting:
        group, waiting = waiting[:1], waiting[1:]
        for a in group:
            near = {b for b in waiting if are_joined(a, b)}
            group += near
            waiting = [b for b in waiting if b not in near]
        groups.append(frozenset(group))
    return groups

"""Finding given patterns in variants, by the moves that the miner makes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from infixdb.mining.forest import NO_UNIT, Forest
from infixdb.mining.multisets import items_of
from infixdb.trees.nodes import LEAF
from infixdb.trees.parser import parse_search
from infixdb.trees.ranges import Array, starts_run
from infixdb.trees.reading import nodes_of_texts
from infixdb.trees.tree import Leaf, Node, Operator, Tree, leaves

# A multiset of leaves as the set of their numbered copies, so that <= compares two.
Bag: TypeAlias = frozenset[tuple[Leaf, int]]
# The units at which a match starts and ends, and the first unit that is wholly after it.
Match: TypeAlias = tuple[int, int, int]


class WalkStep(NamedTuple):
    depth: int
    operator: int
    bag: Bag


def activities_in(search: str | None) -> list[str]:
    found = (leaf for tree in parse_search(search) for leaf in leaves(tree)) if search else ()
    return [leaf.activity for leaf in found if not leaf.is_artificial]


class Finder:
    """Answers many searches about the same variants. Each rewriting of them is made only once."""

    def __init__(self, variants: Iterable[str]) -> None:
        texts = list(variants)
        self.nodes, self.count = nodes_of_texts(texts), len(texts)
        self._walkers: dict[tuple[bool, bool], Walker] = {}

    def containing(self, search: str | Node, *, fold_loops: bool = False) -> set[int]:
        """The places, among the variants, of those in which the search finds something."""
        return set(self._starts(search, fold_loops).values())

    def occurrences(self, pattern: str, *, fold_loops: bool = False) -> Counter[int]:
        """How often a pattern occurs, by the place of the variant."""
        return Counter(self._starts(pattern, fold_loops).values())

    def _starts(self, search: str | Node, fold_loops: bool) -> dict[int, int]:
        parts, has_loop, start_end = _compiled(search)
        return self._walker(fold_loops or has_loop, start_end).beginnings(parts)

    def _walker(self, fold_loops: bool, start_end: bool) -> "Walker":
        if (fold_loops, start_end) not in self._walkers:
            nodes = self.nodes.rewritten(fold_loops=fold_loops, start_end=start_end)
            self._walkers[fold_loops, start_end] = Walker(Forest(nodes))
        return self._walkers[fold_loops, start_end]


class Walker:
    """A forest as plain lists. One pattern is too little work to share out over a frame."""

    def __init__(self, forest: Forest) -> None:
        self._openings: dict[tuple[WalkStep, ...], list[Match]] = {}
        self._latest: tuple[tuple[WalkStep, ...], list[Match]] = (), []
        columns = (forest.tree, forest.depth, forest.form, forest.on, forest.down, forest.end)
        self.tree, self.depth, self.form, self.on, self.down, self.end = (
            c.tolist() for c in columns
        )
        self.forms: list[tuple[int, Bag, list[int]]] = [
            (operator, _bag(map(forest.nodes.leaf, codes)), [])
            for operator, codes in forest.forms.select("operator", "leaves").rows()
        ]
        for unit, form in enumerate(self.form):
            self.forms[form][2].append(unit)

    def matches(self, steps: tuple[WalkStep, ...]) -> list[Match]:
        # Searches often start alike, and the first steps have by far the most matches.
        opening = steps[:2]
        if opening not in self._openings:
            self._openings[opening] = self._walk(self._starts(opening), opening, 1)
        # In sorted order, they often go on from the one before.
        taken, walks = self._latest
        if len(taken) < 2 or steps[: len(taken)] != taken:
            taken, walks = opening, self._openings[opening]
        self._latest = latest = steps, self._walk(walks, steps, len(taken))
        return latest[1]

    def occurrences(self, steps: tuple[WalkStep, ...]) -> Array:
        """The three rows of its matches. Of those that start at one unit, the earliest counts."""
        found = np.fromiter(chain(*sorted(self.matches(steps))), np.int64).reshape(-1, 3)
        return np.asarray(found[starts_run(found[:, 0])].T)

    def beginnings(self, parts: Sequence[tuple[WalkStep, ...]]) -> dict[int, int]:
        """The tree of each unit at which the first part occurs, with the others after it."""
        tree = self.tree
        starts = {first: tree[first] for first, _, _ in self.matches(parts[-1])}
        for steps in reversed(parts[:-1]):
            # The match that starts last leaves the most room for the parts before a gap.
            latest = {tree[first]: first for first in sorted(starts)}
            starts = {
                first: tree[first]
                for first, _, end in self.matches(steps)
                if end <= latest.get(tree[first], 0)
            }
        return starts

    def steps(self, start: int, stop: int) -> tuple[WalkStep, ...]:
        """Those that spell a tree of the forest, given its units."""
        return tuple(
            WalkStep(self.depth[unit] - self.depth[start], *self.forms[self.form[unit]][:2])
            for unit in range(start, stop)
        )

    def _starts(self, steps: tuple[WalkStep, ...]) -> list[Match]:
        # A single activity is found inside blocks too.
        is_single = len(steps) == 1 and steps[0].operator == LEAF
        return [
            (unit, unit, self.end[unit])
            for operator, bag, units in self.forms
            if steps[0].bag <= bag and (operator == steps[0].operator or is_single)
            for unit in units
        ]

    def _walk(self, walks: list[Match], steps: tuple[WalkStep, ...], taken: int) -> list[Match]:
        for index in range(taken, len(steps)):
            if not walks:
                break
            depth, operator, bag = steps[index]
            depth_change, is_free = depth - steps[index - 1].depth, depth == 2 * index
            moves = self.on if depth_change <= 0 else self.down
            walks = [
                (first, target, max(end, self.end[target]))
                for first, unit, end in walks
                if (reached := moves[unit]) != NO_UNIT
                and self.depth[reached] - self.depth[unit] == depth_change
                for target in (self._siblings(reached) if is_free else (reached,))
                if (form := self.forms[self.form[target]])[0] == operator and bag <= form[1]
            ]
        return walks

    def _siblings(self, eldest: int) -> list[int]:
        units = [eldest]
        while (unit := self.on[units[-1]]) != NO_UNIT and self.depth[unit] == self.depth[eldest]:
            units.append(unit)
        return units


@lru_cache(maxsize=2**16)
def _compiled(search: str | Node) -> tuple[list[tuple[WalkStep, ...]], bool, bool]:
    """The steps of each pattern, and whether the search names a loop, and [start] or [end]."""
    patterns = [search] if isinstance(search, Node) else parse_search(search)
    named = [leaf for pattern in patterns for leaf in leaves(pattern)]
    has_loop, has_marker = (
        any(leaf.is_loop for leaf in named),
        any(leaf.is_artificial for leaf in named),
    )
    return list(map(steps_of, patterns)), has_loop, has_marker


def steps_of(pattern: Tree) -> tuple[WalkStep, ...]:
    is_sequence = isinstance(pattern, Node) and pattern.operator is Operator.SEQUENCE
    steps, stack = [], [(-is_sequence, pattern)]
    while stack:
        depth, node = stack.pop()
        if isinstance(node, Leaf):
            steps.append(WalkStep(depth, LEAF, _bag([node])))
            continue
        inner = node.children
        if node.operator is not Operator.SEQUENCE:
            steps.append(
                WalkStep(depth, node.operator, _bag(c for c in inner if isinstance(c, Leaf)))
            )
            inner = tuple(child for child in inner if isinstance(child, Node))
        stack += [(depth + 1, child) for child in reversed(inner)]
    return tuple(steps)


def _bag(members: Iterable[Leaf]) -> Bag:
    return frozenset(items_of(members))

"""The distinct orders of a log, and the graphs of their prefixes. Neither depends on a model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from infixdb.alignments.sequences import prefix_tree
from infixdb.trees.ranges import Array, numbers_in, starts_of, starts_run

# The search is quicker for a block with more prefixes than this.
_PREFIXES_PER_INSTANCE = 32
# So it is for an order with more than these, unless they come from its length.
_ORDER_PREFIXES, _FEW_PER_INSTANCE = 30_000, 3
# A sweep holds a cost per prefix and marking, so a large log makes several graphs.
_GRAPH_PREFIXES = 120_000


class Order(NamedTuple):
    """Instances by start. x precedes y when end_ranks[x] < start_ranks[y]."""

    activities: Sequence[str]
    start_ranks: Sequence[int]
    end_ranks: Sequence[int]
    case_count: int = 1
    is_open: bool = False

    def next_instances(self, to_do: int) -> dict[str, int]:
        """Per activity, the instance that can come next, of those whose bits are set.

        Of several, it is the first to end: to take that one first never costs more.
        """
        found: dict[str, int] = {}
        ends, first_end = self.end_ranks, float("inf")
        while to_do:
            instance = (to_do & -to_do).bit_length() - 1
            if self.start_ranks[instance] > first_end:
                break
            first_end = min(first_end, ends[instance])
            if ends[instance] < ends[found.setdefault(self.activities[instance], instance)]:
                found[self.activities[instance]] = instance
            to_do &= to_do - 1
        return found

    def opposite_orderings(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Of instances that overlap, one takes the first to start first, and the other last."""
        found = []
        # A stack of activities, each with the first end among it and those below.
        waiting = [("", float("inf"))]
        for activity, start, end in zip(*self[:3], strict=True):
            while waiting[-1][1] < start:
                found.append(waiting.pop()[0])
            waiting.append((activity, min(end, waiting[-1][1])))
        return tuple(self.activities), (*found, *(activity for activity, _ in waiting[:0:-1]))


class Prefixes(NamedTuple):
    """A graph in which an edge adds one instance to a prefix. Prefix 0 is the empty one."""

    orders: Array  # the numbers of the orders that it holds
    wholes: Array  # for each, the prefix that is all of it
    # The rest is per edge, in order of child.
    parent: Array
    child: Array
    code: Array  # of the activity
    instance: Array
    length: Array  # of the child
    turn: Array  # numbers the edges of one child from 0
    is_repeat: Array  # whether an earlier instance has the same activity


class Orders:
    """Make this once, to align it with any number of models."""

    def __init__(self, orders: Iterable[Order]) -> None:
        self.orders = list(orders)
        self.case_counts = np.array([it.case_count for it in self.orders], int)
        self.is_open = np.array([it.is_open for it in self.orders], bool)
        self.lengths = np.array([len(it.activities) for it in self.orders], int)
        self.starts = starts_of(self.lengths)
        names = list(chain.from_iterable(it.activities for it in self.orders))
        self.activities = sorted(set(names))
        self.codes = {activity: code for code, activity in enumerate(self.activities)}
        # These have the instances of all orders, those of each from its place in `starts`.
        self._order = np.repeat(np.arange(len(self.orders)), self.lengths)
        self._code = np.fromiter(map(self.codes.__getitem__, names), int)
        self.start_rank = np.fromiter(
            chain.from_iterable(it.start_ranks for it in self.orders), int
        )
        self.end_rank = np.fromiter(chain.from_iterable(it.end_ranks for it in self.orders), int)
        self._is_repeat = np.ones(len(names), bool)
        keys = self._order * len(self.codes) + self._code
        by_key = keys.argsort(kind="stable")
        self._is_repeat[by_key[starts_run(keys[by_key])]] = False

    @cached_property
    def graphs(self) -> list[Prefixes]:
        """They hold all orders but the widest. Orders share the blocks with which they begin."""
        firsts, shapes, lattices = self._blocks()
        order = self._order[firsts]
        most = np.maximum(_FEW_PER_INSTANCE * self.lengths, _ORDER_PREFIXES)
        too_many = most.max(initial=0)
        sizes = np.array([it[-1, 1] if len(it) else too_many for it in lattices], int)
        block_counts, prefixes, overlapping = (
            np.bincount(order, weights, len(self.orders)).astype(int)
            for weights in (None, sizes[shapes], sizes[shapes] * (sizes[shapes] > 1))
        )
        narrow = np.flatnonzero(overlapping < most)
        batch = starts_of(prefixes[narrow]) // _GRAPH_PREFIXES
        edge_counts = np.array([len(it) for it in lattices], int)
        templates = np.concatenate([np.empty((0, 5), int), *lattices]).T.copy()
        graphs = []
        for orders in (narrow[batch == number] for number in np.unique(batch)):
            blocks = numbers_in(starts_of(block_counts)[orders], block_counts[orders])
            tree = prefix_tree(shapes[blocks], block_counts[orders])
            # Each node of the tree is a block, and becomes a copy of that block's lattice.
            block = blocks[tree.added]
            shape, length = shapes[block], firsts[block] - self.starts[order[block]]
            last = np.r_[0, np.cumsum(sizes[shape])]
            node = np.repeat(np.arange(len(shape)), edge_counts[shape])
            rows = numbers_in(starts_of(edge_counts)[shape], edge_counts[shape])
            parent, child, code, instance, done = templates[:, rows]
            parent = np.where(parent == 0, last[tree.parent[node]], last[node] + parent)
            child, is_repeat = last[node] + child, self._is_repeat[firsts[block][node] + instance]
            turn = np.arange(len(child)) - starts_of(np.bincount(child))[child]
            edges = parent, child, code, length[node] + instance, length[node] + done
            graphs.append(Prefixes(orders, last[tree.wholes], *edges, turn, is_repeat))
        return graphs

    def _blocks(self) -> tuple[Array, Array, list[Array]]:
        """The parts of orders that follow each other: their first instances, and their shapes.

        Each shape has a lattice. The first shapes are those of the single activities.
        """
        apart = self._order * (self.end_rank.max(initial=0) + 1)
        last_end = np.r_[-1, np.maximum.accumulate(self.end_rank + apart)][:-1]
        firsts = np.flatnonzero(last_end < self.start_rank + apart)
        sizes, shapes = np.diff(firsts, append=len(apart)), self._code[firsts]
        origin = np.repeat(self.start_rank[firsts], sizes)
        instances = np.stack([self._code, self.start_rank - origin, self.end_rank - origin], 1)
        lattices = [np.array([[0, 1, code, 0, 1]]) for code in self.codes.values()]
        known: dict[bytes, int] = {}
        for block in np.flatnonzero(sizes > 1).tolist():
            rows = instances[firsts[block] : firsts[block] + sizes[block]]
            shapes[block] = known.setdefault(rows.tobytes(), len(lattices))
            if shapes[block] == len(lattices):
                codes, starts, ends = rows.T.tolist()
                names = [self.activities[code] for code in codes]
                lattices.append(self._lattice(Order(names, starts, ends)))
        return firsts, shapes, lattices

    def _lattice(self, block: Order) -> Array:
        """The edges between its prefixes, as rows like those of `Prefixes`, or none if too many."""
        size = len(block.activities)
        found = [(1 << size) - 1]
        numbers, edges = {found[0]: 0}, list[int]()
        for parent, to_do in enumerate(found):
            ready = block.next_instances(to_do)
            # Any subset of the instances that can come next makes a prefix.
            if max(len(found), 1 << len(ready)) > _PREFIXES_PER_INSTANCE * size:
                return np.empty((0, 5), int)
            for activity, instance in ready.items():
                rest = to_do ^ 1 << instance
                child = numbers.setdefault(rest, len(found))
                if child == len(found):
                    found.append(rest)
                edges += parent, child, self.codes[activity], instance, size - rest.bit_count()
        rows = np.array(edges).reshape(-1, 5)
        return rows[np.argsort(rows[:, 1], kind="stable")]

"""The distinct orders of a log, and the graph of their prefixes. Neither depends on a model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import lt
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
# Instances that overlap, directly or through others: their activities, starts and ends.
Block: TypeAlias = tuple[tuple[str, ...], tuple[int, ...], tuple[int, ...]]

# An order with more prefixes than this in a block, or in all its blocks, is left to the search.
_BLOCK_PREFIXES, _ORDER_PREFIXES = 4096, 30_000
# A sweep holds a cost per prefix and marking, so a large log makes several graphs.
_GRAPH_PREFIXES = 30_000


class Order(NamedTuple):
    """Instances by start. x precedes y when end_ranks[x] < start_ranks[y]."""

    activities: Sequence[str]
    start_ranks: Sequence[int]
    end_ranks: Sequence[int]
    case_count: int = 1
    is_open: bool = False

    @property
    def is_total(self) -> bool:
        return all(map(lt, self.end_ranks, self.start_ranks[1:]))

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

    def blocks(self) -> Sequence[str | Block]:
        """The parts that follow each other. One of a single instance is just its activity."""
        if self.is_total:
            return self.activities
        found: list[str | Block] = []
        starts, ends = self.start_ranks, self.end_ranks
        first, last_end = 0, ends[0]
        for stop, end in enumerate(ends, 1):
            last_end = max(last_end, end)
            if stop == len(ends) or last_end < starts[stop]:
                part = slice(first, stop)
                if stop == first + 1:
                    found.append(self.activities[first])
                else:
                    ranks = (tuple(r - starts[first] for r in it[part]) for it in (starts, ends))
                    found.append((tuple(self.activities[part]), next(ranks), next(ranks)))
                first = stop
        return found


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
    repeat: Array  # tells apart the edges that have the same child and activity


class Orders:
    """Make this once, to align it with any number of models."""

    def __init__(self, orders: Iterable[Order]) -> None:
        self.orders = list(orders)
        self.activities: list[str] = sorted(set().union(*(it.activities for it in self.orders)))
        self.codes = {activity: code for code, activity in enumerate(self.activities)}
        self.lengths = np.array([len(it.activities) for it in self.orders], np.int64)
        self.case_counts = np.array([it.case_count for it in self.orders], np.int64)
        self.is_open = np.array([it.is_open for it in self.orders], bool)
        self._lattices: dict[Block, Array | None] = {}

    def is_repeat(self, order: Array, instance: Array) -> Array:
        """Whether the order has an earlier instance of the same activity."""
        starts, repeats = self._repeats
        return repeats[starts[order] + instance]

    @cached_property
    def _repeats(self) -> tuple[Array, Array]:
        starts, repeats = np.cumsum(self.lengths) - self.lengths, np.ones(self.lengths.sum(), bool)
        firsts = [
            start + order.activities.index(activity)
            for start, order in zip(starts.tolist(), self.orders, strict=True)
            for activity in set(order.activities)
        ]
        repeats[firsts] = False
        return starts, repeats

    @cached_property
    def graphs(self) -> list[Prefixes]:
        """They hold all orders but those that are too wide."""
        narrow, found = self._narrow_orders(), []
        while graph := self._graph(narrow):
            found.append(graph)
        return found

    def _narrow_orders(self) -> Iterator[tuple[int, Sequence[str | Block]]]:
        """Sorted, so that those with a common prefix come into the same graph."""
        for number, order in sorted(enumerate(self.orders), key=lambda it: [*it[1].activities]):
            blocks, size = order.blocks(), 0
            for block in () if blocks is order.activities else blocks:
                if not isinstance(block, str):
                    if block not in self._lattices:
                        self._lattices[block] = self._lattice(Order(*block))
                    lattice = self._lattices[block]
                    size += _ORDER_PREFIXES if lattice is None else lattice[-1, 1]
            if size < _ORDER_PREFIXES:
                yield number, blocks

    def _graph(self, orders: Iterator[tuple[int, Sequence[str | Block]]]) -> Prefixes | None:
        """Of as many of the orders as one graph holds."""
        after: dict[tuple[int, str | Block], int] = {}
        wholes, single_edges, lattices, last = {}, list[int](), [], 0
        for number, blocks in orders:
            prefix = length = 0
            for block in blocks:
                following = after.get((prefix, block))
                if isinstance(block, str):
                    if following is None:
                        following = after[prefix, block] = last = last + 1
                        single_edges += prefix, last, self.codes[block], length, length + 1, 0
                    length += 1
                else:
                    if following is None:
                        lattice = self._lattices[block]
                        assert lattice is not None
                        edges = lattice + np.array([last, last, 0, length, length, 0])
                        edges[lattice[:, 0] == 0, 0] = prefix
                        lattices.append(edges)
                        following = after[prefix, block] = last = int(edges[-1, 1])
                    length += len(block[0])
                prefix = following
            wholes[number] = prefix
            if last > _GRAPH_PREFIXES:
                break
        if not wholes:
            return None
        edges = np.concatenate([np.array(single_edges, np.int64).reshape(-1, 6), *lattices])
        columns = np.ascontiguousarray(edges[np.argsort(edges[:, 1], kind="stable")].T)
        return Prefixes(np.array(list(wholes)), np.array(list(wholes.values())), *columns)

    def _lattice(self, block: Order) -> Array | None:
        """The edges between its prefixes, as rows. The last leads to the whole block."""
        size = len(block.activities)
        found = [(1 << size) - 1]
        numbers, edges = {found[0]: 0}, list[int]()
        repeats: Counter[tuple[int, str]] = Counter()
        for parent, to_do in enumerate(found):
            for activity, instance in block.next_instances(to_do).items():
                rest = to_do ^ 1 << instance
                child = numbers.setdefault(rest, len(found))
                if child == len(found):
                    found.append(rest)
                repeats[child, activity] += 1
                edges += parent, child, self.codes[activity], instance
                edges += size - rest.bit_count(), repeats[child, activity] - 1
            if len(found) > _BLOCK_PREFIXES:
                return None
        return np.array(edges).reshape(-1, 6)

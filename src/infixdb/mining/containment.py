"""Where the parts of patterns with gaps occur in each other."""

import numpy as np

from infixdb.mining.budget import Budget
from infixdb.mining.forest import Forest
from infixdb.mining.parts import NO_PART, Parts, Spans
from infixdb.mining.search import Walker, steps_of
from infixdb.trees.nodes import Nodes
from infixdb.trees.parser import parse
from infixdb.trees.ranges import Array, ranges_of, starts_run

# With the arrays that are made from it on the way.
_BYTES_PER_SPAN = 130


class Containment:
    """A part in which another occurs is its *host*.

    The units of all hosts are numbered in one row, those of each from `start` to before `stop`. A
    host that begins a longer sequence shares that one's units, so a loop is laid out only once.
    """

    def __init__(self, parts: Parts, budget: Budget) -> None:
        longest = np.arange(len(parts))
        for longer, head in reversed(list(enumerate(parts.head.tolist()))):
            if head != NO_PART:
                longest[head] = longest[longer]
        laid, tree = np.unique(longest, return_inverse=True)
        self._bounds = np.append(0, parts.length[laid].cumsum())
        self.start = self._bounds[tree]
        self.stop = self.start + parts.length
        self._by_stop = self.stop.argsort()

        trees = list(map(parse, parts.subtrees(laid).texts))
        walker, steps = Walker(Forest(Nodes.of(trees))), list(map(steps_of, trees))
        found = [np.empty((0, 3), np.int32)] * len(parts)
        for place in self._by_stop.tolist():
            own = steps[tree[place]][: parts.length[place]]
            found[place] = walker.occurrences(own).T.astype(np.int32)
            budget.check_matches(len(found[place]))
            budget.hold(matches=len(found[place]))
        budget.check_bytes(_BYTES_PER_SPAN * sum(map(len, found)))
        first, _, end = np.concatenate(found).T
        part = np.arange(len(parts)).repeat(list(map(len, found)))
        self._spans, self._budget = Spans(part, first, end), budget
        self._stride = self._bounds[-1] + 1
        self._firsts = part * self._stride + first
        ends = np.append(part * self._stride + end, len(parts) * self._stride)
        self._earliest = np.minimum.accumulate(ends[::-1])[::-1].copy()

        rows = np.flatnonzero(starts_run(part) | starts_run(self._bounds.searchsorted(end)))
        place, host = self._holding(self.earliest_end(part[rows], first[rows]), self._by_stop)
        part = part[rows][place]
        self._hosts = host[host != part]
        self.host_counts = np.bincount(part[host != part], minlength=len(parts))

    def hosts(self, parts: Array) -> tuple[Array, Array]:
        """Each place among `parts` with each larger part in which that one occurs."""
        starts = self.host_counts.cumsum() - self.host_counts
        place, row = ranges_of(starts[parts], self.host_counts[parts])
        return place, self._hosts[row]

    def among(self, is_used: Array) -> tuple[Spans, Array]:
        """Each match of one of these parts in one of them, and that host."""
        rows = np.flatnonzero(is_used[self._spans.part])
        place, host = self._holding(self._spans.end[rows], self._by_stop[is_used[self._by_stop]])
        return Spans(*(column[rows[place]] for column in self._spans)), host

    def holds(self, hosts: Array, *parts: Array) -> Array:
        """Whether each host has its parts, one wholly after the other."""
        end, stop = self.start[hosts], self.stop[hosts]
        for part in parts:
            end = self.earliest_end(part, np.minimum(end, stop))
        return np.asarray(end <= stop)

    def earliest_end(self, parts: Array, units: Array) -> Array:
        """Of each part, from that unit on. It is past the host's `stop` if the host has none."""
        base = parts * self._stride
        return np.asarray(self._earliest[self._firsts.searchsorted(base + units)] - base)

    def _holding(self, ends: Array, hosts: Array) -> tuple[Array, Array]:
        """Each place among these ends of matches with each of `hosts`, by stop, that reaches it."""
        stops = self.stop[hosts]
        low = stops.searchsorted(ends)
        counts = stops.searchsorted(self._bounds[self._bounds.searchsorted(ends)], "right") - low
        self._budget.check_bytes(_BYTES_PER_SPAN * counts.sum())
        place, row = ranges_of(low, counts)
        return place, hosts[row]

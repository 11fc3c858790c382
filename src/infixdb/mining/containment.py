"""Where the parts of patterns with gaps occur in each other."""

import numpy as np

from infixdb.mining.budget import Budget
from infixdb.mining.forest import Forest
from infixdb.mining.parts import NO_PART, Parts
from infixdb.mining.search import Walker, steps_of
from infixdb.trees.nodes import Nodes
from infixdb.trees.parser import parse
from infixdb.trees.ranges import Array, numbers_in, ranges_of, starts_of, starts_run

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
        bounds = np.append(0, parts.length[laid].cumsum())
        self.start = bounds[tree]
        self.stop = self.start + parts.length
        by_stop = self.stop.argsort()

        trees = list(map(parse, parts.subtrees(laid).texts))
        walker, steps = Walker(Forest(Nodes.of(trees))), list(map(steps_of, trees))
        found = [np.empty((0, 3), np.int32)] * len(parts)
        for place in by_stop.tolist():
            own = steps[tree[place]][: parts.length[place]]
            found[place] = walker.occurrences(own).T.astype(np.int32)
            budget.check_matches(len(found[place]))
            budget.hold(matches=len(found[place]))
        budget.check_bytes(_BYTES_PER_SPAN * sum(map(len, found)))
        first, _, end = np.concatenate(found).T
        part = np.arange(len(parts)).repeat(list(map(len, found)))
        self._stride = bounds[-1] + 1
        self._firsts = part * self._stride + first
        ends = np.append(part * self._stride + end, len(parts) * self._stride)
        self._earliest = np.minimum.accumulate(ends[::-1])[::-1].copy()

        # A part is in each host of a laid tree that stops no sooner than its earliest match there.
        in_tree = bounds.searchsorted(end)
        rows = np.flatnonzero(starts_run(part) | starts_run(in_tree))
        stops = self.stop[by_stop]
        low = stops.searchsorted(self.earliest_end(part[rows], first[rows]))
        counts = stops.searchsorted(bounds[in_tree[rows]], "right") - low
        budget.check_bytes(_BYTES_PER_SPAN * counts.sum())
        part, host = part[rows].repeat(counts), by_stop[numbers_in(low, counts)]
        self._hosts = host[host != part]
        self.host_counts = np.bincount(part[host != part], minlength=len(parts))

    def hosts(self, parts: Array) -> tuple[Array, Array]:
        """Each place among `parts` with each larger part in which that one occurs."""
        starts = starts_of(self.host_counts)
        place, row = ranges_of(starts[parts], self.host_counts[parts])
        return place, self._hosts[row]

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

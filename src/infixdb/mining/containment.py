"""Where the parts of patterns with gaps occur in each other."""

from itertools import pairwise

import numpy as np
import polars as pl

from infixdb.mining.budget import BYTES_PER_SPAN, Budget
from infixdb.mining.forest import Forest
from infixdb.mining.lookup import Lookup
from infixdb.mining.parts import Parts
from infixdb.mining.search import Walker
from infixdb.trees.nodes import Nodes
from infixdb.trees.ranges import Array, numbers_in, starts_run


class Containment:
    """A part in which another occurs is its *host*.

    The units of all hosts are numbered in one row, those of each from its start to before its stop.
    A host that begins a longer sequence shares that one's units, so a loop is laid out only once.
    """

    def __init__(self, parts: Parts, budget: Budget) -> None:
        longest, lengths = np.arange(len(parts)), parts.frame["length"].to_numpy()
        for longer, head in reversed(parts.frame["part", "head"].drop_nulls().rows()):
            longest[head] = longest[longer]
        laid, tree = np.unique(longest, return_inverse=True)
        bounds = np.append(0, lengths[laid].cumsum())
        self._starts, self._stops = bounds[tree], bounds[tree] + lengths
        by_stop = self._stops.argsort()

        walker = Walker(Forest(Nodes(parts.nodes(pl.Series(laid)), parts.activities)))
        steps = [walker.steps(start, stop) for start, stop in pairwise(bounds.tolist())]
        found = [np.empty((0, 3), np.int32)] * len(parts)
        for place in by_stop.tolist():
            found[place] = walker.occurrences(steps[tree[place]][: lengths[place]]).T.astype(
                np.int32
            )
            budget.check_matches(len(found[place]))
            budget.hold(matches=len(found[place]))
        budget.check_bytes(BYTES_PER_SPAN * sum(map(len, found)))
        first, _, end = np.concatenate(found).T
        part = np.arange(len(parts)).repeat(list(map(len, found)))
        # Each part has a range of numbers of its own, so that one sorted array serves all.
        self._stride = bounds[-1] + 1
        self._firsts = part * self._stride + first
        ends = np.append(part * self._stride + end, len(parts) * self._stride)
        self._earliest = np.minimum.accumulate(ends[::-1])[::-1].copy()

        # A part is in each host of a laid tree that stops no sooner than its earliest match there.
        in_tree = bounds.searchsorted(end)
        rows = np.flatnonzero(starts_run(part) | starts_run(in_tree))
        stops, earliest = self._stops[by_stop], self.earliest_end(part[rows], first[rows])
        low = stops.searchsorted(earliest)
        counts = stops.searchsorted(bounds[in_tree[rows]], "right") - low
        budget.check_bytes(BYTES_PER_SPAN * counts.sum())
        host = by_stop[numbers_in(low, counts)]
        pairs = {
            "part": part[rows].repeat(counts),
            "host": host.astype(np.uint32),
            "free": earliest.repeat(counts),  # the first unit of the host that is after the part
            "stop": self._stops[host],
        }
        larger = pl.DataFrame(pairs).filter(pl.col("host") != pl.col("part"))
        self.hosts = Lookup(larger, "part", len(parts))

    def holds(self, hosts: pl.Series, *parts: pl.Series) -> pl.Series:
        """Whether each host has its parts, one wholly after the other."""
        end, stop = self._starts[hosts], self._stops[hosts]
        for part in parts:
            end = self.earliest_end(part.to_numpy(), np.minimum(end, stop))
        return pl.Series(end <= stop)

    def earliest_end(self, parts: Array, units: Array) -> Array:
        """Of each part, from that unit on. It is past the host's stop if the host has none."""
        base = parts.astype(np.int64) * self._stride
        return np.asarray(self._earliest[self._firsts.searchsorted(base + units)] - base)

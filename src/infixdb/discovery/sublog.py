"""A sublog with what its skeleton says: which activities exclude, precede or depend on others."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np

from infixdb.analysis.statistics import log_hypergeometric
from infixdb.trees.ranges import Array, starts_of

Trace: TypeAlias = tuple[str, ...]

# An activity that a trace has more often than this is in a loop.
MOST_DUPLICATES = 4
# A rule is believed if chance would give it, among all that were tried, once in e ** 3 times.
_SURPRISE = 3


class Sublog:
    def __init__(self, traces: Iterable[tuple[Trace, int]]) -> None:
        self.traces: Counter[Trace] = Counter()
        for trace, count in traces:
            self.traces[trace] += count
        self.weights = np.array(list(self.traces.values()), float)
        self.activities: list[str] = sorted(set().union(*self.traces))

    def mapped(self, change: Callable[[Trace], Trace]) -> "Sublog":
        return Sublog((change(trace), count) for trace, count in self.traces.items())

    def only(self, activities: Collection[str]) -> "Sublog":
        kept = set(activities)
        return self.mapped(lambda trace: tuple(it for it in trace if it in kept))

    def where(self, is_kept: Iterable[bool]) -> "Sublog":
        return Sublog(item for item, keep in zip(self.traces.items(), is_kept, strict=True) if keep)

    def without_empty(self) -> "Sublog":
        return self.where(map(bool, self.traces))

    def names(self, members: Array) -> list[str]:
        """From flags per activity, or from several rows of them."""
        return [self.activities[it] for it in np.nonzero(members)[-1]]

    def having(self, members: Array) -> Array:
        """Per trace: whether it has one of these activities."""
        return np.asarray(self.counts[:, members].any(axis=1))

    @cached_property
    def events(self) -> tuple[Array, Array, Array]:
        """Per event: its trace, its position there, and its activity."""
        codes = {activity: code for code, activity in enumerate(self.activities)}
        lengths = np.array([len(trace) for trace in self.traces])
        trace = np.repeat(np.arange(len(lengths)), lengths)
        position = np.arange(len(trace)) - starts_of(lengths)[trace]
        return trace, position, np.array([codes[it] for it in chain(*self.traces)], int)

    def counts_among(self, events: Array | slice) -> Array:
        """[trace, activity]"""
        trace, _, activity = self.events
        width = len(self.activities)
        cells = (trace * width + activity)[events]
        return np.bincount(cells, minlength=len(self.traces) * width).reshape(-1, width)

    @cached_property
    def counts(self) -> Array:
        return self.counts_among(slice(None))

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """[trace, activity]: the first and the last position. They cross where there is none."""
        trace, position, activity = self.events
        first, last = np.full(self.counts.shape, len(trace)), np.full(self.counts.shape, -1)
        np.minimum.at(first, (trace, activity), position)
        np.maximum.at(last, (trace, activity), position)
        return first, last

    @cached_property
    def precedes(self) -> Array:
        """[a, b]: whether some a comes before some b. If not, not-response holds."""
        first, last = self.spans
        return np.array([(column[:, None] < last).any(axis=0) for column in first.T])

    @cached_property
    def adjacent(self) -> Array:
        """[a, b]: how often b directly follows a."""
        trace, position, activity = self.events
        found, (second,) = np.zeros(self.precedes.shape), np.nonzero(position)
        np.add.at(found, (activity[second - 1], activity[second]), self.weights[trace[second]])
        return found

    def tables(self, one: Array, other: Array) -> Array:
        """For columns of flags per trace, [cell, one, other]: the traces with both, only the one,
        only the other, and neither."""
        both = np.einsum("ti,tj->ij", one * self.weights[:, None], other.astype(float))
        ones, others = (np.einsum("t,ti->i", self.weights, it.astype(float)) for it in (one, other))
        only_one, only_other = ones[:, None] - both, others - both
        neither = self.weights.sum() - ones[:, None] - only_other
        return np.stack([both, only_one, only_other, neither])

    def ruled(self, one: Array, other: Array) -> Array:
        """As `tables`: whether no trace is in the cell, and chance does not explain that."""
        both, only_one, only_other, _ = cells = self.tables(one, other)
        # No table is more extreme than one with an empty cell, so its own chance is Fisher's test.
        log_chance = log_hypergeometric(both, both + only_one, cells.sum(axis=0), both + only_other)
        found: Array = (cells == 0) & (-log_chance > _SURPRISE + np.log(max(cells[0].size, 1)))
        return found


def information(cells: Array) -> Array:
    """Of `tables`: the mutual information in all traces, less a constant."""
    joint, apart = (it * np.log(np.maximum(it, 1)) for it in (cells, _margins(cells)))
    found: Array = (joint - apart).sum(axis=0)
    return found


def _margins(cells: Array) -> Array:
    found: Array = cells[[0, 2, 0, 1]] + cells[[1, 3, 2, 3]]
    return found


def numbered(counts: Array) -> tuple[Array, Array]:
    """Each activity split over itself: [trace, occurrence] as flags, and each one's activity."""
    most = counts.max(axis=0).clip(max=MOST_DUPLICATES + 1)
    activity = np.repeat(np.arange(len(most)), most)
    earlier = np.arange(len(activity)) - starts_of(most)[activity]
    return counts[:, activity] > earlier, activity


def closure(related: Array) -> Array:
    """Reflexive and transitive."""
    found: Array = related | np.eye(len(related), dtype=bool)
    for through in range(len(found)):
        found[found[:, through]] |= found[through]
    return found


def components(linked: Array) -> Array:
    """[component, member]"""
    return np.unique(closure(linked | linked.T), axis=0)[::-1]

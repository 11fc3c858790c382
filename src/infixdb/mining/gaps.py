"""Listing the patterns with gaps, each with the highest support of a larger one.

It is enough to look at *enlargements*, which are larger by one change: an activity is put in, or
some consecutive parts give way to one that holds them. A pattern inherits those of the pattern
before its last part, and reads their supports off the automaton, without a look at the variants.
If an enlargement has the pattern's own state, nothing that starts with the pattern is closed.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.alphabet import OversizeError
from infixdb.mining.automaton import NO_STATE, Automaton
from infixdb.mining.budget import Budget
from infixdb.mining.containment import Containment
from infixdb.mining.extension import BATCH
from infixdb.mining.parts import NO_PART, Parts
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array, batches, ranges_of, starts_of

logger = logging.getLogger(__name__)

_UNBOUNDED = 2**30
# What the budget takes for a look-up in the automaton.
_TRIES_PER_LOOK_UP = 2


@dataclass(frozen=True)
class GapSearch:
    walks: pl.DataFrame  # a pattern is a walk in the automaton: its `parent`, and one more `part`
    parts: Parts
    automaton: Automaton
    budget: Budget

    @property
    def larger_supports(self) -> Array:
        return self.walks["larger_support"].to_numpy()


class _Patterns(NamedTuple):
    parent: Array
    part: Array
    before: Array  # the state of the parent
    state: Array
    size: Array

    def only(self, chosen: Array | slice) -> "_Patterns":
        return _Patterns(*(column[chosen] for column in self))


class _Enlargements(NamedTuple):
    owner: Array  # the place of the pattern that it enlarges
    state: Array
    length: Array
    size: Array
    # If the change is to its last part, these units of that host are free for the owner's next.
    free: Array
    stop: Array

    def only(self, chosen: Array) -> "_Enlargements":
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return _Enlargements(*(column.take(rows) for column in self))

    @classmethod
    def joined(cls, *some: "_Enlargements") -> "_Enlargements":
        return cls(*map(np.concatenate, zip(*some, strict=True)))

    @classmethod
    def of(cls, owner: Array, state: Array, length: Array | int, size: Array) -> "_Enlargements":
        """Without a host that has room."""
        zeros = np.zeros_like(owner)
        return cls(owner, state, zeros + length, size, zeros, zeros)


class GapGrowth:
    """With `only_closed`, a pattern is left out if nothing that starts with it can be closed."""

    def __init__(
        self,
        parts: Parts,
        support: Support,
        budget: Budget,
        *,
        only_closed: bool,
        max_size: int | None,
        max_gaps: int | str,
    ) -> None:
        self.parts, self.budget, self.only_closed = parts, budget, only_closed
        self.max_length = max_gaps + 1 if isinstance(max_gaps, int) else _UNBOUNDED
        self.allowed_size = max_size or _UNBOUNDED
        # The closed patterns are sought at any size, and serve if none turns out too large.
        self.max_size = _UNBOUNDED if only_closed else self.allowed_size
        self.automaton = Automaton(parts, support, budget)
        # A search that is too large is refused soonest here.
        self.automaton.explore(2 if max_size else self.max_length)
        self.containment = Containment(parts, budget)

    def grow(self) -> GapSearch:
        zero = np.zeros(1, np.int64)
        empty = _Patterns(zero, zero, zero, zero, zero)
        waiting = [(0, empty, _Enlargements.of(zero[:0], zero[:0], 0, zero[:0]))]
        found: list[pl.DataFrame] = []
        listed, formed = 0, 0
        while waiting:
            length, patterns, enlargements = waiting.pop()
            longer = self._longer(length, patterns)
            added = longer.only(self.parts.size[longer.part] == 1)
            appended = _Enlargements.of(added.parent, added.state, length + 1, added.size)
            enlargements = _Enlargements.joined(enlargements, appended)
            found.append(self._judged(length, patterns, enlargements))
            for batch, inherited in self._next(length + 1, patterns, longer, enlargements):
                if (batch.size > self.allowed_size).any():
                    raise OversizeError
                formed += len(batch.part)
                self.budget.hold(walks=len(batch.part) + len(inherited.owner) // 4)
                self.budget.check_candidates(formed)
                waiting.append(
                    (length + 1, batch._replace(parent=batch.parent + listed), inherited)
                )
            listed += len(patterns.part)
            logger.info("Mining: %d patterns with gaps", listed)
        walks = pl.concat(found, rechunk=True).with_row_index("walk")
        walks = walks.cast({"size": pl.Int32})
        walks = walks.with_columns(is_valid=pl.col("size") > 1)
        return GapSearch(walks, self.parts, self.automaton, self.budget)

    def _longer(self, length: int, patterns: _Patterns) -> _Patterns:
        """Each pattern, by its place, with each part that can follow."""
        growing = np.flatnonzero((patterns.size < self.max_size) & (length < self.max_length))
        place, part, state = self.automaton.moves(patterns.state[growing])
        parent = growing[place]
        size = patterns.size[parent] + self.parts.size[part]
        return _Patterns(parent, part, patterns.state[parent], state, size).only(
            size <= self.max_size
        )

    def _judged(self, length: int, patterns: _Patterns, larger: _Enlargements) -> pl.DataFrame:
        supports, highest = self.automaton.support, np.zeros_like(patterns.state)
        np.maximum.at(highest, larger.owner, supports[larger.state])
        figures = {"support": supports[patterns.state], "larger_support": highest}
        lengths = np.full(len(highest), length)
        return pl.DataFrame(patterns._asdict() | figures | {"length": lengths})

    def _next(
        self, length: int, parents: _Patterns, patterns: _Patterns, larger: _Enlargements
    ) -> Iterator[tuple[_Patterns, _Enlargements]]:
        """The patterns that are worth listing, in batches, with their enlargements."""
        if self.only_closed:
            patterns = patterns.only(
                ~self._gives_way(patterns.before, patterns.state, patterns.part)
            )
        if self.only_closed and length > 1:
            last = parents.only(patterns.parent)
            patterns = patterns.only(
                ~self._gives_way(last.before, patterns.state, last.part, patterns.part)
            )
        larger = larger.only(larger.owner.argsort(kind="stable"))
        counts = np.bincount(larger.owner, minlength=len(parents.part))
        starts = starts_of(counts)
        tries = 1 + counts[patterns.parent] + self.containment.host_counts[patterns.part]
        self.budget.spend_tries(_TRIES_PER_LOOK_UP * int(tries.sum()))
        for rows in batches(tries, BATCH // 4):
            batch = patterns.only(rows)
            owner, row = ranges_of(starts[batch.parent], counts[batch.parent])
            inherited = larger.only(row)._replace(owner=owner)
            found = _Enlargements.joined(
                self._followed(inherited, batch.part[owner]),
                self._absorbing(inherited, batch.part[owner]),
                self._hosting(length, batch),
            )
            if self.only_closed:
                # Under a bound, one with more gaps cannot go on as far as the pattern can.
                goes_as_far = (found.length <= length) | (self.max_length == _UNBOUNDED)
                is_kept = np.ones(len(batch.part), bool)
                is_kept[found.owner[goes_as_far & (found.state == batch.state[found.owner])]] = (
                    False
                )
                batch, found = batch.only(is_kept), found.only(is_kept[found.owner])
                found = found._replace(owner=is_kept.cumsum()[found.owner] - 1)
            yield batch, found

    def _gives_way(self, before: Array, state: Array, *parts: Array) -> Array:
        """A quick first test: the largest part that leads from `before` to `state` holds these."""
        largest = self.automaton.largest_parts(before, state)
        is_other = (largest != NO_PART) & (largest != parts[-1])
        return np.asarray(is_other & self.containment.holds(largest, *parts))

    def _followed(self, larger: _Enlargements, part: Array) -> _Enlargements:
        """The new part comes after the enlargement too."""
        size = larger.size + self.parts.size[part]
        rows = np.flatnonzero((size <= self.max_size) & (larger.length < self.max_length))
        state = self.automaton.after(larger.state[rows], part[rows])
        rows, state = rows[state != NO_STATE], state[state != NO_STATE]
        return _Enlargements.of(larger.owner[rows], state, larger.length[rows] + 1, size[rows])

    def _absorbing(self, larger: _Enlargements, part: Array) -> _Enlargements:
        """The new part occurs in what is left of the enlargement's last one."""
        rows = np.flatnonzero(larger.free < larger.stop)
        end = self.containment.earliest_end(part[rows], larger.free[rows])
        fits = end <= larger.stop[rows]
        return larger.only(rows[fits])._replace(free=end[fits])

    def _hosting(self, length: int, patterns: _Patterns) -> _Enlargements:
        """A larger part takes the place of the new one."""
        owner, host = self.containment.hosts(patterns.part)
        state = self.automaton.after(patterns.before[owner], host)
        size = (patterns.size - self.parts.size[patterns.part])[owner] + self.parts.size[host]
        rows = np.flatnonzero((state != NO_STATE) & (size <= self.max_size))
        owner, host = owner[rows], host[rows]
        return _Enlargements.of(owner, state[rows], length, size[rows])._replace(
            free=self.containment.earliest_end(patterns.part[owner], self.containment.start[host]),
            stop=self.containment.stop[host],
        )

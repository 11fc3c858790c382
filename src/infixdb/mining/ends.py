"""The earliest end of a pattern with gaps in each variant, which decides all that can follow it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice

import numpy as np
import polars as pl

from infixdb.mining import budget as limits
from infixdb.mining.budget import Budget
from infixdb.mining.forest import Forest
from infixdb.mining.parts import Parts
from infixdb.trees.ranges import Array, batches, runs_of, starts_of


class Ends:
    """Numbers the distinct rows of ends, which are the *states*. State 0 is the empty pattern's.

    A variant of n units has the positions 0 to n, and n + 1 for a pattern that does not match.
    """

    def __init__(self, parts: Parts, forest: Forest, budget: Budget) -> None:
        self._budget, self._tree = budget, forest.tree
        lengths = np.bincount(forest.tree)
        self.width, self._type = len(lengths), np.min_scalar_type(lengths.max() + 1)
        self._nowhere = (lengths + 1).astype(self._type)
        self._sizes, self._offsets = lengths + 2, starts_of(lengths + 2)
        self._starts = self._offsets.astype(np.int32).repeat(self._sizes)
        self._hold(2 * len(parts))

        too_late = np.zeros((parts.place_count, self.width), self._type)
        first_ends = too_late + self._nowhere
        for matches in parts.all_matches.iter_slices(limits.BATCH):
            place, first, end, _ = (column.to_numpy() for column in matches)
            variant = forest.tree.take(first)
            cells, start = place * np.int64(self.width) + variant, starts_of(lengths).take(variant)
            np.maximum.at(too_late.ravel(), cells, (first - start + 1).astype(self._type))
            np.minimum.at(first_ends.ravel(), cells, (end - start).astype(self._type))
        self._places = parts.frame["place"].to_numpy()
        self._first_ends = first_ends
        # By part: it can follow the ends that are below these.
        self.too_late = pl.Series(too_late[self._places])

        self._matches = parts.matches
        cached = limits.CACHED_POSITIONS // (len(forest) + 2 * self.width)
        self._next_ends = lru_cache(cached)(self._ends_by_position)
        self._rows = [np.zeros(self.width, self._type).tobytes()]
        self._states: dict[bytes, int] = defaultdict(count(1).__next__)

    def __len__(self) -> int:
        return len(self._rows)

    def of(self, states: pl.Series) -> Array:
        joined = b"".join(map(self._rows.__getitem__, states.to_list()))
        return np.frombuffer(joined, self._type).reshape(-1, self.width)

    def matched(self, states: pl.Series) -> Iterator[Array]:
        """In batches: a flag per variant for each state in turn, which says whether it matches."""
        for rows in batches(np.full(len(states), self.width), limits.BATCH):
            yield (self.of(states[rows]) != self._nowhere).ravel()

    def alone(self, parts: pl.Series) -> pl.Series:
        """The state of each part."""
        return pl.Series(self._numbered(self._first_ends[self._places[parts]]), dtype=pl.UInt32)

    def after(self, ends: Array, rows: pl.Series, parts: pl.Series) -> pl.Series:
        """The state after each part, from that row of `ends`."""
        places, sources = self._places[parts], rows.to_numpy()
        states, order = np.empty(len(parts), np.uint32), places.argsort(kind="stable")
        for same in (order[run] for run in runs_of(places[order])):
            next_ends = self._next_ends(int(places[same[0]]))
            for batch in batches(np.full(len(same), self.width), limits.BATCH // 8):
                positions = ends.take(sources[same[batch]], 0) + self._offsets
                states[same[batch]] = self._numbered(next_ends.take(positions))
        return pl.Series("state", states)

    def _numbered(self, ends: Array) -> list[int]:
        rows = ends.view(f"V{self.width * self._type.itemsize}").ravel().tolist()
        states = list(map(self._states.__getitem__, rows))
        added = len(self._states) + 1 - len(self._rows)
        self._rows += reversed([*islice(reversed(self._states), added)])
        self._hold(added)
        self._budget.check_candidates(len(self._rows))
        return states

    def _hold(self, rows: int) -> None:
        matches = rows * self.width * self._type.itemsize // limits.END_BYTES_PER_MATCH
        self._budget.check_matches(matches)
        self._budget.hold(matches=matches)

    def _ends_by_position(self, place: int) -> Array:
        """For each position of each variant, the earliest end of a match from there on."""
        first, end, _ = self._matches.of(place)
        variant = self._tree.take(first)
        ends = self._starts + self._nowhere.repeat(self._sizes)
        ends[first + 2 * variant] = end + 2 * variant
        earliest = np.minimum.accumulate(ends[::-1])[::-1]
        return np.asarray((earliest - self._starts).astype(self._type))

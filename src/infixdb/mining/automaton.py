"""The frequent patterns with gaps, as the paths of an automaton that reads parts.

Patterns with the same earliest ends have one *state*. It has a *move* for each part that keeps it
frequent: from the state `before`, by a `part` of some `part_size`, to a `state` with its `support`.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import polars as pl
from polars import col

from infixdb.mining import budget as limits
from infixdb.mining.alphabet import OversizeError
from infixdb.mining.budget import Budget
from infixdb.mining.ends import Ends
from infixdb.mining.lookup import Lookup
from infixdb.mining.parts import Parts
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array, batches

_MOVE = "before", "part", "part_size", "state", "support"
_SMALLEST_WAY = col("before").first(), (col("size") + col("part_size")).min()


class Automaton:
    def __init__(self, parts: Parts, support: Support, budget: Budget) -> None:
        self.ends, self._part_count = Ends(parts, support.forest, budget), len(parts)
        self._weights, self._min_count = VariantWeights(support.weights), support.min_count
        self._budget = budget
        first = parts.frame.select("part", before=pl.lit(0, pl.UInt32), part_size="size")
        states = self.ends.alone(first["part"])
        supports = self._weights.totals(self.ends.matched(states))
        self._set_moves(first.with_columns(state=states, support=supports)[_MOVE])

    def explore(self, max_length: int, max_size: int, *, only_closed: bool) -> None:
        """Find the moves of all patterns within the bounds, breadth first."""
        # The search for closed patterns has to see whether any goes on past max_size.
        too_large = max_size + only_closed
        # For each state that has its moves, the size of the smallest pattern that leads to it.
        sizes, reached = np.zeros(1, np.int32), self.moves.with_columns(size=0)
        for length in range(1, max_length):
            states = reached.group_by("state", maintain_order=True).agg(_SMALLEST_WAY)
            if only_closed and (states["size"] > max_size).any():
                raise OversizeError
            sizes = np.append(sizes, np.full(len(self.ends) - len(sizes), too_large, np.int32))
            known = pl.Series("known_size", sizes)[states["state"]]
            if (states := states.hstack([known]).filter(states["size"] < known)).is_empty():
                return
            self._budget.check_steps(length)
            sizes[states["state"].to_numpy()] = states["size"].to_numpy()
            self._add_moves(states.filter(states["known_size"] == too_large))
            reached = self.moves_by_state.join(states.select_seq("size", before="state"))

    def taken(self, tried: pl.DataFrame) -> pl.DataFrame:
        """The inner join with the moves on `before` and `part`, without a pass over all of them."""
        (moves, keys), wanted = self._sorted, self._keys(tried)
        rows = keys[:-1].searchsorted(wanted)
        is_move = keys.take(rows) == wanted
        return tried.filter(pl.Series(is_move)).hstack(moves[rows[is_move]])

    def _add_moves(self, states: pl.DataFrame) -> None:
        """A state tries only the parts that can follow the state `before` it (apriori)."""
        width, counts = self.ends.width, self.moves_by_state.counts(states)
        self._budget.spend_tries(int(counts.sum()) * width // limits.ENDS_PER_TRY)
        found = [self.moves]
        for rows in batches(counts + width, 4 * limits.BATCH):
            sources, ends = states["state"][rows], self.ends.of(states["state"][rows])
            tried = self.moves_by_state.join(states["before",][rows].with_row_index("row"))
            # A part can follow in the variants where it starts after the state's end.
            by_row, too_late = pl.Series(ends), self.ends.too_late
            supports = self._weights.totals(
                by_row[some["row"]].reshape((-1,)) < too_late[some["part"]].reshape((-1,))
                for some in tried["row", "part"].iter_slices(4 * limits.BATCH // width + 1)
            )
            moves = tried["row", "part", "part_size"].hstack([supports])
            moves = moves.filter(supports >= self._min_count)
            self._budget.check_formed(sum(map(len, found)) + len(moves))
            reached = self.ends.after(ends, moves["row"], moves["part"])
            found.append(moves.hstack([sources[moves["row"]].alias("before"), reached])[_MOVE])
        self._set_moves(pl.concat(found, rechunk=True))

    def _set_moves(self, moves: pl.DataFrame) -> None:
        self.moves, self.moves_by_state = moves, Lookup(moves, "before", len(self.ends))

    @cached_property
    def _sorted(self) -> tuple[pl.DataFrame, Array]:
        order = (keys := self._keys(self.moves)).argsort()
        return self.moves["part_size", "state", "support"][order], keys[order]

    def _keys(self, moves: pl.DataFrame) -> Array:
        before, part = (column.to_numpy() for column in moves["before", "part"])
        return np.asarray(before.astype(np.int64) * self._part_count + part)


class VariantWeights:
    def __init__(self, weights: Array) -> None:
        # Most variants have one case, and come last. Counting them is far quicker than weighing.
        extra = np.trim_zeros(weights - 1, "b").astype(np.int32)
        self._width, self._heavy, self._extra = len(weights), len(extra), pl.Series(extra[None])

    def totals(self, batches: Iterable[pl.Series | Array]) -> pl.Series:
        """The `support` of some patterns, given a flag per variant for each of them in turn."""
        totals = pl.Series("support", dtype=pl.Int64)
        for is_matched in batches:
            flags = pl.Series(is_matched).reshape((-1, self._width)).arr
            total = flags.sum().cast(pl.Int64)
            if self._heavy:
                heavy = flags.head(self._heavy, as_array=True).cast(self._extra.dtype)
                total += heavy.arr.dot(self._extra)
            totals.append(total)
        return totals.rechunk()

"""Listing the patterns with gaps, each with the highest support of a larger one.

It is enough to look at *enlargements*, which are larger by one change: an activity is put in, or
some consecutive parts give way to one that holds them. A pattern inherits those of the pattern
before its last part, and reads their supports off the automaton, without a look at the variants.
If an enlargement has the pattern's own state, nothing that starts with the pattern is closed.
"""

import logging
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from polars import col

from infixdb.mining import budget as limits
from infixdb.mining.alphabet import OversizeError
from infixdb.mining.automaton import Automaton
from infixdb.mining.containment import Containment
from infixdb.mining.gapped import FrequentWithGaps
from infixdb.mining.infixes import FrequentInfixes
from infixdb.mining.lookup import Lookup
from infixdb.mining.parts import Parts
from infixdb.trees.ranges import batches

logger = logging.getLogger(__name__)

_UNBOUNDED = 2**30

# A pattern is its `parent` and one more `part`, which is a move from the state `before`.
_EMPTY_PATTERN = pl.select(
    *(pl.lit(0, pl.UInt32).alias(name) for name in ("row", "parent", "before", "part", "state")),
    size=0,
    length=0,
    support=pl.lit(0, pl.Int64),
)
_LISTED = "parent", "part", "state", "length", "size", "support"
# An enlargement belongs to the pattern of its `row` in a batch. If its last part is a host, the
# units of that from `free` to before `stop` are left for the pattern's next part.
_ENLARGEMENT = "row", "state", "support", "length", "size", "free", "stop"
_NO_HOST = pl.lit(0, pl.Int64).alias("free"), pl.lit(0, pl.Int64).alias("stop")

_GROWN, _LONGER = col("size") + col("part_size"), col("length") + 1
_AS_PARENT = {
    "row": col("row"),
    "parent": col("walk"),
    "before": col("state"),
    "length": _LONGER,
    "size": col("size"),
    "last_before": col("before"),
    "last_part": col("part"),
}
# Two ways to enlarge a pattern, each as a move to try.
_FOLLOWED = "row", "part", col("state").alias("before"), _LONGER, "size", *_NO_HOST
_HOSTED = (
    *("row", col("host").alias("part"), "before", "length"),
    *(col("size") - col("part_size"), "free", "stop"),
)


class GapGrowth:
    """For closed patterns, one is left out if nothing that starts with it can be closed."""

    def __init__(
        self, infixes: FrequentInfixes, parts: Parts, max_size: int | None, max_gaps: int | str
    ) -> None:
        self.parts, self.support, self.budget = parts, infixes.support, infixes.budget
        self.only_closed, self.max_size = infixes.alphabet.only_closed, max_size or _UNBOUNDED
        self.max_length = max_gaps + 1 if isinstance(max_gaps, int) else _UNBOUNDED
        self.automaton = Automaton(parts, self.support, self.budget)
        self.automaton.explore(self.max_length, self.max_size, only_closed=self.only_closed)
        self.containment = Containment(parts, self.budget)

    def grow(self) -> FrequentWithGaps:
        """Depth first and in batches, since enlargements are far more numerous than patterns."""
        waiting = [(_EMPTY_PATTERN, _EMPTY_PATTERN.clear().with_columns(_NO_HOST)[_ENLARGEMENT])]
        found, listed, formed = [], 0, 0
        while waiting:
            patterns, larger = waiting.pop()
            longer = self._longer(patterns.with_row_index("walk", listed))
            appended = longer.with_columns_seq(_NO_HOST)[_ENLARGEMENT]
            larger = larger.vstack(appended.filter(longer["part_size"] == 1))
            highest = np.zeros(patterns["row"][-1] + 1, np.int64)
            np.maximum.at(highest, larger["row"].to_numpy(), larger["support"].to_numpy())
            judged = pl.Series("larger_support", highest)[patterns["row"]]
            found.append(patterns[_LISTED].hstack([judged]))
            for batch, own in self._next(longer, Lookup(larger, "row", len(highest))):
                formed += len(batch)
                self.budget.hold(walks=len(batch) + len(own) // limits.ENLARGEMENTS_PER_WALK)
                self.budget.check_candidates(formed)
                waiting.append((batch, own))
            listed += len(patterns)
            logger.info("Mining: %d patterns with gaps", listed)
        walks = pl.concat(found, rechunk=True).with_row_index("walk")
        walks = walks.with_columns(is_valid=col("size") > 1)
        return FrequentWithGaps(walks, self.parts, self.automaton, self.support, self.budget)

    def _longer(self, patterns: pl.DataFrame) -> pl.DataFrame:
        """Each pattern with each part that can follow."""
        parents = patterns if patterns["length"][0] < self.max_length else patterns.clear()
        longer = self.automaton.moves_by_state.join(parents.select_seq(**_AS_PARENT))
        longer = longer.with_columns_seq(_GROWN)
        if self.only_closed and (longer["size"] > self.max_size).any():
            raise OversizeError
        return self._within_bounds(longer)

    def _next(
        self, patterns: pl.DataFrame, inherited: Lookup
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """The patterns that are worth listing, in batches, with their enlargements."""
        if self.only_closed and len(patterns):
            patterns = self._unless_hosted(patterns, "before", "part")
            if (patterns["length"] > 1).any():
                patterns = self._unless_hosted(patterns, "last_before", "last_part", "part")
        tries = 1 + inherited.counts(patterns) + self.containment.hosts.counts(patterns)
        self.budget.spend_tries(limits.TRIES_PER_ENLARGEMENT * int(tries.sum()))
        for rows in batches(tries, limits.BATCH // 4):
            parents_own = inherited.join(patterns["row", "part"][rows].with_row_index("child"))
            batch = patterns[rows].select_seq(pl.exclude("row")).with_row_index("row")
            found = self._enlargements(batch, parents_own.with_columns_seq(row="child"))
            if self.only_closed:
                # Under a bound, one with more gaps cannot go on as far as the pattern can.
                own = batch["state", "length"][found["row"]]
                goes_as_far = (found["length"] <= own["length"]) | (self.max_length == _UNBOUNDED)
                beaten = found["row"].filter(goes_as_far & (found["state"] == own["state"]))
                is_kept = ~col("row").is_in(beaten.implode())
                batch, found = batch.filter(is_kept), found.filter(is_kept)
            if len(batch):
                yield batch, found

    def _enlargements(self, patterns: pl.DataFrame, inherited: pl.DataFrame) -> pl.DataFrame:
        """The new part follows an inherited one or is in its host, or a host takes its place."""
        hosted = self.containment.hosts.join(
            patterns["row", "before", "length", "size", "part", "part_size"]
        )
        tried = inherited.select_seq(_FOLLOWED).vstack(hosted.select_seq(_HOSTED))
        found = self._within_bounds(self.automaton.taken(tried).with_columns_seq(_GROWN))
        if not (has_room := inherited["free"] < inherited["stop"]).any():
            return found[_ENLARGEMENT]
        roomy = inherited.filter(has_room)
        free = self.containment.earliest_end(roomy["part"].to_numpy(), roomy["free"].to_numpy())
        absorbing = roomy.with_columns_seq(free=free).filter(col("free") <= col("stop"))
        return found[_ENLARGEMENT].vstack(absorbing[_ENLARGEMENT])

    def _within_bounds(self, patterns: pl.DataFrame) -> pl.DataFrame:
        fits = (patterns["size"] <= self.max_size) & (patterns["length"] <= self.max_length)
        return patterns if fits.all() else patterns.filter(fits)

    def _unless_hosted(self, patterns: pl.DataFrame, before: str, *parts: str) -> pl.DataFrame:
        """A quick first test: the largest part that leads to the same state holds these parts."""
        ways = patterns.select(before=before, state="state")
        hosts = ways.join(self._largest_parts, ways.columns, "left", maintain_order="left")["part"]
        is_other = (hosts != patterns["part"]).fill_null(False)
        holds = self.containment.holds(hosts.fill_null(0), *patterns[parts])
        return patterns.filter(~(is_other & holds))

    @cached_property
    def _largest_parts(self) -> pl.DataFrame:
        return self.automaton.moves.group_by("before", "state").agg(col("part").max())

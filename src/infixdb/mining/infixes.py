"""The frequent infixes, as they are stored: each with a set of matches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from polars import col

from infixdb.mining import budget as limits
from infixdb.mining.alphabet import Alphabet
from infixdb.mining.budget import Budget
from infixdb.mining.closure import larger_supports
from infixdb.mining.listing import Listing, Table
from infixdb.mining.support import Support, matches_of
from infixdb.mining.walks import heads_of, lineage, lists_of, nodes_of, steps_of
from infixdb.trees.ranges import Array, batches


@dataclass(frozen=True)
class FrequentInfixes:
    """A walk's number is its row of `walks`, which has its last step and its `parent`.

    Its `successor` is the walk that is extended in its place, if it is not itself.
    """

    walks: pl.DataFrame
    sets: pl.DataFrame  # each `match_set` that was extended, with each `prefix` at which it matches
    support: Support
    alphabet: Alphabet
    budget: Budget

    @cached_property
    def larger_supports(self) -> Array:
        return larger_supports(self.walks, self.alphabet, self.budget)

    def matches(self, walks: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """In batches of their sets: each `unit`, with the `place` of its set among them."""
        prefixes, units = self._prefixes(walks), self.support.prefixes.units
        counts = np.bincount(prefixes["place"].to_numpy(), units.counts(prefixes))
        for places in batches(counts, limits.BATCH):
            start, stop = prefixes["place"].to_numpy().searchsorted([places.start, places.stop])
            yield units.join(prefixes[start:stop])

    def match_bytes(self, walks: pl.DataFrame) -> float:
        count = int(self.support.prefixes.units.counts(self._prefixes(walks)).sum())
        self.budget.check_matches(count - self.budget.held)
        return limits.BYTES_PER_STORED_MATCH * count

    def match_tables(self, kept: pl.DataFrame) -> Iterator[Table]:
        forest = self.support.forest
        ends = {"variant_id": forest.tree + 1, "last_node_id": forest.node_id}
        by_unit = pl.DataFrame(ends).cast(pl.Int32)
        for matches in self.matches(kept):
            set_ids = (matches["place"] + 1).alias("match_set_id")
            yield "match_sets", by_unit[matches["unit"]].hstack([set_ids])

    def listing(self, kept: pl.DataFrame) -> Listing:
        # A subtree is what follows the head of a walk. One walk serves for all that end alike.
        walks, heads = self.walks, heads_of(self.walks)
        ends = pl.Series(lineage(kept["walk"], kept["breadth"], heads))
        lengths = walks["length"] - walks["length"][heads].fill_null(0)
        is_end = np.bincount(ends.to_numpy(), minlength=len(walks)) > 0
        nested = (pl.Series(is_end) & (lengths > 1)).arg_true()
        paths = steps_of(walks, nested, lengths[nested]).group_by("tree", maintain_order=True)
        alike = paths.agg("depth", "label").select(col("tree").first().over("depth", "label"))
        keys = walks["label"].to_numpy(writable=True)
        keys[nested.to_numpy()] = len(self.alphabet.labels) + alike["tree"].to_numpy()
        _, rows, numbers = np.unique(keys[is_end], return_index=True, return_inverse=True)
        keys[is_end], examples = numbers, pl.Series(np.flatnonzero(is_end)[rows])
        patterns = kept["support", "case_count", "variant_count", "size"].with_columns(
            larger_support=self.larger_supports[kept["walk"]],
            match_set_id=kept["match_set"].rank("dense"),
            subtrees=lists_of(kept["breadth"].to_numpy(), pl.Series(keys)[ends]),
        )
        steps = steps_of(walks, examples, lengths[examples])
        return Listing(patterns, nodes_of(steps, self.alphabet.labels))

    def _prefixes(self, walks: pl.DataFrame) -> pl.DataFrame:
        sets = self.sets.filter(col("match_set").is_in(walks["match_set"].implode()))
        return matches_of(sets, "place")

"""The frequent patterns with gaps, as they are stored: by their parts, and a bit per variant."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from infixdb.mining import budget as limits
from infixdb.mining.automaton import Automaton, VariantWeights
from infixdb.mining.budget import Budget
from infixdb.mining.listing import Listing, Table
from infixdb.mining.parts import Parts, part_matches
from infixdb.mining.support import Support
from infixdb.mining.walks import lineage, lists_of
from infixdb.trees.ranges import Array, batches


@dataclass(frozen=True)
class FrequentWithGaps:
    walks: pl.DataFrame  # a pattern is a walk in the automaton: its `parent`, and one more `part`
    parts: Parts
    automaton: Automaton
    support: Support
    budget: Budget

    @property
    def larger_supports(self) -> Array:
        return self.walks["larger_support"].to_numpy()

    def match_bytes(self, kept: pl.DataFrame) -> float:
        return limits.COPIES_WHEN_STORED * len(kept) * self.automaton.ends.width / 8

    def match_tables(self, kept: pl.DataFrame) -> Iterator[Table]:
        used = self.parts.frame["place",][self._parts_of(kept).unique().sort()]
        used = used.with_row_index("part_id", 1)
        for rows in batches(self.parts.matches.counts(used), limits.BATCH):
            matches = self.parts.matches.join(used[rows])
            yield "part_matches", part_matches(matches, self.support.forest)

    def listing(self, kept: pl.DataFrame) -> Listing:
        parts, ends = self._parts_of(kept), self.automaton.ends
        used, states = parts.unique().sort(), kept["state"].unique().sort()
        cases, matched = self.support.case_counts, partial(ends.matched, states)
        packed = (np.packbits(flags.reshape(-1, ends.width), axis=1) for flags in matched())
        of_states = pl.DataFrame(
            {
                "case_count": VariantWeights(cases).totals(matched()),
                "variant_count": VariantWeights(np.sign(cases)).totals(matched()),
                "variant_bits": pl.Series([*map(bytes, chain(*packed))], dtype=pl.Binary),
            }
        )
        patterns = kept["support", "larger_support", "size"].with_columns(
            *of_states[states.search_sorted(kept["state"])],
            subtrees=lists_of(kept["length"].to_numpy(), used.search_sorted(parts)),
        )
        return Listing(patterns, self.parts.nodes(used))

    def _parts_of(self, kept: pl.DataFrame) -> pl.Series:
        return self.walks["part"][lineage(kept["walk"], kept["length"], self.walks["parent"])]

"""The rows of the pattern tables, where mining allowed gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.mining.automaton import Weights
from infixdb.mining.extension import BATCH
from infixdb.mining.gaps import GapSearch
from infixdb.mining.mined import Mined, Table
from infixdb.mining.spelling import Subtrees
from infixdb.mining.walks import Paths
from infixdb.trees.ranges import Array, batches


@dataclass(frozen=True)
class MinedWithGaps(Mined):
    """Only the parts' matches are stored, and for each pattern a bit per variant."""

    search: GapSearch

    joint = " ... "

    @cached_property
    def _paths(self) -> Paths:
        """Each kept walk as a path of parts."""
        walks, kept = self.search.walks, self.kept["walk"].to_numpy()
        paths = Paths.to(kept, self.kept["length"].to_numpy(), walks["parent"].to_numpy())
        return Paths(paths.lengths, walks["part"].to_numpy().take(paths.members))

    @cached_property
    def _is_used(self) -> Array:
        return np.bincount(self._paths.members, minlength=len(self.search.parts)) > 0

    @cached_property
    def _layout(self) -> tuple[Paths, Subtrees]:
        members = (self._is_used.cumsum() - 1).take(self._paths.members)
        subtrees = self.search.parts.subtrees(np.flatnonzero(self._is_used))
        return self._paths._replace(members=members), subtrees

    def _counted(self) -> pl.DataFrame:
        cases = self.variants.case_counts.to_numpy()
        return self.kept.with_columns(
            case_count=Weights(cases).totals(self._variant_bits),
            variant_count=Weights(np.sign(cases)).totals(self._variant_bits),
            gap_count=pl.col("length").cast(pl.Int32) - 1,
        )

    def _early_tables(self) -> Iterator[Table]:
        parts, used, ids = self.search.parts, np.flatnonzero(self._is_used), self._is_used.cumsum()
        for batch in batches(parts.match_counts[used], BATCH):
            part, first, end, last_node_id = parts.occurrences(used[batch])
            columns = {
                "part_id": ids[part],
                "variant_id": self.forest.tree[first] + 1,
                "last_node_id": last_node_id,
                "start_rank": first,
                "end_rank": end - 1,
            }
            yield "part_matches", pl.DataFrame(columns).cast(pl.Int32)

    def _tables_by_id(self, ids: pl.Series, placed: pl.DataFrame) -> Iterator[Table]:
        bits = self._variant_bits.view(f"V{self._variant_bits.shape[1]}").ravel().tolist()
        yield (
            "pattern_variant_bits",
            pl.DataFrame([ids, pl.Series("variant_bits", bits, pl.Binary)]),
        )
        parts = placed.select("pattern_id", part_number="position", part_id="subtree_id")
        yield "pattern_parts", parts

    @cached_property
    def _variant_bits(self) -> Array:
        return self.search.automaton.variants(self.kept["state"].to_numpy())

"""The rows of the pattern tables, where mining allowed gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.mining import spelling
from infixdb.mining.automaton import Weights
from infixdb.mining.gaps import GapSearch
from infixdb.mining.mined import Mined, Table
from infixdb.mining.parts import Spans
from infixdb.mining.walks import paths_of
from infixdb.trees.ranges import Array, unroll


@dataclass(frozen=True)
class MinedWithGaps(Mined):
    """Only the parts' matches are stored, and for each pattern a bit per variant."""

    search: GapSearch

    @property
    def _part_count(self) -> int:
        return len(self.search.parts)

    def _figures(self) -> pl.DataFrame:
        cases = self.variants.case_counts.to_numpy()
        described = spelling.joined(self._paths, self.search.parts.described, self.variants.leaves)
        return self.kept.with_columns(
            *described,
            case_count=Weights(cases).totals(self._variant_bits),
            variant_count=Weights(np.sign(cases)).totals(self._variant_bits),
            gap_count=pl.col("length").cast(pl.Int32) - 1,
        )

    def _early_tables(self) -> Iterator[Table]:
        parts, containment = self.search.parts, self.search.containment
        is_used = np.zeros(len(parts), bool)
        is_used[self._paths["part"].to_numpy()] = True
        variant_id = self.forest.tree[parts.spans.first] + 1
        places = _ranks(parts.spans, variant_id=variant_id, last_node_id=parts.last_node_id)
        yield "part_matches", places.filter(is_used[parts.spans.part])
        host = containment.host[containment.spans.first]
        places = _ranks(containment.spans, host_id=host + 1)
        yield "part_hosts", places.filter(is_used[containment.spans.part] & is_used[host])

    def _tables_by_id(self, ids: pl.Series) -> Iterator[Table]:
        paths, sizes = self._paths, pl.Series(self.search.parts.size).cast(pl.Int32)
        bits = self._variant_bits.view(f"V{self._variant_bits.shape[1]}").ravel().tolist()
        yield (
            "pattern_variant_bits",
            pl.DataFrame([ids, pl.Series("variant_bits", bits, pl.Binary)]),
        )
        pattern_id, size = ids[paths["tree"]], sizes[paths["part"]]
        number = (pl.int_range(len(paths), eager=True) - paths["first"] + 1).alias("part_number")
        yield (
            "pattern_parts",
            pl.DataFrame([pattern_id, number, paths["part"].alias("part_id") + 1]),
        )

        path, row = unroll((sizes.cum_sum() - sizes)[paths["part"]], size)
        before = size.cum_sum() - size
        shift = (before - before[paths["first"]])[path]
        nodes = self._described(self.search.parts.nodes()).drop("tree", "leaf", "reverse_position")
        nodes = nodes[row].with_columns(
            pattern_id[path],
            pl.col("node_id", "parent_id") + shift,
            position=pl.when(pl.col("depth") > 0).then("position").otherwise(number[path]),
        )
        yield "pattern_nodes", nodes

    @cached_property
    def _paths(self) -> pl.DataFrame:
        paths = paths_of(self.search.walks, self.kept["walk"])
        return paths.with_columns(self.search.walks["part"][paths["walk"]])

    @cached_property
    def _variant_bits(self) -> Array:
        return self.search.automaton.variants(self.kept["state"].to_numpy())


def _ranks(spans: Spans, **more: Array) -> pl.DataFrame:
    ranks = {"part_id": spans.part + 1, "start_rank": spans.first, "end_rank": spans.end - 1}
    return pl.DataFrame({name: it.astype(np.int32) for name, it in (ranks | more).items()})

"""The four definitions of support: by cases or by variants, per transaction or per root."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from infixdb.mining.forest import Forest


@dataclass(frozen=True)
class Support:
    forest: Forest
    case_counts: pl.Series  # by tree
    weighs_cases: bool
    counts_roots: bool
    min_count: int

    @cached_property
    def weights(self) -> pl.Series:
        return self.case_counts if self.weighs_cases else self.case_counts * 0 + 1

    def totals(self, walk: pl.Series, unit: pl.Series, root: pl.Series | None) -> pl.DataFrame:
        """The support of each walk, from its matches, which are sorted by walk and last unit."""
        tree = self.forest.tree[unit]
        is_new = walk.ne_missing(walk.shift()) | tree.ne_missing(tree.shift())
        shares = {"variant_count": is_new.cast(pl.Int64)}
        shares["case_count"] = shares["variant_count"] * self.case_counts[tree]
        support = pl.col("case_count" if self.weighs_cases else "variant_count")
        if root is not None:
            is_new_root = (walk.cast(pl.Int64) * 2**32 + root).is_first_distinct()
            shares["support"], support = self.weights[tree] * is_new_root, pl.col("support")
        return (
            pl.LazyFrame({"walk": walk, **shares})
            .set_sorted("walk")
            .group_by("walk", maintain_order=True)
            .sum()
            .select("case_count", "variant_count", support=support)
            .collect(engine="in-memory")
        )

    def transactions(self, forms: pl.DataFrame) -> Iterable[tuple[Sequence[int], int]]:
        """Each set of these forms (by row) that is counted as one, with its total weight."""
        bags = forms.select("units").with_row_index("bag").explode("units")
        unit, tree = bags["units"], self.forest.tree[bags["units"]]
        held = {"holder": unit if self.counts_roots else tree, "weight": self.weights[tree]}
        return (
            pl.LazyFrame({**held, "bag": bags["bag"]})
            .unique(["holder", "bag"], maintain_order=True)
            .group_by("holder")
            .agg("bag", pl.col("weight").first())
            .group_by("bag")
            .agg(pl.col("weight").sum())
            # Heavy ones first keeps the bit sets of the weights' high digits short.
            .sort("weight", descending=True)
            .collect(engine="in-memory")
            .iter_rows()
        )

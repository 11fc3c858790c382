"""The four definitions of support: by cases or by variants, per transaction or per root."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.mining.forest import Forest
from infixdb.trees.ranges import Array, starts_run


@dataclass(frozen=True)
class Support:
    forest: Forest
    case_counts: Array  # by tree
    weighs_cases: bool
    counts_roots: bool
    min_count: int
    skipped: frozenset[int] = frozenset()  # leaves that are in no pattern

    @cached_property
    def weights(self) -> Array:
        return self.case_counts if self.weighs_cases else np.sign(self.case_counts)

    def totals(self, starts: Array, units: Array, roots: Array | None) -> dict[str, Array]:
        """Of walks whose matches end at `units`, each walk's in order and from one of `starts`."""
        trees = self.forest.tree.take(units)
        is_new = starts_run(trees)
        is_new[starts] = True
        counts = self.case_counts.take(trees) * is_new
        variants = np.add.reduceat(counts > 0, starts, dtype=np.int64)
        cases = np.add.reduceat(counts, starts)
        support = cases if self.weighs_cases else variants
        if roots is not None:
            walks = np.repeat(starts, np.diff(starts, append=len(units)))
            is_new = pl.Series((walks << 32) + roots).is_first_distinct().to_numpy()
            support = np.add.reduceat(self.weights[trees] * is_new, starts)
        return {"support": support, "case_count": cases, "variant_count": variants}

    def transactions(self, forms: Array) -> Iterable[tuple[Sequence[int], int]]:
        """Each set of these forms (by place) that is counted as one, with its total weight."""
        places = np.full(len(self.forest.forms), -1)
        places[forms] = np.arange(len(forms))
        units = np.flatnonzero(places[self.forest.form] >= 0)
        trees, bags = self.forest.tree[units], places[self.forest.form[units]]
        holders = units if self.counts_roots else trees
        return (
            pl.LazyFrame({"holder": holders, "bag": bags, "weight": self.weights[trees]})
            .unique(["holder", "bag"])
            .sort("bag")
            .group_by("holder")
            .agg("bag", pl.col("weight").first())
            .group_by("bag")
            .agg(pl.col("weight").sum())
            # Heavy ones first keeps the bit sets of the weights' high digits short.
            .sort("weight", descending=True)
            .collect(engine="in-memory")
            .iter_rows()
        )

"""The four definitions of support: by cases or by variants, per transaction or per root."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.mining.forest import Forest
from infixdb.trees.ranges import Array, starts_run

_STRETCHES_TRIED = 8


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

    @cached_property
    def _counts(self) -> Array:
        """Cases and variants as the two digits of one number, so that one sum counts both."""
        return np.asarray(self.case_counts * (len(self.case_counts) + 1) + (self.case_counts > 0))

    def long_stretch(self, least: int) -> int:
        """The number of units in some frequent stretch of at least so many, or else 0.

        It tries only the middles of a few variants, which is enough for long cases and loops.
        """
        forest = self.forest
        bounds = forest.tree.searchsorted(np.arange(len(self.weights) + 1))
        trees = np.flatnonzero(np.diff(bounds) >= least)
        if self.weights[trees].sum() < self.min_count:
            return 0
        depth = forest.depth - forest.depth[bounds[forest.tree]]
        tokens = pl.Series((depth << 32) + forest.form).hash().to_numpy()
        texts = [tokens[bounds[tree] : bounds[tree + 1]].tobytes() for tree in trees]
        for tree in trees[:_STRETCHES_TRIED]:
            cuts = np.append(depth[bounds[tree] : bounds[tree + 1]], 0) == 0
            cuts = np.flatnonzero(cuts) + bounds[tree]
            start = cuts[cuts <= (cuts[0] + cuts[-1] - least) // 2][-1]
            stop = cuts[cuts >= start + least][0]
            stretch = tokens[start:stop].tobytes()
            if self.weights[trees][[stretch in text for text in texts]].sum() >= self.min_count:
                return int(stop - start)
        return 0

    def totals(self, starts: Array, units: Array, roots: Array | None) -> dict[str, Array]:
        """Of walks whose matches end at `units`, each walk's in order and from one of `starts`."""
        trees = self.forest.tree.take(units)
        is_new = starts_run(trees)
        is_new[starts] = True
        sums = np.add.reduceat(self._counts.take(trees) * is_new, starts)
        cases, variants = np.divmod(sums, len(self.case_counts) + 1)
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

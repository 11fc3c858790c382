"""The four definitions of support: by cases or by variants, per transaction or per root."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from polars import col

from infixdb.mining.forest import Forest
from infixdb.mining.prefixes import VariantPrefixes
from infixdb.trees.ranges import Array

# Where many variants are very long, they are loops, and a few of them show that.
_STRETCHES_TRIED = 8

_COUNTS = "case_count", "variant_count"
_SUMS = [col(name).sum() for name in _COUNTS]
# From the last unit of a match up to its root, given where the walk stood before its last step.
_depth = col("depth") + col("depth_change")
_ROOT_DISTANCE = _depth + (col("breadth") + (_depth == 0) > 1)
# A match counts unless an earlier one of its `run` is in the same variants. Each run gets a range
# of numbers of its own, so that one running maximum serves all.
_start = col("run").cast(pl.Int64) * 2**32
_IS_COUNTED = _start + col("first_variant") >= (
    (_start + col("stop_variant")).cum_max().shift(fill_value=0)
)


def matches_of(steps: pl.DataFrame, number: str) -> pl.DataFrame:
    """Each `prefix` in the list of each step, with the `number` of that step's row."""
    rows = np.arange(len(steps), dtype=np.uint32).repeat(steps["match_count"].to_numpy())
    prefixes = steps["prefix"].explode(empty_as_null=False)
    return pl.DataFrame([pl.Series(number, rows).set_sorted(), prefixes])


@dataclass(frozen=True)
class Support:
    forest: Forest
    prefixes: VariantPrefixes
    case_counts: Array  # by tree
    weighs_cases: bool
    counts_roots: bool
    min_count: int
    skipped: frozenset[int] = frozenset()  # leaves that are in no pattern

    @cached_property
    def weights(self) -> Array:
        return self.case_counts if self.weighs_cases else np.sign(self.case_counts)

    def frequent(self, steps: pl.DataFrame, origins: pl.DataFrame) -> pl.DataFrame:
        """The frequent steps, with `support`, `case_count` and `variant_count` (Definition 3.3).

        The weight of a variant is added once per step, or once per step and root.
        """
        matches = matches_of(steps, "step")
        matches = matches.hstack([column[matches["prefix"]] for column in self.prefixes.frame])
        totals = weighed = _totals(matches, runs=matches["step"])
        if self.counts_roots:
            units = self.prefixes.example.take(matches["prefix"].to_numpy())
            standing = steps.hstack(origins["depth", "breadth"][steps["origin"]])
            distances = standing.select(_ROOT_DISTANCE).to_series()[matches["step"]].to_numpy()
            matches = matches.with_columns(root=self.forest.ancestor_ids(units, distances))
            matches = matches.sort("step", "root", maintain_order=True)
            weighed = _totals(matches, runs=matches["step", "root"].to_struct().rle_id())
        support = weighed["case_count" if self.weighs_cases else "variant_count"].alias("support")
        counted = steps.hstack([support, *totals[_COUNTS]])
        return counted.filter(support >= self.min_count)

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


def _totals(matches: pl.DataFrame, runs: pl.Series) -> pl.DataFrame:
    is_counted = matches.hstack([runs.alias("run")]).select_seq(_IS_COUNTED).to_series()
    counted = pl.DataFrame([matches[name].filter(is_counted) for name in ("step", *_COUNTS)])
    return counted.group_by("step", maintain_order=True).agg(_SUMS)

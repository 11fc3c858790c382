"""Comparing the cases with an item and those without it, stratum by stratum.

The strata's differences are averaged with the weights of the cases that have the item. So each such
case is set against its like, and the total is what these cases have more than their likes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import stdtrit

from infixdb.analysis.candidates import Candidates
from infixdb.analysis.statistics import delta_variance, mann_whitney, ratio
from infixdb.trees.ranges import Array

# What more of a stratum's cases have than this is part of what makes them alike.
PART_OF_STRATUM = 0.95


def rank_score(value: pl.Expr) -> pl.Expr:
    """Ranks from 0 to 1. Twice a difference of their means is Cliff's delta."""
    return (value.rank("average") - 0.5) / pl.len()


def rank_scores(values: Array, strata: Array) -> Array:
    score = rank_score(pl.col("value")).over("stratum")
    return pl.DataFrame({"value": values, "stratum": strata}).select(score).to_series().to_numpy()


class Sides:
    """Items by strata. A pair holds the figure with the item, and that without it."""

    def __init__(self, candidates: Candidates, values: Array, scores: Array, strata: Array) -> None:
        centred, count = values - values.mean(), strata.max() + 1
        terms = np.column_stack([np.ones(len(values)), scores, scores**2, centred, centred**2])
        columns = strata.astype(np.int32)[:, None] + np.arange(0, 5 * count, count, dtype=np.int32)
        ends = 5 * np.arange(len(values) + 1, dtype=np.int32)
        by_case = csr_array((terms.ravel(), columns.ravel(), ends), (len(values), 5 * count))
        having, scope = (it.reshape(-1, 5, count).swapaxes(0, 1) for it in candidates.sums(by_case))
        self.sizes, ranks, _, sums, squares = np.stack([having, scope - having], axis=1)
        self.total, self.pairs = scope[0], self.sizes.prod(axis=0)

        self.score_variance = _variance(scope[0], scope[1], scope[2])
        self.delta = 2 * np.subtract(*ratio(ranks, self.sizes))
        self.delta_variance = delta_variance(self.score_variance, self.total, self.pairs)
        self.means = ratio(sums, self.sizes) + values.mean()
        # One case shows no spread, so it borrows that of its stratum.
        spread = _variance(self.sizes, sums, squares), _variance(scope[0], scope[3], scope[4])
        self.mean_variances = ratio(np.where(self.sizes > 1, *spread), self.sizes)

    def comparable(self) -> Array:
        """Whether each stratum can say something of each item."""
        is_part = self.sizes[0] > PART_OF_STRATUM * self.total
        return np.asarray((self.pairs > 0) & ~(is_part & (self.total.shape[1] > 1)))


@dataclass(frozen=True)
class Pooled:
    """Per item, over the strata that are `used` for it."""

    sides: Sides
    used: Array

    @cached_property
    def sizes(self) -> Array:
        return np.asarray((self.sides.sizes * self.used).sum(axis=2))

    @cached_property
    def weights(self) -> Array:
        return ratio(self.sides.sizes[0] * self.used, self.sizes[0][:, None])

    def average(self, by_stratum: Array, power: int = 1) -> Array:
        return np.asarray((self.weights**power * by_stratum).sum(axis=-1))

    @cached_property
    def effect(self) -> Array:
        return self.average(self.sides.delta)

    @cached_property
    def p_value(self) -> Array:
        """The stratified Mann-Whitney test, corrected for ties and continuity."""
        variance = self.average(self.sides.delta_variance, 2)
        return mann_whitney(self.effect, variance, self.sizes.prod(axis=0))

    @cached_property
    def added(self) -> Array:
        return self.average(np.subtract(*self.sides.means))

    @cached_property
    def margin(self) -> Array:
        """Half of Welch's 95% interval for `added`."""
        return np.asarray(self._quantile * np.sqrt(self._variances.sum(axis=0)))

    def skewed_interval(self) -> tuple[Array, Array]:
        """That interval for a measure with a long tail, which is never negative.

        A few cases seldom hold the rare long one, so the smaller side varies at least as much for
        its mean as the larger. A mean is more often too low than too high, so each has its interval
        on a log scale. The two are joined as by Zou and Donner (2008).
        """
        means = self.average(self.sides.means)
        sizes = np.stack([self.sizes[0], self.effective_without])
        spreads = ratio(self._variances * sizes, means**2)
        spreads = np.where(sizes < sizes[::-1], spreads.max(axis=0), spreads)
        reach = self._quantile * np.sqrt(ratio(spreads, sizes))
        below, above = (means * np.expm1(it.clip(max=10)) for it in (-reach, reach))
        return self.added - np.hypot(below[0], above[1]), self.added + np.hypot(above[0], below[1])

    @cached_property
    def _variances(self) -> Array:
        return self.average(self.sides.mean_variances, 2)

    @cached_property
    def _quantile(self) -> Array:
        parts = ratio(self._variances**2, self.sizes - 1).sum(axis=0)
        freedom = ratio(self._variances.sum(axis=0) ** 2, parts)
        return np.asarray(stdtrit(np.maximum(freedom, 1), 0.975))

    @cached_property
    def explained(self) -> Array:
        """The sum of squares of the measure that the item accounts for."""
        balance = ratio(self.sides.pairs, self.sides.total) * self.used
        moved = (balance * np.subtract(*self.sides.means)).sum(axis=1)
        return ratio(moved**2, balance.sum(axis=1))

    @cached_property
    def effective_without(self) -> Array:
        """As many unweighted cases would say as much as the weighted ones without the item."""
        each = ratio(np.ones(1), self.sides.sizes[1])
        return ratio(np.ones(1), self.average(each, 2))

    def case_weights(self) -> Array:
        """What one case of each stratum counts for, with and without the item."""
        return ratio(self.weights, self.sides.sizes)


def _variance(count: Array, sums: Array, squares: Array) -> Array:
    spread = squares - ratio(sums**2, count)
    return ratio(np.where(spread > 1e-12 * squares, spread, 0), count - 1)

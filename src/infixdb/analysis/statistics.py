"""Two-sample tests for many items at once.

scipy.stats has them for one pair of samples at a time, and is slow to import.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from infixdb.trees.ranges import Array

_Z = ndtri(0.975)


class Comparison(NamedTuple):
    effect: Array
    effect_low: Array
    effect_high: Array
    p_value: Array


def ratio(above: Array, below: Array) -> Array:
    """0 where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 0, below, np.inf))


def compare_ranks(
    delta: Array, p_value: Array, untied: Array, sizes: Array, others: Array
) -> Comparison:
    """Cliff's delta with its interval, which is method 5 of Newcombe (2006)."""
    share = (delta + 1) / 2

    def is_plausible(true: Array) -> Array:
        shape = 1 + ((sizes + others) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        variance = untied * true * (1 - true) * shape / (sizes * others)
        return np.asarray((true - share) ** 2 <= _Z**2 * variance)

    low, high = (_edge(is_plausible, share, np.full_like(share, end)) for end in (0, 1))
    return Comparison(delta, 2 * low - 1, 2 * high - 1, p_value)


def compare_scores(delta: Array, score_variance: Array, sizes: Array, others: Array) -> Comparison:
    """`compare_ranks` for two samples without strata."""
    total, pairs = sizes + others, sizes * others
    p_value = mann_whitney(delta, delta_variance(score_variance, total, pairs), pairs)
    return compare_ranks(delta, p_value, untied(score_variance, total), sizes, others)


def mann_whitney(delta: Array, variance: Array, pairs: Array) -> Array:
    """The p-value of Cliff's delta among so many pairs, corrected for continuity."""
    distance = np.abs(delta) - ratio(np.ones(1), pairs)
    return np.asarray(np.minimum(2 * ndtr(-ratio(distance, np.sqrt(variance))), 1))


def delta_variance(score_variance: Array, total: Array, pairs: Array) -> Array:
    """Where two samples do not differ. A score is a rank among the `total` cases, from 0 to 1."""
    return 4 * ratio(score_variance * total, pairs)


def untied(score_variance: Array, total: Array) -> Array:
    """The share of the scores' variance that ties leave."""
    return ratio(12 * score_variance * total, total + 1)


def compare_rates(rate: Array, other: Array, sizes: Array, others: Array) -> Comparison:
    """Fisher's exact test of two rates, and their difference.

    The interval combines the Wilson intervals of the two rates: method 10 of Newcombe (1998).
    """
    rate, other = rate.clip(0, 1), other.clip(0, 1)
    (below, above), (other_below, other_above) = _wilson(rate, sizes), _wilson(other, others)
    effect, others = rate - other, others.round()
    low, high = effect - np.hypot(below, other_above), effect + np.hypot(above, other_below)
    hits, other_hits = (rate * sizes).round(), (other * others).round()
    return Comparison(effect, low, high, _fisher(hits, sizes, sizes + others, hits + other_hits))


def benjamini_hochberg(p_values: Array) -> Array:
    falling = np.argsort(-p_values)
    scaled = p_values[falling] * len(p_values) / np.arange(len(p_values), 0, -1)
    q_values = np.empty_like(p_values)
    q_values[falling] = np.minimum.accumulate(scaled)
    return q_values


def _wilson(rate: Array, sizes: Array) -> tuple[Array, Array]:
    """How far the interval reaches below and above the rate."""
    hits = rate * sizes
    centre = (hits + _Z**2 / 2) / (sizes + _Z**2)
    reach = _Z * np.sqrt(hits * (1 - rate) + _Z**2 / 4) / (sizes + _Z**2)
    return rate - centre + reach, centre + reach - rate


def _fisher(hits: Array, sizes: Array, total: Array, all_hits: Array) -> Array:
    """The chance of all the numbers of hits that are no likelier than the one seen."""
    misses = total - all_hits

    def log_chance(count: Array) -> Array:
        return log_hypergeometric(count, sizes, total, all_hits)

    def tail(count: Array, step: int) -> Array:
        term = np.exp(log_chance(count))
        chance, left = term.copy(), np.arange(len(term))
        # With each step, two cells of the table shrink (a, b) and two grow (c, d).
        cells = np.array([[all_hits - count, sizes - count], [count, misses - sizes + count]])
        while (matters := term > 1e-12 * chance[left]).any():
            left, term, cells = left[matters], term[matters], cells.compress(matters, axis=2)
            (a, b), (c, d) = cells[::step]
            added = np.zeros_like(term)
            for _ in range(32):
                c += 1
                d += 1
                term *= a * b / (c * d)
                a -= 1
                b -= 1
                added += term
            chance[left] += added
        return np.asarray(chance)

    # The margin keeps rounding from telling equal chances apart.
    seen = log_chance(hits) + 1e-7
    mode = np.floor((sizes + 1) * (all_hits + 1) / (total + 2))
    low, high = (
        np.round(_edge(lambda count: log_chance(np.round(count)) > seen, mode, end))
        for end in (np.full_like(mode, -1), sizes + 1)
    )
    return np.where(log_chance(mode) > seen, tail(low - 1, -1) + tail(high + 1, 1), 1)


def log_hypergeometric(hits: Array, sizes: Array, total: Array, all_hits: Array) -> Array:
    """The chance of so many hits in a sample, as a logarithm: one term of Fisher's exact test."""
    ways = log_choose(all_hits, hits) + log_choose(total - all_hits, sizes - hits)
    return np.asarray(ways - log_choose(total, sizes))


def log_choose(n: Array, k: Array) -> Array:
    """Minus infinity where k is out of range."""
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _edge(holds: Callable[[Array], Array], inside: Array, outside: Array) -> Array:
    """By bisection, the last point on the way from `inside` to `outside` at which `holds`."""
    for _ in range(40):
        middle = (inside + outside) / 2
        is_inside = holds(middle)
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    return inside

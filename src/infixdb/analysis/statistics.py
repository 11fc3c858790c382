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


def compare_ranks(
    delta: Array, p_value: Array, untied: Array, sizes: Array, others: Array
) -> Comparison:
    """Cliff's delta with its interval, which is method 5 of Newcombe (2006).

    `untied` is the share of the ranks' variance that ties leave.
    """
    share = (delta + 1) / 2

    def is_plausible(true: Array) -> Array:
        shape = 1 + ((sizes + others) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        variance = untied * true * (1 - true) * shape / (sizes * others)
        return np.asarray((true - share) ** 2 <= _Z**2 * variance)

    low, high = (_edge(is_plausible, share, np.full_like(share, end)) for end in (0, 1))
    return Comparison(delta, 2 * low - 1, 2 * high - 1, p_value)


def mann_whitney(values: Array, is_first: Array) -> tuple[float, ...]:
    """The means of two samples, and then the delta, p-value and `untied` of `compare_ranks`."""
    _, levels, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks, total, size = (ties.cumsum() - (ties - 1) / 2)[levels], len(values), is_first.sum()
    pairs = float(size) * (total - size)
    lead = ranks[is_first].sum() - size * (size + 1) / 2 - pairs / 2
    error = np.sqrt(pairs * ranks.var() / (total - 1))
    p_value = min(2 * ndtr((0.5 - abs(lead)) / error), 1) if error else 1
    means = values[is_first].mean(), values[~is_first].mean()
    return *means, 2 * lead / pairs, p_value, 12 * ranks.var() / (total**2 - 1)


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
        ways = _log_choose(all_hits, count) + _log_choose(misses, sizes - count)
        return np.asarray(ways - _log_choose(total, sizes))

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


def _log_choose(n: Array, k: Array) -> Array:
    """Minus infinity where k is out of range."""
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _edge(holds: Callable[[Array], Array], inside: Array, outside: Array) -> Array:
    """By bisection, the last point on the way from `inside` to `outside` at which `holds`."""
    for _ in range(40):
        middle = (inside + outside) / 2
        is_inside = holds(middle)
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    return inside

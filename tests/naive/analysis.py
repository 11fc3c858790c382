"""A contrast case by case, with SciPy's tests."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import accumulate
from math import sqrt
from statistics import mean, median

from scipy import optimize, stats


def compared(inside, outside, *, is_rate):
    """The figures of pattern_contrast, from the values of the cases with and without a pattern."""
    centre = mean if is_rate else median
    figures = {
        "cases_with": len(inside),
        "cases_without": len(outside),
        "value_with": centre(inside) if inside else None,
        "value_without": centre(outside) if outside else None,
    }
    names = ("effect", "effect_low", "effect_high", "p_value")
    if not inside or not outside:
        return figures | dict.fromkeys(names)
    effect = mean((x > y) - (x < y) for x in inside for y in outside)
    tested = (rates if is_rate else ranks)(inside, outside, effect)
    return figures | dict(zip(names, (effect, *tested), strict=True))


def within_outcomes(cases):
    """From each case's outcome, whether it has the pattern, and its value."""
    inside, outside, effects, differences = [], [], [], []
    for outcome in {case[0] for case in cases}:
        own, others = (
            [value for ended, has, value in cases if ended == outcome and has == side]
            for side in (True, False)
        )
        if 0 < len(own) <= 0.95 * (len(own) + len(others)):
            inside += own
            outside += [(value, Fraction(len(own), len(others))) for value in others]
            effects += [mean((x > y) - (x < y) for y in others) for x in own]
            differences += [x - mean(others) for x in own]
    values, weights = zip(*sorted(outside), strict=True)
    so_far, half = list(accumulate(weights)), Fraction(len(inside), 2)
    middles = values[bisect_left(so_far, half)], values[bisect_right(so_far, half)]
    return {
        "value_with": median(inside),
        "value_without": mean(middles),
        "effect": mean(effects),
        "added": mean(differences),
        "added_total": sum(differences),
    }


def rates(inside, outside, effect):
    counts = [[side.count(1), side.count(0)] for side in (inside, outside)]
    (low, high), (other_low, other_high) = (
        stats.binomtest(hits, hits + misses).proportion_ci(method="wilson")
        for hits, misses in counts
    )
    rate, other = mean(inside), mean(outside)
    return (
        effect - sqrt((rate - low) ** 2 + (other_high - other) ** 2),
        effect + sqrt((high - rate) ** 2 + (other - other_low) ** 2),
        stats.fisher_exact(counts).pvalue,
    )


def ranks(inside, outside, effect):
    m, n, seen = len(inside), len(outside), (effect + 1) / 2
    ties = stats.tiecorrect(stats.rankdata(inside + outside))

    def excess(true):
        others = (m + n) / 2 - 1
        shape = 1 + others * (1 - true) / (2 - true) + others * true / (1 + true)
        error = sqrt(ties * true * (1 - true) * shape / (m * n))
        return abs(true - seen) - stats.norm.ppf(0.975) * error

    low = optimize.brentq(excess, 0, seen - 1e-12) if seen > 0 else 0
    high = optimize.brentq(excess, seen + 1e-12, 1) if seen < 1 else 1
    test = stats.mannwhitneyu(inside, outside, method="asymptotic")
    return 2 * low - 1, 2 * high - 1, test.pvalue

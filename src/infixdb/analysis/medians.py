"""Exact weighted medians with and without each pattern, without a table of cases by patterns.

The sorted cases are cut into about sqrt(n) blocks. Counts per variant and block say in which block
a pattern's middle case lies, and only that block is read case by case.
"""

from math import isqrt

import numpy as np
from scipy.sparse import csr_array

from infixdb.trees.ranges import Array

_CELLS_PER_BATCH = 2**20
_ROUNDING = 1e-10


def medians(
    incidence: csr_array, variants: Array, strata: Array, values: Array, weights: Array
) -> Array:
    """A row with, and a row without. A side of no weight gives NaN.

    `variants`, `strata` and `values` are per case, by rising value. `weights` is what a case counts
    for, by side, pattern and stratum.
    """
    width, count = isqrt(len(values)) + 1, weights.shape[2]
    places = (variants, strata * width + np.arange(len(values)) // width)
    per_block = csr_array((np.ones(len(values)), places), (incidence.shape[1], count * width))
    everyone = per_block.sum(axis=0).reshape(count, width)
    blocks = np.minimum(np.arange(width**2), len(values) - 1).reshape(width, width)

    def median(has: Array, counts: Array, weight: Array) -> Array:
        per_row = np.einsum("psb,ps->pb", counts, weight)
        so_far, rows = per_row.cumsum(axis=1), np.arange(len(has))[:, None]
        middles = []
        for share in (0.5 - _ROUNDING, 0.5 + _ROUNDING):
            wanted = share * so_far[:, -1:]
            block = (so_far >= wanted).argmax(axis=1, keepdims=True)
            cases = blocks[block[:, 0]]
            within = (has[rows, variants[cases]] * weight[rows, strata[cases]]).cumsum(axis=1)
            is_reached = within + so_far[rows, block] - per_row[rows, block] >= wanted
            middles.append(values[cases[rows[:, 0], is_reached.argmax(axis=1)]])
        return np.where(so_far[:, -1] > 0, np.mean(middles, axis=0), np.nan)

    found = np.empty((2, incidence.shape[0]))
    size = _CELLS_PER_BATCH // max(count * width, incidence.shape[1] // 8) + 1
    for batch in (slice(first, first + size) for first in range(0, incidence.shape[0], size)):
        has = incidence[batch].astype(bool).toarray()
        counts = (incidence[batch] @ per_block).toarray().reshape(-1, count, width)
        found[0, batch] = median(has, counts, weights[0, batch])
        found[1, batch] = median(~has, everyone - counts, weights[1, batch])
    return found

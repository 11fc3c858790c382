"""Exact medians with and without each pattern, without a table of cases by patterns.

The sorted cases are cut into about sqrt(n) blocks. Counts per variant and block say in which block
a pattern's middle case lies, and only that block is read case by case.
"""

from math import isqrt

import numpy as np
from scipy.sparse import csr_array

from infixdb.analysis.incidence import Array

_CELLS_PER_BATCH = 2**21


def medians(incidence: csr_array, variants: Array, values: Array) -> tuple[Array, Array]:
    """`variants` and `values` are per case, by rising value. An empty side gives NaN."""
    width = isqrt(len(values)) + 1
    places = (variants, np.arange(len(values)) // width)
    per_block = csr_array((np.ones(len(values)), places), (incidence.shape[1], width))
    block_sizes = per_block.sum(axis=0)

    def median(has: Array, counts: Array) -> Array:
        rows, so_far = np.arange(len(has)), counts.cumsum(axis=1)
        total, middles = so_far[:, -1], []
        for wanted in ((total + 1) // 2, total // 2 + 1):
            block = (so_far >= wanted[:, None]).argmax(axis=1)
            cases = np.minimum(block[:, None] * width + np.arange(width), len(values) - 1)
            in_block = wanted - (so_far[rows, block] - counts[rows, block])
            seen = has[rows[:, None], variants[cases]].cumsum(axis=1)
            middles.append(values[cases[rows, (seen >= in_block[:, None]).argmax(axis=1)]])
        return np.where(total > 0, np.mean(middles, axis=0), np.nan)

    found = np.empty((2, incidence.shape[0]))
    batch = _CELLS_PER_BATCH // max(width, incidence.shape[1] // 8) + 1
    for first in range(0, incidence.shape[0], batch):
        patterns = incidence[first : first + batch]
        has, counts = patterns.astype(bool).toarray(), (patterns @ per_block).toarray()
        found[:, first : first + batch] = median(has, counts), median(~has, block_sizes - counts)
    return found[0], found[1]

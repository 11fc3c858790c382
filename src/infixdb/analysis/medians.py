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
    all_so_far = per_block.sum(axis=0).cumsum()
    blocks = np.resize(variants, (width, width))

    def nth(has: Array, so_far: Array, wanted: Array) -> Array:
        """Per pattern, the value of the case that brings the running count to `wanted`."""
        block = (so_far >= wanted[:, None]).argmax(axis=1)
        before = np.where(block > 0, so_far[np.arange(len(block)), block - 1], 0)
        found = np.full(len(block), np.nan)
        for row in np.flatnonzero(so_far[:, -1]):
            members = has[row].take(blocks[block[row]]).nonzero()[0]
            found[row] = values[block[row] * width + members[int(wanted[row] - before[row]) - 1]]
        return found

    def median(has: Array, so_far: Array) -> Array:
        total = so_far[:, -1]
        low, high = nth(has, so_far, (total + 1) // 2), nth(has, so_far, total // 2 + 1)
        return np.asarray((low + high) / 2)

    found = np.empty((2, incidence.shape[0]))
    batch = _CELLS_PER_BATCH // max(width, incidence.shape[1] // 8) + 1
    for first in range(0, incidence.shape[0], batch):
        patterns = incidence[first : first + batch]
        has, so_far = patterns.astype(bool).toarray(), (patterns @ per_block).toarray().cumsum(1)
        found[:, first : first + batch] = median(has, so_far), median(~has, all_so_far - so_far)
    return found[0], found[1]

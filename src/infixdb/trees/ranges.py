"""Unrolling ranges of rows, which is the inner loop of most work on flat trees."""

import numpy as np
import polars as pl


def unroll(starts: pl.Series, lengths: pl.Series) -> tuple[pl.Series, pl.Series]:
    """For each number in each range: which range it is in, and the number.

    This is `int_ranges(...).explode()`, several times faster for not building the lists.
    """
    counts = lengths.to_numpy()
    owners = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    shifts = (starts.to_numpy() + counts - np.cumsum(counts)).astype(np.uint32)
    numbers = np.arange(len(owners), dtype=np.uint32) + shifts.take(owners)
    return pl.Series(owners), pl.Series(numbers)

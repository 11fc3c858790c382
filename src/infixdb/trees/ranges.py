"""Ranges of rows, which are the inner loop of most work on flat trees."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import polars as pl

Array: TypeAlias = npt.NDArray[Any]


def numbers_in(starts: Array, lengths: Array) -> Array:
    """The numbers of each range in turn."""
    numbers = np.repeat(starts + lengths - np.cumsum(lengths, dtype=np.int64), lengths)
    numbers += np.arange(len(numbers))
    return numbers


def unroll(starts: pl.Series, lengths: pl.Series) -> tuple[pl.Series, pl.Series]:
    """For each number in each range: which range it is in, and the number.

    This is `int_ranges(...).explode()`, several times faster for not building the lists.
    """
    counts = lengths.to_numpy()
    owners = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    return pl.Series(owners), pl.Series(numbers_in(starts.to_numpy(), counts).astype(np.uint32))


def starts_run(values: Array) -> Array:
    """True where a value differs from the one before."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs

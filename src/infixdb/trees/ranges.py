"""Ranges of rows, which are the inner loop of most work on flat trees."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]


def starts_of(lengths: Array) -> Array:
    """Of ranges that follow each other from 0."""
    return np.asarray(lengths.cumsum() - lengths)


def numbers_in(starts: Array, lengths: Array) -> Array:
    """The numbers of each range in turn."""
    return ranges_of(starts, lengths)[1]


def ranges_of(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """For each number in each range: which range it is in, and the number."""
    owners = np.arange(len(lengths)).repeat(lengths)
    numbers = (starts + lengths - np.cumsum(lengths, dtype=np.int64)).take(owners)
    numbers += np.arange(len(owners))
    return owners, numbers


def starts_run(values: Array) -> Array:
    """True where a value differs from the one before."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def run_starts(values: Array) -> Array:
    return np.flatnonzero(starts_run(values))


def ranks(*keys: Array) -> Array:
    """Numbers from 0 without a gap, which are equal where all the keys are."""
    order = np.lexsort(keys) if len(keys) > 1 else keys[0].argsort()
    numbers = np.empty_like(order)
    numbers[order] = np.logical_or.reduce([starts_run(key[order]) for key in keys]).cumsum() - 1
    return numbers


def batches(costs: Array, budget: int) -> list[slice]:
    """Consecutive rows, in slices that each cost about so much."""
    return runs_of(costs.cumsum() // budget)


def runs_of(values: Array) -> list[slice]:
    starts = run_starts(values).tolist()
    return [slice(*bounds) for bounds in pairwise([*starts, len(values)])]

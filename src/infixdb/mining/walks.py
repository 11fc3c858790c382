"""From a walk's number to its steps."""

from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from infixdb.trees.ranges import Array, starts_of


class Paths(NamedTuple):
    """Some lists, none of them empty, one after the other."""

    lengths: Array
    members: Array

    @classmethod
    def to(cls, chosen: Array, lengths: Array, parents: Array) -> "Paths":
        """The last so many walks on the way to each of the chosen."""
        members = np.empty(lengths.sum(), np.int64)
        rows, left = lengths.cumsum() - 1, lengths
        while len(rows):
            members[rows] = chosen
            goes_on = np.flatnonzero(left > 1)
            rows, left, chosen = rows[goes_on] - 1, left[goes_on] - 1, parents[chosen[goes_on]]
        return cls(lengths, members)

    @property
    def starts(self) -> Array:
        return starts_of(self.lengths)

    @property
    def owners(self) -> Array:
        """The path of each member."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def sums_before(self, values: Array) -> Array:
        """For each member, the sum of the values of the earlier ones on its path."""
        sums = values.cumsum(dtype=values.dtype) - values
        return np.asarray(sums - sums[self.starts].repeat(self.lengths))


class Steps(NamedTuple):
    """Those of some walks, each of which spells a `tree`."""

    tree: Array
    is_first: Array
    has_root: Array  # the tree is a sequence
    depth: Array
    depth_change: Array
    label: Array

    @classmethod
    def of(cls, walks: pl.DataFrame, chosen: Array, *, after_head: bool = False) -> "Steps":
        """Of whole walks, or of their last unit at depth 0 with all below it."""
        length, has_root = walks["length"].to_numpy(), walks["breadth"].to_numpy()[chosen] > 1
        lengths = length[chosen]
        if after_head:
            lengths -= length[walks["head"].to_numpy()[chosen]] * has_root
        paths = Paths.to(chosen, lengths, walks["parent"].to_numpy())
        is_first = np.zeros(len(paths.members), bool)
        is_first[paths.starts] = True
        steps = (walks[name].to_numpy().take(paths.members) for name in cls._fields[3:])
        return cls(paths.owners, is_first, (has_root & (not after_head)).repeat(lengths), *steps)


def lists_of(lengths: Array, values: pl.Series) -> pl.Series:
    """The values, cut into lists without a copy."""
    flat = values.to_arrow(compat_level=pl.CompatLevel.newest())
    # Given NumPy's array, Arrow would import pandas.
    offsets = pl.Series(np.append(0, lengths.cumsum()), dtype=pl.Int64).to_arrow()
    return pl.Series(pa.LargeListArray.from_arrays(offsets, flat))

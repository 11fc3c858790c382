"""A join that is made again and again with the same frame."""

import numpy as np
import polars as pl

from infixdb.trees.ranges import Array, ranges_of, starts_of


class Lookup:
    """The rows of a frame by `key`, which is a column of numbers below `key_count`.

    Polars would read the whole frame for each join. This one costs only as much as it returns.
    """

    def __init__(self, rows: pl.DataFrame, key: str, key_count: int) -> None:
        self._key, self._counts = key, np.bincount(rows[key].to_numpy(), minlength=key_count)
        self._starts = starts_of(self._counts)
        in_order = rows if rows[key].is_sorted() else rows.sort(key, maintain_order=True)
        self._rows = in_order[tuple(name for name in rows.columns if name != key)]

    def counts(self, left: pl.DataFrame) -> Array:
        """How many rows each row of `left` would join."""
        return self._counts.take(left[self._key].to_numpy())

    def join(self, left: pl.DataFrame) -> pl.DataFrame:
        """The inner join, in the order of `left`."""
        keys = left[self._key].to_numpy()
        ranges = ranges_of(self._starts.take(keys), self._counts.take(keys))
        owners, rows = (pl.Series(places.astype(np.uint32)) for places in ranges)
        return left[owners].hstack(self._rows[rows])

    def of(self, key: int) -> list[Array]:
        """The other columns of one key's rows."""
        return [it.slice(self._starts[key], self._counts[key]).to_numpy() for it in self._rows]

"""What a search for patterns hands over to be stored."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, TypeAlias

import polars as pl

from infixdb.mining.budget import Budget
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array

Table: TypeAlias = tuple[str, pl.DataFrame]


class Listing(NamedTuple):
    """Each pattern has its counts, its `size`, and a list of `subtrees`: trees of `nodes`.

    It has a `match_set_id`, or else its subtrees are parts, and it has `variant_bits`.
    """

    patterns: pl.DataFrame
    nodes: pl.DataFrame


class Frequent(Protocol):
    """The frequent patterns that a search has formed. `kept` is some rows of `walks`."""

    @property
    def walks(self) -> pl.DataFrame:
        """With `walk`, `is_valid`, `support` and `size`."""

    @property
    def support(self) -> Support: ...

    @property
    def budget(self) -> Budget: ...

    @property
    def larger_supports(self) -> Array:
        """By walk, the highest support of a larger pattern, or 0."""

    def match_bytes(self, kept: pl.DataFrame, /) -> float:
        """About what it takes to store where they match. Too many matches are refused."""

    def match_tables(self, kept: pl.DataFrame) -> Iterator[Table]: ...

    def listing(self, kept: pl.DataFrame) -> Listing: ...

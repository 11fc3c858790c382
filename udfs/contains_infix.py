"""The function behind `contains_infix()`."""

from functools import lru_cache
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from infixdb.mining.search import Finder


def contains(
    variants: pa.ChunkedArray, searches: pa.ChunkedArray, fold_loops: pa.ChunkedArray
) -> pa.Array:
    """Each distinct search of a batch runs once, on the batch's distinct variants."""
    import polars as pl

    coded = variants.combine_chunks().dictionary_encode()
    finder = _finder(tuple(coded.dictionary.to_pylist()))
    asked = list(zip(searches.to_pylist(), fold_loops.to_pylist(), strict=True))
    found = {(text, folds): finder.containing(text, fold_loops=folds) for text, folds in set(asked)}
    rows = zip(coded.indices.to_pylist(), asked, strict=True)
    # pyarrow would import pandas to read a list.
    return pl.Series(
        [variant in found[search] for variant, search in rows], dtype=pl.Boolean
    ).to_arrow()


# A join asks about the same batch of variants for one pattern after another.
@lru_cache(maxsize=8)
def _finder(variants: tuple[str, ...]) -> "Finder":
    from infixdb.mining.search import Finder

    return Finder(variants)

"""The function behind `contains_infix()`."""

from functools import lru_cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import pyarrow as pa

from infixdb.arguments import require_known
from infixdb.storage.store import Store
from infixdb.variants.stored import activities_of

if TYPE_CHECKING:
    from infixdb.mining.search import Finder

# The logs whose cursors have this function, by id(). Their databases say which activities exist.
STORES = WeakValueDictionary[int, Store]()


def contains(
    variants: pa.ChunkedArray,
    searches: pa.ChunkedArray,
    fold_loops: pa.ChunkedArray,
    store_keys: pa.ChunkedArray,
) -> pa.Array:
    """Each distinct search of a batch runs once, on the batch's distinct variants."""
    import polars as pl

    coded = variants.combine_chunks().dictionary_encode()
    finder = _finder(tuple(coded.dictionary.to_pylist()))
    asked = list(zip(searches.to_pylist(), fold_loops.to_pylist(), strict=True))
    found = {(text, folds): finder.containing(text, fold_loops=folds) for text, folds in set(asked)}
    if store := STORES.get(store_keys[0].as_py()):
        for (text, _), places in found.items():
            if not places:
                _require_activities(text, finder, store)
    rows = zip(coded.indices.to_pylist(), asked, strict=True)
    # pyarrow would import pandas to read a list.
    return pl.Series(
        [variant in found[search] for variant, search in rows], dtype=pl.Boolean
    ).to_arrow()


def _require_activities(search: str, finder: "Finder", store: Store) -> None:
    """A query may search any log of the database, or variants of its own."""
    from infixdb.mining.search import activities_in

    named, known = activities_in(search), set(finder.nodes.activities)
    if not known.issuperset(named):
        with store.session() as session:
            for log in store.logs():
                with session.using(log):
                    known.update(activities_of(session))
        require_known("contains_infix", named, known)


# A join asks about the same batch of variants for one pattern after another.
@lru_cache(maxsize=8)
def _finder(variants: tuple[str, ...]) -> "Finder":
    from infixdb.mining.search import Finder

    return Finder(variants)

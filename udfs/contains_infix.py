"""The function behind `contains_infix()`."""

from functools import lru_cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, WeakValueDictionary

import pyarrow as pa

from infixdb.arguments import require_known
from infixdb.storage.store import Store
from infixdb.variants.stored import activities_of

if TYPE_CHECKING:
    from infixdb.mining.search import Finder

# The logs whose cursors have this function, by id(). Their databases say which activities exist.
STORES = WeakValueDictionary[int, Store]()
# Those that each was last seen to have: a join would ask for them once per row.
_ACTIVITIES = WeakKeyDictionary[Store, set[str]]()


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
        _require_activities(_named(frozenset(text for text, _ in found)), finder, store)
    rows = zip(coded.indices.to_pylist(), asked, strict=True)
    # pyarrow would import pandas to read a list.
    return pl.Series(
        [variant in found[search] for variant, search in rows], dtype=pl.Boolean
    ).to_arrow()


def _require_activities(named: list[str], finder: "Finder", store: Store) -> None:
    """A query may search any log of the database, or variants of its own."""
    known = set(finder.nodes.activities)
    if not known.union(_ACTIVITIES.get(store, ())).issuperset(named):
        with store.session() as session:
            for log in store.logs():
                with session.using(log):
                    known.update(activities_of(session))
        _ACTIVITIES[store] = known
        require_known("contains_infix", named, known)


# A join may ask the same searches of one variant after another.
@lru_cache(maxsize=8)
def _named(searches: frozenset[str]) -> list[str]:
    from infixdb.mining.search import activities_in

    return sorted({activity for search in searches for activity in activities_in(search)})


# A join asks about the same batch of variants for one pattern after another.
@lru_cache(maxsize=8)
def _finder(variants: tuple[str, ...]) -> "Finder":
    from infixdb.mining.search import Finder

    return Finder(variants)

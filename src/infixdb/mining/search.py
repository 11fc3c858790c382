"""Finding given patterns in variants, by the moves that the miner makes."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import polars as pl

from infixdb.mining.forest import Forest
from infixdb.trees.nodes import Nodes
from infixdb.trees.parser import parse_search
from infixdb.trees.reading import nodes_of_texts
from infixdb.trees.tree import Leaf, Tree, leaves

unit, first, end = map(pl.col, ("unit", "first", "end"))


def contains(variants: Sequence[str], search: str, *, fold_loops: bool = False) -> pl.Series:
    """For the text of each variant, whether the search finds something in it."""
    patterns = parse_search(search)
    named = [leaf for pattern in patterns for leaf in leaves(pattern)]
    forest = _forest(
        tuple(variants),
        fold_loops=fold_loops or any(leaf.is_loop for leaf in named),
        start_end=any(leaf.is_artificial for leaf in named),
    )
    # Taking the match that ends first leaves the most room for the patterns after a gap.
    reached = pl.DataFrame({"tree": forest.tree.unique()}).with_columns(after=0)
    for pattern in patterns:
        reached = (
            matches(forest, pattern)
            .join(reached, "tree")
            .filter(first >= pl.col("after"))
            .group_by("tree")
            .agg(after=end.min())
        )
    trees = pl.int_range(len(variants), dtype=pl.UInt32, eager=True)
    return trees.is_in(reached["tree"].implode())


def matches(forest: Forest, pattern: Tree) -> pl.DataFrame:
    """Each match: its `tree`, the `unit` at which it ends, and the units `first` to `end` it spans."""
    steps = Forest(Nodes.of([pattern], forest.nodes.activities))
    labels = steps.forms.select("operator", "leaves").rows()
    forms = [
        (kind, Counter(found)) for kind, found in forest.forms.select("operator", "leaves").rows()
    ]
    # A single activity is found inside blocks too.
    is_single = isinstance(pattern, Leaf)
    fits = [
        pl.Series(
            [(kind == wanted or is_single) and bag <= found for kind, found in forms],
            dtype=pl.Boolean,
        )
        for wanted, bag in ((wanted, Counter(codes)) for wanted, codes in labels)
    ]
    starts = fits[steps.form[0]][forest.form].arg_true()
    walks = pl.DataFrame({"first": starts, "unit": starts, "end": forest.end[starts]})
    is_free = True
    for step in range(1, len(steps)):
        rise = steps.depth[step] - steps.depth[step - 1]
        moves = forest.moves(walks.with_columns(is_free=is_free))
        walks = moves.filter(
            (moves["rise"] == rise) & fits[steps.form[step]][forest.form[moves["unit"]]]
        )
        walks = walks.select(first, unit, pl.max_horizontal(end, forest.end[walks["unit"]]))
        is_free = is_free and rise > 0
    return walks.with_columns(forest.tree[walks["unit"]])


# A query asks about the same batch of variants for one search after another.
@lru_cache(maxsize=8)
def _forest(variants: tuple[str, ...], *, fold_loops: bool, start_end: bool) -> Forest:
    return Forest(nodes_of_texts(variants).rewritten(fold_loops=fold_loops, start_end=start_end))

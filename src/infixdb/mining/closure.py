"""Closed and maximal patterns.

Both follow from one figure, `larger_support`: the highest support of a larger pattern that a
pattern matches in. It is enough to look at patterns that are larger by one change. That is an
extension on the right, which is a longer walk; a subtree added elsewhere; or a wider block.
"""

from collections import defaultdict
from itertools import count

import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.multisets import Item, items_of
from infixdb.mining.supersets import last_supersets
from infixdb.mining.walks import steps_of
from infixdb.trees.nodes import subtree_ends
from infixdb.trees.ranges import unroll

support, larger_support = pl.col("support"), pl.col("larger_support")

# A token is a step's depth and label in one integer.
_DEPTH = 2**32


def larger_supports(walks: pl.DataFrame, alphabet: Alphabet) -> pl.Series:
    """Each walk's `larger_support`, or 0. For one that is not closed, just its own support."""
    supports, is_valid = walks["support"], walks["is_valid"]
    longer = walks.select("base", "support").filter(is_valid & walks["base"].is_not_null())
    longer = longer.group_by("base").max()
    highest = (supports * 0).scatter(longer["base"], longer["support"])
    chosen = (
        is_valid & walks["is_widest"] & walks["is_extended"] & (highest < supports)
    ).arg_true()
    if chosen.is_empty():
        return supports
    candidates = pl.DataFrame(
        {"walk": chosen, "support": supports[chosen], "larger_support": highest[chosen]}
    )
    fragments = _fragments(candidates, steps_of(walks, chosen), alphabet)
    judged = _with_wider_blocks(fragments, alphabet).drop_nulls("walk")
    return supports.clone().scatter(judged["walk"], judged["larger_support"])


def _cuts(steps: pl.DataFrame) -> pl.DataFrame:
    """Ways to cut a subtree or a start from a walk, and first the way that cuts nothing.

    Of the rows from `first` to `stop`, those from `gap` to `resume` go. The rest move up by `lift`.
    """
    row = pl.int_range(len(steps), dtype=pl.UInt32, eager=True)
    first, last, is_first, depth = (steps[name] for name in ("first", "last", "is_first", "depth"))
    end, level = pl.Series(subtree_ends(depth.to_numpy()), dtype=pl.UInt32), depth * 0
    has_child, is_eldest = end > row + 1, (depth > 0) & (depth == 2 * (row - first))
    ways = [
        (is_first, first, first, last, level),
        (has_child, row + 1, end, last, level),  # an operator child
        (is_eldest & (end < last), row, end, last, level),  # the first child of an inner sequence
        ((depth == 0) & ~is_first, first, row, last, level),  # the start of the root sequence
        (is_first & has_child, first, row + 1, end, depth.shift(-1)),  # all but the first child
    ]
    names = ("tree", "first", "gap", "resume", "stop", "lift")
    return pl.concat(
        pl.DataFrame(
            {
                name: c.filter(is_cut)
                for name, c in zip(names, (steps["tree"], first, *way), strict=True)
            }
        )
        for is_cut, *way in ways
    )


def _fragments(candidates: pl.DataFrame, steps: pl.DataFrame, alphabet: Alphabet) -> pl.DataFrame:
    """The distinct results of cutting. Those that are candidates themselves have a `walk`."""
    cuts, label = _cuts(steps), steps["label"]
    shapes = alphabet.labels["label_shape"][label]
    # Most fragments have the shape of no candidate, which a checksum shows without forming them.
    sums = pl.concat([pl.Series([0], dtype=pl.UInt64), (shapes.hash() // _DEPTH).cum_sum()])
    checksum = sums[cuts["gap"]] - sums[cuts["first"]] + sums[cuts["stop"]] - sums[cuts["resume"]]
    cuts = cuts.filter(checksum.is_in(checksum.head(len(candidates)).implode()))

    skipped = cuts["resume"] - cuts["gap"]
    cut, row = unroll(cuts["first"], cuts["stop"] - cuts["first"] - skipped)
    row += skipped[cut] * (row >= cuts["gap"][cut]).cast(pl.UInt32)
    depths = (steps["depth"][row] - cuts["lift"][cut]).cast(pl.Int64) * _DEPTH
    spelled = (
        pl.LazyFrame({"cut": cut, "token": depths + label[row], "shape": depths + shapes[row]})
        .set_sorted("cut")
        .group_by("cut", maintain_order=True)
        .agg("token", "shape")
        .collect(engine="in-memory")
    )
    is_whole = pl.col("cut") < len(candidates)
    return (
        spelled.hstack(candidates[cuts["tree"]])
        .lazy()
        .with_columns(
            walk=pl.when(is_whole).then("walk"),
            larger_support=pl.when(is_whole).then(larger_support).otherwise(support),
        )
        .group_by("token")
        .agg(pl.col("shape").first(), pl.col("walk", "support", "larger_support").max())
        .sort("support")
        .collect(engine="in-memory")
    )


def _with_wider_blocks(fragments: pl.DataFrame, alphabet: Alphabet) -> pl.DataFrame:
    """Also count as larger the fragments of the same shape that have more leaves in blocks."""
    highest, supports = fragments["larger_support"].to_list(), fragments["support"].to_list()
    groups = fragments.with_row_index("row").group_by("shape").agg("row", "token")
    groups = groups.filter(groups["row"].list.len() > 1)
    bags = alphabet.labels["leaves"].to_list()
    for rows, tokens in zip(groups["row"].to_list(), groups["token"].to_list(), strict=True):
        for member, strongest in last_supersets(_items(tokens, bags)):
            highest[rows[member]] = max(highest[rows[member]], supports[rows[strongest]])
    return fragments.with_columns(larger_support=pl.Series(highest))


def _items(members: list[list[int]], bags: list[list[int]]) -> list[list[int]]:
    """For fragments of one shape, a number for each leaf of the blocks in which they differ."""
    numbers: dict[tuple[int, Item], int] = defaultdict(count().__next__)
    items: list[list[int]] = [[] for _ in members]
    for place, tokens in enumerate(zip(*members, strict=True)):
        if len(distinct := set(tokens)) > 1:
            own = {
                t: [numbers[place, item] for item in items_of(bags[t % _DEPTH])] for t in distinct
            }
            for member, token in zip(items, tokens, strict=True):
                member += own[token]
    return items

"""Closed and maximal patterns.

Both follow from one figure: the highest support of a larger pattern that the pattern matches in.
It is enough to look at the patterns that are larger by one change: an extension on the right,
which is a longer walk; a subtree added elsewhere; or more leaves in a block.
"""

from collections import defaultdict

import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.multisets import Item, items_of
from infixdb.mining.steps import steps_of
from infixdb.trees.nodes import depth, subtree_ends

support, rival, token = pl.col("support"), pl.col("rival"), pl.col("token")
row, first, last, end = map(pl.col, ("row", "first", "last", "end"))

# A token is a step's depth and label in one integer.
_DEPTH = 2**32


def rival_supports(walks: pl.DataFrame, alphabet: Alphabet) -> pl.Series:
    """For each walk, the highest support of a larger frequent pattern that holds it, or 0."""
    extensions = walks.filter("is_valid").drop_nulls("base").group_by("base").agg(support.max())
    rivals = (walks["support"] * 0).scatter(extensions["base"], extensions["support"])
    is_candidate = walks.select(
        pl.col("is_valid") & pl.col("is_widest") & pl.col("is_extended") & (rivals < support)
    ).to_series()
    candidates = walks.select("walk", "support", rival=rivals).filter(is_candidate)
    rivals = walks["support"].clone().rename("rival")
    if candidates.is_empty():
        return rivals
    fragments = _fragments(candidates, steps_of(walks, candidates["walk"]), alphabet)
    judged = _with_wider_rivals(fragments, alphabet).drop_nulls("walk")
    return rivals.scatter(judged["walk"], judged["rival"])


def _fragments(candidates: pl.DataFrame, steps: pl.DataFrame, alphabet: Alphabet) -> pl.DataFrame:
    """The candidates, and what is left of them when a subtree or a start is cut away."""
    shapes = alphabet.labels["label_shape"]
    steps = steps.with_row_index("row").with_columns(
        token=depth.cast(pl.Int64) * _DEPTH + pl.col("label"),
        end=subtree_ends((steps["depth"] + 1) // 2),
        shape_hash=shapes.hash()[steps["label"]] // _DEPTH,
    )
    # What is kept of a candidate is two ranges of rows, raised by `lift` levels.
    cuts = [
        (row == first, first, first, first, last, 0),  # nothing
        (end > row + 1, first, row + 1, end, last, 0),  # an operator child
        ((depth > 0) & (depth == 2 * (row - first)), first, row, end, last, 0),  # a first child
        ((depth == 0) & (row > first), first, first, row, last, 0),  # the start of the root
        ((row == first) & (end > row + 1), first, first, row + 1, end, depth.shift(-1)),  # the root
    ]
    names = ["is_cut", "from_1", "to_1", "from_2", "to_2", "lift"]
    kept = pl.concat(
        steps.lazy()
        .select("tree", **dict(zip(names, cut, strict=True)))
        .filter("is_cut")
        .with_columns(is_whole=pl.lit(cut is cuts[0]))
        for cut in cuts
    ).collect(engine="in-memory")

    # Most fragments have the shape of no candidate, which a checksum shows without forming them.
    sums = pl.concat([pl.Series([0], dtype=pl.UInt64), steps["shape_hash"].cum_sum()])
    checksum = sums[kept["to_1"]] - sums[kept["from_1"]] + sums[kept["to_2"]] - sums[kept["from_2"]]
    kept = kept.filter(checksum.is_in(checksum.filter(kept["is_whole"]).implode()))

    ranges = [pl.int_ranges(f"from_{part}", f"to_{part}", dtype=pl.UInt32) for part in (1, 2)]
    rows = kept.select("lift", row=pl.concat_list(ranges)).with_row_index("fragment")
    rows = rows.explode("row", empty_as_null=False)
    lifted = steps["token"][rows["row"]] - rows["lift"].cast(pl.Int64) * _DEPTH
    spelled = (
        rows.select("fragment", token=lifted)
        .with_columns(shape=token - token % _DEPTH + pl.lit(shapes).gather(token % _DEPTH))
        .group_by("fragment", maintain_order=True)
        .agg("token", "shape")
    )
    is_whole = pl.col("is_whole")
    return (
        pl.concat(
            [
                kept.filter(
                    checksum_ok := pl.col("to_1") + pl.col("to_2")
                    > pl.col("from_1") + pl.col("from_2")
                ).select("is_whole"),
                spelled,
            ],
            how="horizontal",
        )
        .hstack(candidates[kept.filter(checksum_ok)["tree"]])
        .with_columns(
            walk=pl.when(is_whole).then("walk"),
            rival=pl.when(is_whole).then(rival).otherwise(support),
        )
        .group_by("token")
        .agg(pl.col("shape").first(), pl.col("walk", "support", "rival").max())
    )


def _with_wider_rivals(fragments: pl.DataFrame, alphabet: Alphabet) -> pl.DataFrame:
    """Also count as rivals the fragments of the same shape that have more leaves in blocks."""
    fragments = fragments.sort("support", descending=True)
    rivals, supports = fragments["rival"].to_list(), fragments["support"].to_list()
    groups = fragments.with_row_index("row").group_by("shape").agg("row", "token")
    leaves = alphabet.labels["leaves"].to_list()
    for rows, tokens in groups.filter(row.list.len() > 1).select("row", "token").iter_rows():
        items: list[list[tuple[int, Item]]] = [[] for _ in rows]
        for place, column in enumerate(zip(*tokens, strict=True)):
            if len(set(column)) > 1:
                for own, step in zip(items, column, strict=True):
                    own += [(place, item) for item in items_of(leaves[step % _DEPTH])]
        holders: dict[tuple[int, Item], int] = defaultdict(int)
        for member, own in enumerate(items):
            for item in own:
                holders[item] |= 1 << member
        for member, own in enumerate(items):
            wider = ~(1 << member)
            for item in own:
                wider &= holders[item]
            if wider:
                strongest = rows[(wider & -wider).bit_length() - 1]
                rivals[rows[member]] = max(rivals[rows[member]], supports[strongest])
    return fragments.with_columns(rival=pl.Series(rivals))

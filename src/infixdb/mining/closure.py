"""Closed and maximal patterns.

Both follow from one figure, `larger_support`: the highest support of a larger pattern that a
pattern matches in. It is enough to look at patterns that are larger by one change. That is an
extension on the right, which is a longer walk; a subtree added elsewhere; or a wider block.

A *candidate* has no longer walk of equal support. Subtrees are cut from each candidate in all ways,
and a *fragment* that is left makes every candidate that it equals or widens not maximal.
"""

from collections import defaultdict
from functools import cache
from itertools import count

import numpy as np
import polars as pl
from polars import col

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.budget import BYTES_PER_CUT_STEP, BYTES_PER_STEP, Budget
from infixdb.mining.multisets import items_of
from infixdb.mining.supersets import last_supersets
from infixdb.mining.walks import lists_of, steps_of
from infixdb.trees.nodes import subtree_ends
from infixdb.trees.ranges import Array, ranges_of, ranks, runs_of, starts_run
from infixdb.trees.tree import MAX_DEPTH

# Up to this length, forming equal tails again is quicker than finding them.
_SHORT_WALK = 40


def larger_supports(walks: pl.DataFrame, alphabet: Alphabet, budget: Budget) -> Array:
    """Each walk's `larger_support`, or 0. For one that is not closed, just its own support."""
    larger = walks["support"].to_numpy(writable=True)
    extended = (
        walks["walk", "length", "support", "size", "match_set"]
        .with_columns(larger_support=_longer_supports(walks))
        .filter(walks["is_valid"] & walks["is_extended"])
    )
    is_widest = col("size") == col("size").max().over("match_set")
    candidates = extended.filter(is_widest, col("larger_support") < col("support"))
    if len(candidates):
        budget.check_bytes(BYTES_PER_STEP * candidates["length"].to_numpy().sum())
        steps = steps_of(walks, candidates["walk"], candidates["length"])
        fragments = _fragments(steps, candidates, alphabet, budget)
        is_whole = fragments["walk"].is_not_null()
        raised = _with_wider_blocks(fragments, alphabet).filter(is_whole)
        larger[fragments["walk"].drop_nulls().to_numpy()] = raised.to_numpy()
    return larger


def _longer_supports(walks: pl.DataFrame) -> Array:
    """For each walk, the highest support of a valid one that extends it."""
    highest = np.zeros(len(walks), np.int64)
    later = walks["parent", "successor", "support", "is_valid", "length"].drop_nulls()
    parent, successor, support, is_valid, length = (column.to_numpy() for column in later)
    np.maximum.at(highest, parent[is_valid], support[is_valid])
    # An incomplete walk passes on the figure of the one that is extended in its place.
    parent, successor = parent[~is_valid], successor[~is_valid]
    for level in reversed(runs_of(length[~is_valid])):
        np.maximum.at(highest, parent[level], highest[successor[level]])
    return highest


def _cuts(steps: pl.DataFrame, support: Array) -> list[Array]:
    """Ways to cut a subtree or a start from a walk, and first the way that cuts nothing.

    Of the rows from `first` to `stop`, those from `gap` to `resume` go. The rest move up by `lift`.
    """
    tree, depth, label = (column.to_numpy() for column in steps["tree", "depth", "label"])
    row, is_first = np.arange(len(tree)), starts_run(tree)
    bounds = np.append(np.flatnonzero(is_first), len(row))
    first, last = bounds[:-1].take(tree), bounds[1:].take(tree)
    end, level = subtree_ends(depth), depth * 0
    has_child, is_eldest = end > row + 1, (depth > 0) & (depth == 2 * (row - first))
    begins_tail = (depth == 0) & ~is_first
    if (last - first).max() > _SHORT_WALK:
        begins_tail = _strongest_tails(
            ranks(last - row, depth, label), last, support[tree], begins_tail
        )
    ways = [
        (is_first, first, first, last, level),
        (has_child, row + 1, end, last, level),  # an operator child
        (is_eldest & (end < last), row, end, last, level),  # the first child of an inner sequence
        (begins_tail, first, row, last, level),  # the start of the root sequence
        (is_first & has_child, first, row + 1, end, np.roll(depth, -1)),  # all but the first child
    ]
    cuts = ([column[is_cut] for column in (first, *way)] for is_cut, *way in ways)
    return list(map(np.concatenate, zip(*cuts, strict=True)))


def _strongest_tails(number: Array, last: Array, support: Array, begins: Array) -> Array:
    """Of the rows where equal tails begin, one with the highest support. Loops have very many."""
    # A tail's `number` stands for its length and its first `reach` steps, which doubles.
    lengths, reach = last - np.arange(len(last)), 1
    while reach < lengths.max():
        number = ranks(number * len(last) + np.where(lengths > reach, np.roll(number, -reach), 0))
        reach *= 2
    rows = np.flatnonzero(begins)
    rows = rows[np.lexsort((-support[rows], number[rows]))]
    is_strongest = np.zeros_like(begins)
    is_strongest[rows[starts_run(number[rows])]] = True
    return is_strongest


def _fragments(
    steps: pl.DataFrame, candidates: pl.DataFrame, alphabet: Alphabet, budget: Budget
) -> pl.DataFrame:
    """The candidates, each with its `walk`, and what cuts leave of them. By rising support."""
    cuts = _cuts(steps, candidates["support"].to_numpy())
    shapes = alphabet.labels["label_shape"][steps["label"]]
    # Most fragments have the shape of no candidate, which a checksum shows without forming them.
    sums = np.append(np.uint64(0), shapes.hash().to_numpy()).cumsum()
    first, gap, resume, stop, _ = cuts
    checksum = pl.Series(sums[gap] - sums[first] + sums[stop] - sums[resume])
    is_likely = checksum.is_in(checksum.head(len(candidates)).implode()).to_numpy()
    first, gap, resume, stop, lift = (column[is_likely] for column in cuts)

    lengths = stop - first - resume + gap
    budget.check_bytes(BYTES_PER_CUT_STEP * lengths.sum())
    cut, row = ranges_of(first, lengths)
    row += (resume - gap)[cut] * (row >= gap[cut])
    depths = steps["depth"][row] - pl.Series(lift[cut])
    is_whole = pl.int_range(pl.len()) < len(candidates)
    fragments: pl.DataFrame = (
        candidates[steps["tree"][first]]
        .lazy()
        .select(
            "support",
            pl.when(is_whole).then("walk"),
            pl.when(is_whole).then("larger_support").otherwise("support"),
            shape=lists_of(lengths, shapes[row].cast(pl.Int64) * (MAX_DEPTH + 1) + depths),
            labels=lists_of(lengths, steps["label"][row]),
        )
        .group_by("shape", "labels")
        .max()
        .sort("support")
        .collect(engine="in-memory")
    )
    return fragments


def _with_wider_blocks(fragments: pl.DataFrame, alphabet: Alphabet) -> pl.Series:
    """Their `larger_support`, raised by those of the same shape with more leaves in blocks."""
    highest, supports = fragments["larger_support"].to_list(), fragments["support"].to_list()
    leaves = alphabet.labels["leaves"].to_list()
    numbers: dict[tuple[int, tuple[int, int]], int] = defaultdict(count().__next__)

    @cache
    def items_at(place: int, label: int) -> list[int]:
        return [numbers[place, item] for item in items_of(leaves[label])]

    groups = fragments.with_row_index("row").group_by("shape").agg("row", "labels", pl.len())
    for rows, walks in groups.filter(col("len") > 1)["row", "labels"].rows():
        sets: list[list[int]] = [[] for _ in rows]
        for place, labels in enumerate(zip(*walks, strict=True)):
            if len(set(labels)) > 1:
                for items, label in zip(sets, labels, strict=True):
                    items += items_at(place, label)
        for member, strongest in last_supersets(sets):
            highest[rows[member]] = max(highest[rows[member]], supports[rows[strongest]])
    return pl.Series(highest)

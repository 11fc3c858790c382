"""Closed and maximal patterns.

Both follow from one figure, `larger_support`: the highest support of a larger pattern that a
pattern matches in. It is enough to look at patterns that are larger by one change. That is an
extension on the right, which is a longer walk; a subtree added elsewhere; or a wider block.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.budget import Budget
from infixdb.mining.multisets import items_of
from infixdb.mining.supersets import last_supersets
from infixdb.mining.walks import Steps, lists_of
from infixdb.trees.nodes import subtree_ends
from infixdb.trees.ranges import Array, ranges_of, ranks, starts_run

# A token is a step's depth and label in one integer.
_DEPTH = 2**32
# Up to this length, forming equal tails again is quicker than finding them.
_SHORT_WALK = 40
_BYTES_PER_STEP, _BYTES_PER_TOKEN = 200, 80


def larger_supports(walks: pl.DataFrame, alphabet: Alphabet, budget: Budget) -> Array:
    """Each walk's `larger_support`, or 0. For one that is not closed, just its own support."""
    support, base, is_valid, is_widest, is_extended = (
        walks[name].to_numpy()
        for name in ("support", "base", "is_valid", "is_widest", "is_extended")
    )
    highest, longer = np.zeros_like(support), np.flatnonzero(is_valid & (base >= 0))
    np.maximum.at(highest, base[longer], support[longer])
    chosen = np.flatnonzero(is_valid & is_widest & is_extended & (highest < support))
    larger = support.copy()
    if len(chosen):
        budget.check_bytes(_BYTES_PER_STEP * walks["length"].to_numpy()[chosen].sum())
        steps = Steps.of(walks, chosen)
        larger[chosen] = _raised(steps, support[chosen], highest[chosen], alphabet, budget)
    return larger


def _cuts(steps: Steps, support: Array) -> list[Array]:
    """Ways to cut a subtree or a start from a walk, and first the way that cuts nothing.

    Of the rows from `first` to `stop`, those from `gap` to `resume` go. The rest move up by `lift`.
    """
    row, is_first, depth = np.arange(len(steps.tree)), steps.is_first, steps.depth
    bounds = np.append(np.flatnonzero(is_first), len(row))
    first, last = bounds[steps.tree], bounds[steps.tree + 1]
    end, level = subtree_ends(depth), depth * 0
    has_child, is_eldest = end > row + 1, (depth > 0) & (depth == 2 * (row - first))
    begins_tail = (depth == 0) & ~is_first
    if (last - first).max() > _SHORT_WALK:
        begins_tail = _strongest_tails(steps, last, support[steps.tree], begins_tail)
    ways = [
        (is_first, first, first, last, level),
        (has_child, row + 1, end, last, level),  # an operator child
        (is_eldest & (end < last), row, end, last, level),  # the first child of an inner sequence
        (begins_tail, first, row, last, level),  # the start of the root sequence
        (is_first & has_child, first, row + 1, end, np.roll(depth, -1)),  # all but the first child
    ]
    cuts = ([column[is_cut] for column in (first, *way)] for is_cut, *way in ways)
    return list(map(np.concatenate, zip(*cuts, strict=True)))


def _strongest_tails(steps: Steps, last: Array, support: Array, begins: Array) -> Array:
    """Of the rows where equal tails begin, one with the highest support. Loops have very many."""
    token = steps.depth.astype(np.int64) * _DEPTH + steps.label
    lengths = last - np.arange(len(last))
    # A tail's number says what it has in its first `reach` rows, which doubles.
    number, reach = ranks(lengths, token), 1
    while reach < lengths.max():
        number = ranks(number * len(last) + np.where(lengths > reach, np.roll(number, -reach), 0))
        reach *= 2
    rows = np.flatnonzero(begins)
    rows = rows[np.lexsort((-support[rows], number[rows]))]
    is_strongest = np.zeros_like(begins)
    is_strongest[rows[starts_run(number[rows])]] = True
    return is_strongest


def _raised(
    steps: Steps, support: Array, highest: Array, alphabet: Alphabet, budget: Budget
) -> Array:
    """The `highest` of some candidates, raised by those of them that are larger."""
    cuts, shapes = _cuts(steps, support), alphabet.labels["label_shape"].to_numpy()[steps.label]
    # Most fragments have the shape of no candidate, which a checksum shows without forming them.
    sums = np.append(np.uint64(0), pl.Series(shapes).hash().to_numpy()).cumsum()
    first, gap, resume, stop, _ = cuts
    checksum = pl.Series(sums[gap] - sums[first] + sums[stop] - sums[resume])
    is_likely = checksum.is_in(checksum.head(len(support)).implode()).to_numpy()
    first, gap, resume, stop, lift = (column[is_likely] for column in cuts)

    lengths = stop - first - resume + gap
    budget.check_bytes(_BYTES_PER_TOKEN * lengths.sum())
    cut, row = ranges_of(first, lengths)
    row += (resume - gap)[cut] * (row >= gap[cut])
    depths = (steps.depth[row] - lift[cut]).astype(np.int64) * _DEPTH
    whole, larger = np.arange(len(first)), support[steps.tree[first]]
    whole[len(support) :] = -1
    columns = {
        "token": lists_of(lengths, pl.Series(depths + steps.label[row])),
        "shape": lists_of(lengths, pl.Series(depths + shapes[row])),
        "whole": whole,  # which candidate the fragment is, if any
        "support": larger,
        "larger_support": np.append(highest, larger[len(support) :]),
    }
    fragments = (
        pl.LazyFrame(columns)
        .group_by("token")
        .agg(pl.col("shape").first(), pl.col("whole", "support", "larger_support").max())
        .sort("support")
        .collect(engine="in-memory")
    )
    return _with_wider_blocks(fragments, alphabet)[fragments["whole"].to_numpy().argsort()][
        -len(support) :
    ]


def _with_wider_blocks(fragments: pl.DataFrame, alphabet: Alphabet) -> Array:
    """Also count as larger the fragments of the same shape that have more leaves in blocks."""
    highest, supports = fragments["larger_support"].to_list(), fragments["support"].to_list()
    groups = fragments.with_row_index("row").group_by("shape").agg("row", "token")
    groups = groups.filter(groups["row"].list.len() > 1)
    bags = alphabet.labels["leaves"].to_list()

    @cache
    def items_at(place: int, label: int) -> list[int]:
        return [(copy << 44) + (leaf << 12) + place for leaf, copy in items_of(bags[label])]

    for rows, tokens in zip(groups["row"].to_list(), groups["token"].to_list(), strict=True):
        for member, strongest in last_supersets(_items(tokens, items_at)):
            highest[rows[member]] = max(highest[rows[member]], supports[rows[strongest]])
    return np.array(highest)


def _items(members: list[list[int]], items_at: Callable[[int, int], list[int]]) -> list[list[int]]:
    """For fragments of one shape, a number for each leaf of the blocks in which they differ."""
    items: list[list[int]] = [[] for _ in members]
    for place, tokens in enumerate(zip(*members, strict=True)):
        if len(set(tokens)) > 1:
            for member, token in zip(items, tokens, strict=True):
                member += items_at(place, token % _DEPTH)
    return items

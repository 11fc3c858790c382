"""From the steps of walks to the texts, figures and nodes of patterns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.walks import Paths, Steps, lists_of
from infixdb.trees.nodes import END_CODE, FIRST_CODE, LEAF, START_CODE
from infixdb.trees.ranges import Array, ranges_of, starts_of, starts_run
from infixdb.trees.tree import END, START, Operator

KINDS = pl.Series("kind", ["infix", "prefix", "suffix", "variant"])
# What stands before a step: at the start, then by its change in depth.
_JOINTS = ["", " -> ", " || ", " || ("]


def leaf_table(activities: Sequence[str], spellings: Sequence[str]) -> pl.DataFrame:
    """What each leaf code stands for."""
    rows = [(marker.activity, marker.activity, False, True) for marker in (START, END)] + [
        (activity, spelling + "+" * is_loop, is_loop, False)
        for activity, spelling in zip(activities, spellings, strict=True)
        for is_loop in (False, True)
    ]
    return pl.DataFrame(rows, ["activity", "spelling", "is_loop", "is_artificial"], orient="row")


class Subtrees(NamedTuple):
    """What patterns are put together from: the children of their root sequences, or their parts."""

    texts: pl.Series
    nodes: pl.DataFrame  # in preorder: `tree`, `depth`, `operator` and `leaf`

    @classmethod
    def of(cls, steps: Steps, alphabet: Alphabet, leaves: pl.DataFrame) -> "Subtrees":
        return cls(_texts(steps, alphabet, leaves["spelling"]), _nodes(steps, alphabet))

    def joined(self, paths: Paths, joint: str) -> pl.Series:
        """The text of each path of subtrees. In a sequence, a concurrent one takes parentheses."""
        texts, members = self.texts, paths.members
        if joint == " -> ":
            is_concurrent = self.nodes.filter(depth=0)["operator"] == Operator.CONCURRENT
            members = members + len(texts) * (paths.lengths > 1).repeat(paths.lengths)
            texts = pl.concat(
                [texts, ("(" + texts + ")").zip_with(is_concurrent, texts)], rechunk=True
            )
        return lists_of(paths.lengths, texts[members]).list.join(joint)

    def described(self, paths: Paths, leaves: pl.DataFrame) -> dict[str, pl.Series]:
        """Of each path of subtrees: `activities`, `activity_count` and `kind`."""
        tree, code = self.nodes["tree"].to_numpy(), self.nodes["leaf"].fill_null(-1).to_numpy()
        is_real = code >= FIRST_CODE
        counts, starts, ends = (
            np.bincount(tree[it], minlength=len(self.texts))
            for it in (is_real, code == START_CODE, code == END_CODE)
        )
        # A loop has the code of its activity plus one.
        sizes, codes = _distinct(tree[is_real], code[is_real] & ~1, len(self.texts))
        member, row = ranges_of(starts_of(sizes)[paths.members], sizes[paths.members])
        sizes, codes = _distinct(paths.owners.take(member), codes.take(row), len(paths.lengths))
        count, kind = (
            np.add.reduceat(it.take(paths.members), paths.starts)
            for it in (counts, starts + 2 * ends)
        )
        return {
            "activities": lists_of(sizes, leaves["activity"][codes]),
            "activity_count": pl.Series(count, dtype=pl.Int32),
            "kind": KINDS[kind],
        }


def _nodes(steps: Steps, alphabet: Alphabet) -> pl.DataFrame:
    operator = alphabet.labels["operator"].to_numpy()[steps.label]
    bags = alphabet.labels["leaves"]
    counts = bags.list.len().to_numpy().astype(np.int64)
    is_block = operator != LEAF
    opens = (steps.depth_change == 2) | (steps.is_first & steps.has_root)
    # A step's leaves have the places from 0. Before them are its block, and the sequence it opens.
    above = is_block.astype(np.int64) + opens
    step, place = ranges_of(-above, above + counts[steps.label])
    below = np.minimum(place, 0) + is_block[step]
    is_leaf = place >= 0
    rows = (starts_of(counts)[steps.label][step] + place) * is_leaf
    columns = {
        "tree": steps.tree[step],
        "depth": (steps.depth + steps.has_root)[step] + below,
        "operator": np.where(below < 0, Operator.SEQUENCE, operator[step] * ~is_leaf),
        "leaf": bags.explode(empty_as_null=False).to_numpy()[rows],
    }
    nodes = pl.DataFrame({name: it.astype(np.int32) for name, it in columns.items()})
    return nodes.with_columns(nodes["leaf"].set(pl.Series(~is_leaf), None))


def _texts(steps: Steps, alphabet: Alphabet, spellings: pl.Series) -> pl.Series:
    operators = alphabet.labels["operator"].to_numpy()
    is_concurrent, is_last = (
        operators[steps.label] == Operator.CONCURRENT,
        np.roll(steps.is_first, -1),
    )
    joint = (np.maximum(steps.depth_change, 0) + 1) * ~steps.is_first
    opens = is_concurrent & (steps.has_root | ~steps.is_first)
    # Each level that ends is a sequence or a concurrent node. The root takes no parentheses.
    closes = steps.depth - np.roll(steps.depth, -1) + is_concurrent - (is_last & ~steps.has_root)
    # Steps repeat a great deal, so each is spelled once for each setting that it appears in.
    settings = np.stack([steps.label, joint, opens, np.maximum(closes, 0)], dtype=np.int64)
    _, first, piece = np.unique(
        (settings << np.array([[19], [17], [16], [0]])).sum(axis=0), True, True
    )
    names, bags = spellings.to_list(), alphabet.labels["leaves"][steps.label[first]].to_list()
    pieces = []
    for bag, (label, before, opened, closed) in zip(
        bags, settings[:, first].T.tolist(), strict=True
    ):
        named = map(names.__getitem__, bag)
        is_set = operators.item(label) == Operator.FALL_THROUGH
        text = "{" + ", ".join(named) + "}" if is_set else " || ".join(named)
        pieces.append(_JOINTS[before] + "(" * opened + text + ")" * closed)
    return lists_of(np.bincount(steps.tree), pl.Series(pieces, dtype=pl.String)[piece]).list.join(
        ""
    )


def _distinct(owners: Array, codes: Array, count: int) -> tuple[Array, Array]:
    """How many distinct codes each of so many owners has, and those in order."""
    pairs = (owners.astype(np.int64, copy=False) << 32) + codes
    pairs.sort()
    pairs = pairs[starts_run(pairs)]
    return np.bincount(pairs >> 32, minlength=count), pairs.astype(np.uint32)

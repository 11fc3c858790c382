"""The texts and the figures of patterns, from the subtrees that they are put together from.

A subtree is a child of a pattern's root sequence, a whole pattern with another root, or a part.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from polars import col

from infixdb.mining.lookup import Lookup
from infixdb.mining.walks import lists_of
from infixdb.trees.nodes import END_CODE, FIRST_CODE, LEAF, START_CODE, with_parents
from infixdb.trees.ranges import Array, starts_of
from infixdb.trees.tree import END, START, Operator

_KINDS = pl.Series("kind", ["infix", "prefix", "suffix", "variant"])
# By operator.
_OPENERS = pl.Series([None, "(", "(", "{"])
_JOINTS = pl.Series([None, " -> ", " || ", ", "])

depth, leaf, operator, text = col("depth"), col("leaf"), col("operator"), col("text")

# A node adds a joint to the text, then its name or its opening bracket, then closing brackets.
_parent = operator.gather(pl.int_range(pl.len()) - col("node_id") + col("parent_id"))
_joint = pl.when(col("position") > 1).then(pl.lit(_JOINTS).gather(_parent)).otherwise(pl.lit(""))
_closed = ((depth - depth.shift(-1, fill_value=0)) * (operator == LEAF)).cast(pl.UInt32)
# A fall-through has only leaves, so it is the first to close.
_brace = (
    pl.when(_parent == Operator.FALL_THROUGH, _closed > 0).then(pl.lit("}")).otherwise(pl.lit(""))
)
_OF_NODE = (
    (_joint + col("spelling") + _brace.str.pad_end(_closed, ")")).alias("text"),
    (leaf >= FIRST_CODE).cast(pl.Int32).alias("activity_count"),
    ((leaf == START_CODE) + 2 * (leaf == END_CODE)).alias("kind"),
)
_OF_SUBTREE = (
    *(text.str.join(), operator.first(), col("activity_count", "kind").sum()),
    pl.len().cast(pl.Int32).alias("size"),
)
_has_parentheses = operator.is_between(Operator.SEQUENCE, Operator.CONCURRENT)
_AS_ROOT = pl.when(_has_parentheses).then(text.str.slice(1).str.head(-1)).otherwise(text)


def leaf_table(activities: Sequence[str], spellings: Sequence[str]) -> pl.DataFrame:
    """What each leaf code stands for."""
    rows = [(marker.activity, marker.activity, False, True) for marker in (START, END)] + [
        (activity, spelling + "+" * is_loop, is_loop, False)
        for activity, spelling in zip(activities, spellings, strict=True)
        for is_loop in (False, True)
    ]
    return pl.DataFrame(rows, ["activity", "spelling", "is_loop", "is_artificial"], orient="row")


class Subtrees:
    """Its methods take `lists` of subtrees, one for each of some patterns."""

    def __init__(self, nodes: pl.DataFrame, leaves: pl.DataFrame) -> None:
        self.nodes, self._leaves = with_parents(nodes), leaves
        own = leaves["spelling"][nodes["leaf"]].fill_null(_OPENERS[nodes["operator"]])
        pieces = self.nodes.hstack([own]).select_seq("tree", "operator", *_OF_NODE)
        self._frame = pieces.group_by("tree", maintain_order=True).agg(_OF_SUBTREE)

    def texts(self, lists: pl.Series, *, are_parts: bool) -> pl.Series:
        counts, members = _flat(lists)
        texts, is_root = self._frame["text"], pl.Series((are_parts | (counts == 1)).repeat(counts))
        both = pl.concat([texts, self._frame.select(_AS_ROOT).to_series()], rechunk=True)
        chosen = both[members + is_root.cast(pl.UInt32) * len(texts)]
        return lists_of(counts, chosen).list.join(" ... " if are_parts else " -> ").alias("pattern")

    def figures(self, lists: pl.Series) -> list[pl.Series]:
        """`activities`, `activity_count` and `kind`."""
        counts, members = _flat(lists)
        count, kind = (
            lists_of(counts, self._frame[name][members]).list.sum().alias(name)
            for name in ("activity_count", "kind")
        )
        return [self._activities(lists).alias("activities"), count, _KINDS[kind]]

    def placed(self, lists: pl.Series, patterns: pl.DataFrame) -> pl.DataFrame:
        """The rows of `pattern_subtrees`, given the `pattern_id` and `has_parent` of each list."""
        counts, members = _flat(lists)
        rows = patterns[pl.Series(np.arange(len(lists), dtype=np.uint32).repeat(counts))]
        sizes, first = self._frame["size"][members].to_numpy(), starts_of(counts).repeat(counts)
        before = starts_of(sizes)
        return rows.with_columns_seq(
            position=np.arange(1, len(rows) + 1) - first,
            subtree_id=members + 1,
            nodes_before=before - before.take(first) + rows["has_parent"].to_numpy(),
        )

    def _activities(self, lists: pl.Series) -> pl.Series:
        real = self.nodes["tree", "leaf"].filter(self.nodes["leaf"] >= FIRST_CODE)
        # A loop has the code of its activity plus one.
        codes, activity = np.unique(real["leaf"].to_numpy() // 2 * 2, return_inverse=True)
        if len(codes) <= 64:
            # With few activities, very many patterns have the same. One word tells which do.
            words, (counts, members) = np.zeros(len(self._frame), np.int64), _flat(lists)
            np.bitwise_or.at(words, real["tree"].to_numpy(), 1 << activity)
            sets = np.bitwise_or.reduceat(words.take(members.to_numpy()), starts_of(counts))
            _, examples, numbers = np.unique(sets, return_index=True, return_inverse=True)
        else:
            examples = numbers = np.arange(len(lists))
        counts, members = _flat(lists[examples])
        held = pl.DataFrame({"tree": members, "list": np.arange(len(counts)).repeat(counts)})
        held = Lookup(real.with_columns(leaf=activity), "tree", len(self._frame)).join(held)
        pairs = (
            (held["list"] * len(codes) + held["leaf"]).sort().unique(maintain_order=True).to_numpy()
        )
        example, activity = np.divmod(pairs, max(len(codes), 1))
        return lists_of(np.bincount(example), self._leaves["activity"][codes[activity]])[numbers]


def _flat(lists: pl.Series) -> tuple[Array, pl.Series]:
    return lists.list.len().to_numpy().astype(np.int64), lists.explode(empty_as_null=False)

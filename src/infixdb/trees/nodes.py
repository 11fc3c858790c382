"""Many trees as one frame, with a row per node in preorder, and the two ways to rewrite them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from infixdb.trees.ranges import Array, numbers_in
from infixdb.trees.tree import END, GAP, START, Leaf, Operator, Tree, preorder

# Leaves are integers that sort as their names do: activity i is 2i + 2, and its loop is 2i + 3.
START_CODE, END_CODE, FIRST_CODE = 0, 1, 2
LEAF = 0

SCHEMA = pl.Schema(
    {
        "tree": pl.UInt32,  # from 0
        "node_id": pl.Int32,  # in the tree as it was before any rewriting
        "depth": pl.Int32,
        "operator": pl.UInt8,  # an Operator, or LEAF
        "leaf": pl.UInt32,
    }
)

tree, depth, operator, leaf = map(pl.col, ("tree", "depth", "operator", "leaf"))


@dataclass(frozen=True)
class Nodes:
    frame: pl.DataFrame
    activities: Sequence[str]

    @classmethod
    def of(cls, trees: Iterable[Tree], activities: Sequence[str] = ()) -> "Nodes":
        found = [
            (number, node_id, level, node)
            for number, root in enumerate(trees)
            for node_id, (level, node) in enumerate(preorder(root), 1)
        ]
        activities = activities or sorted({it.activity for *_, it in found if isinstance(it, Leaf)})
        codes = {START: START_CODE, END: END_CODE} | {
            Leaf(activity, is_loop): FIRST_CODE + 2 * index + is_loop
            for index, activity in enumerate(activities)
            for is_loop in (False, True)
        }
        codes[GAP] = codes.get(Leaf(GAP.activity), END_CODE)
        rows = [
            (*place, LEAF, codes[node]) if isinstance(node, Leaf) else (*place, node.operator, None)
            for *place, node in found
        ]
        return cls(pl.DataFrame(rows, SCHEMA, orient="row"), activities)

    def leaf(self, code: int) -> Leaf:
        if code < FIRST_CODE:
            return START if code == START_CODE else END
        index, is_loop = divmod(code - FIRST_CODE, 2)
        return Leaf(self.activities[index], bool(is_loop))

    def rewritten(self, *, fold_loops: bool, start_end: bool) -> "Nodes":
        """The trees that mining and searching see. `run` is how many leaves a leaf stands for."""
        frame = self.frame.with_columns(run=pl.lit(1, pl.Int32))
        if fold_loops:
            frame = _fold_loops(frame)
        if start_end:
            frame = _add_start_and_end(frame)
        return replace(self, frame=frame)


def in_block() -> pl.Expr:
    """True for the leaves of a concurrent or fall-through node, which come right after it."""
    block_depth = pl.when(operator > Operator.SEQUENCE).then(depth).when(operator != LEAF).then(-2)
    return (operator == LEAF) & (depth == block_depth.forward_fill() + 1).fill_null(False)


def by_depth(depths: Array) -> Array:
    """The rows, depth by depth and otherwise in order. Siblings are then side by side."""
    # Small integers are sorted by radix.
    return depths.astype(np.int16).argsort(kind="stable")


def subtree_ends(depths: Array) -> Array:
    """For each unit in preorder, the first later one that is not deeper, or the number of units.

    Each tree starts at depth 0. Two depths make a level: a block, and the sequence inside it.
    """
    # Each unit opens a bracket, and closes those down to the level of the next. Level by level,
    # the n-th opening belongs to the n-th closing.
    levels = (depths + 1) // 2
    following = np.roll(levels, -1)
    closings = levels + 1 - following
    after = np.arange(1, len(levels) + 1).repeat(closings)
    ends = np.empty_like(after)
    ends[by_depth(levels)] = after[by_depth(numbers_in(following, closings))]
    return ends


def with_parents(nodes: pl.DataFrame) -> pl.DataFrame:
    """Number the nodes of each tree afresh, and add `parent_id` and both positions."""
    depths, row = nodes["depth"].to_numpy(), np.arange(len(nodes), dtype=np.int32)
    node_id = row + 1 - np.maximum.accumulate(row * (depths == 0))
    listed = by_depth(depths)
    eldest = np.flatnonzero(((depths == 0) | (depths > np.roll(depths, 1)))[listed])
    sizes = np.diff(eldest, append=len(nodes))
    parent_id, position, reverse_position = np.empty((3, len(nodes)), np.int32)
    # An eldest child comes right after its parent.
    parent_id[listed] = (node_id[listed[eldest]] - 1).repeat(sizes)
    position[listed] = row + 1 - eldest.repeat(sizes)
    reverse_position[listed] = (eldest + sizes).repeat(sizes) - row
    return nodes.with_columns(
        node_id=node_id,
        parent_id=pl.when(depth > 0).then(parent_id),
        position=position,
        reverse_position=reverse_position,
    )


def _fold_loops(frame: pl.DataFrame) -> pl.DataFrame:
    repeats = ~in_block() & (leaf == leaf.shift()) & (depth == depth.shift()) & (depth > 0)
    run = pl.col("run")
    folded = (
        frame.with_columns(repeats=repeats.fill_null(False))
        .with_columns(run=pl.len().over((~pl.col("repeats")).cum_sum()).cast(pl.Int32))
        .filter(~pl.col("repeats"))
        .drop("repeats")
        .with_columns(leaf=pl.when(run > 1).then(leaf | 1).otherwise(leaf))
    )
    # A sequence that is left with one leaf gives way to it, among the leaves of its parent.
    is_spent = (operator == Operator.SEQUENCE) & (depth.shift(-2, fill_value=0) <= depth)
    return (
        folded.with_columns(is_spent=is_spent)
        .with_columns(depth=depth - pl.col("is_spent").shift(fill_value=False))
        .filter(~pl.col("is_spent"))
        .drop("is_spent")
        .sort((~in_block()).cum_sum(), in_block(), "leaf", maintain_order=True)
    )


def _add_start_and_end(frame: pl.DataFrame) -> pl.DataFrame:
    roots = frame.filter(depth == 0)

    def added(level: int, kind: int, code: int | None) -> pl.DataFrame:
        values = {"node_id": None, "depth": level, "operator": kind, "leaf": code, "run": 0}
        return roots.with_columns(
            pl.lit(value, frame.schema[name]).alias(name) for name, value in values.items()
        )

    is_sequence = operator == Operator.SEQUENCE
    sinks = pl.when(depth == 0).then(~is_sequence).forward_fill()
    body = frame.with_columns(sinks=sinks).filter(~is_sequence | (depth > 0))
    parts = [
        added(0, Operator.SEQUENCE, None),
        added(1, LEAF, START_CODE),
        body.with_columns(depth=depth + pl.col("sinks")).drop("sinks"),
        added(1, LEAF, END_CODE),
    ]
    return pl.concat(parts).sort("tree", maintain_order=True)

"""From the number of a walk to its steps, and to the nodes of its tree."""

import numpy as np
import polars as pl
import pyarrow as pa
from polars import col

from infixdb.trees.nodes import LEAF
from infixdb.trees.ranges import Array
from infixdb.trees.tree import Operator

depth = col("depth")
_IS_SEQUENCE = ((depth == 0).sum().over("tree") > 1).alias("is_sequence")
_BELOW_ROOT = depth + col("is_sequence")
_is_first = col("tree").is_first_distinct()
_OPENS = ((col("depth_change") == 2) | col("is_sequence") & _is_first).alias("opens")
# A step spells the sequence that it opens, if any; its block, if any; and its leaves.
_no_leaf = pl.lit(None, pl.UInt32).alias("leaf")
_sequence, _leaf = (pl.lit(it, pl.UInt8).alias("operator") for it in (int(Operator.SEQUENCE), LEAF))
_SEQUENCES = "step", "tree", depth - 1, _sequence, _no_leaf
_BLOCKS = "step", "tree", depth, "operator", _no_leaf
_LEAVES = "step", "tree", depth + (col("operator") != LEAF), _leaf, col("leaves").alias("leaf")


def lineage(chosen: pl.Series, lengths: pl.Series, parents: pl.Series) -> Array:
    """For each chosen walk in turn, the last so many walks on the way to it, itself included."""
    walks, left, parent = chosen.to_numpy(), lengths.to_numpy(), parents.fill_null(0).to_numpy()
    members, rows = np.empty(left.sum(), np.uint32), left.cumsum() - 1
    while len(rows):
        members[rows] = walks
        goes_on = np.flatnonzero(left > 1)
        rows, left, walks = rows[goes_on] - 1, left[goes_on] - 1, parent[walks[goes_on]]
    return members


def heads_of(walks: pl.DataFrame) -> pl.Series:
    """For each walk, the one before its last unit at depth 0."""
    tops = walks.select(pl.when(col("depth") > 0).then("parent").otherwise("walk")).to_series()
    while not (farther := tops[tops]).equals(tops):
        tops = farther
    return walks["parent"][tops]


def steps_of(walks: pl.DataFrame, chosen: pl.Series, lengths: pl.Series) -> pl.DataFrame:
    """The last so many steps of each chosen walk. `tree` is its place among the chosen."""
    steps = walks["depth", "depth_change", "label"][lineage(chosen, lengths, walks["parent"])]
    return steps.with_columns(tree=np.arange(len(chosen), dtype=np.uint32).repeat(lengths))


def nodes_of(steps: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """The trees that some steps spell, in preorder: `tree`, `depth`, `operator` and `leaf`."""
    steps = steps.hstack(labels["operator", "leaves"][steps["label"]]).with_row_index("step")
    steps = steps.with_columns_seq(_IS_SEQUENCE).with_columns_seq(_OPENS, _BELOW_ROOT)
    nodes = [
        steps.select_seq(_SEQUENCES).filter(steps["opens"]),
        steps.select_seq(_BLOCKS).filter(steps["operator"] != LEAF),
        steps.select_seq(_LEAVES).explode("leaf", empty_as_null=False),
    ]
    return pl.concat(nodes, rechunk=True).sort("step", maintain_order=True)[:, 1:]


def lists_of(lengths: Array, values: pl.Series) -> pl.Series:
    """The values, cut into lists without a copy."""
    flat = values.to_arrow(compat_level=pl.CompatLevel.newest())
    # Given NumPy's array, Arrow would import pandas.
    offsets = pl.Series(np.append(0, lengths.cumsum()), dtype=pl.Int64).to_arrow()
    return pl.Series(pa.LargeListArray.from_arrays(offsets, flat))

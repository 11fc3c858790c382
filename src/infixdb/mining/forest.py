"""What it means for a pattern to match, for the miner and for searches alike.

A *unit* is a leaf of a sequence, or a concurrent or fall-through node together with its leaves.
Read in preorder, a pattern is a walk from unit to unit, and it matches where a variant allows the
same walk. From a unit, a walk can move

- *on*, to the next unit after its subtree. That leaves inner sequences at their right ends only;
- *down*, to the first unit of its operator child;
- *in*, to any unit of its operator child, but only while every move has been down or in, since
  nothing then requires a left end.

A step of the pattern fits a move if it changes the depth by as much, and if its label fits the
*form* of the unit reached: the same operator, and a sub-multiset of the leaves.
"""

from functools import cached_property

import polars as pl

from infixdb.trees.nodes import LEAF, Nodes, depth, in_block, operator, subtree_ends, tree
from infixdb.trees.tree import Operator


class Forest:
    """The units of some trees, numbered in preorder."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        marked = nodes.frame.lazy().with_row_index("row").with_columns(in_block=in_block())
        marked = marked.with_columns(
            node_id=(pl.col("row") - pl.when(depth == 0).then("row").forward_fill() + 1),
            is_unit=~pl.col("in_block") & (operator != Operator.SEQUENCE),
        ).with_columns(unit=pl.col("is_unit").cum_sum())
        bags = marked.filter(operator == LEAF).group_by("unit", maintain_order=True).agg("leaf")
        heads = marked.filter("is_unit").select("row", "node_id", "tree", "depth", "operator")
        units, leaves = pl.collect_all([heads, bags], engine="in-memory")
        units = units.with_columns(
            leaves=leaves["leaf"], has_child=(depth < depth.shift(-1)) & (tree == tree.shift(-1))
        ).with_columns(pl.col("has_child").fill_null(False))

        form = ["operator", "leaves", "has_child"]
        members = units.with_row_index("unit").group_by(form, maintain_order=True).agg("unit")
        self.forms = members.rename({"unit": "units"}).with_row_index("form")
        forms = members.select("unit").with_row_index("form").explode("unit")
        self.form = forms["form"].clone().scatter(forms["unit"], forms["form"])

        self.row, self.tree, self.depth = units["row"], units["tree"], units["depth"]
        self.node_id = units["node_id"]
        # Counts sequences and operator children alike, so that it rises by one at a time.
        level = units.select((depth - depth.first().over("tree") + 1) // 2).to_series()
        self.end = subtree_ends(level)
        unit, end = pl.int_range(pl.len(), dtype=pl.UInt32), pl.lit(self.end)
        self.on, self.down = units.select(
            on=pl.when(
                tree.gather(end.clip(upper_bound=pl.len() - 1)) == tree, end < pl.len()
            ).then(end),
            down=pl.when("has_child").then(unit + 1),
        )

    def __len__(self) -> int:
        return len(self.form)

    def moves(self, walks: pl.DataFrame) -> pl.DataFrame:
        """Each move from `unit`, with its `rise` in depth. `is_free` allows moves in."""
        unit = walks["unit"]
        moves = [
            walks.with_columns(target=self.on[unit]),
            walks.with_columns(target=self.down[unit]).filter(~walks["is_free"]),
        ]
        if walks["is_free"].any():
            moves.append(walks.filter("is_free").join(self._ways_in, "unit", maintain_order="left"))
        moved = pl.concat(moves).drop_nulls("target")
        target = moved["target"]
        rise = self.depth[target] - self.depth[moved["unit"]]
        return moved.drop("target").with_columns(unit=target, rise=rise)

    def ancestors(self, units: pl.Series, generations: pl.Series) -> pl.Series:
        """A number for the node so many levels above each unit, equal where the nodes are."""
        wanted = (self.depth[units] - generations).cast(pl.Int64) * 2**32 + self.row[units]
        return self._by_depth.search_sorted(wanted, side="right")

    @cached_property
    def _ways_in(self) -> pl.DataFrame:
        units = pl.DataFrame({"depth": self.depth, "tree": self.tree}).with_row_index("target")
        is_eldest = (depth > depth.shift()) & (tree == tree.shift())
        is_top = depth == depth.first().over("tree")
        parent = pl.when(is_eldest).then(pl.col("target") - 1)
        return (
            units.with_columns(unit=parent, is_top=is_top)
            .filter(~pl.col("is_top"))
            .select(pl.col("unit").forward_fill().over("depth"), "target")
        )

    @cached_property
    def _by_depth(self) -> pl.Series:
        """Depth and row of each node, sorted. An ancestor is the last one so far at its depth."""
        place = depth.cast(pl.Int64) * 2**32 + pl.int_range(pl.len())
        return self.nodes.frame.select(place).to_series().sort()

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

from infixdb.trees.nodes import LEAF, Nodes, by_depth, depth, in_block, operator, subtree_ends, tree
from infixdb.trees.ranges import unroll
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

    def moves(self, units: pl.Series, is_free: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Each move from one of `units`: the row of that one, and the unit reached."""
        on, down = self.on[units], self.down[units]
        goes_on, goes_down = on.is_not_null(), down.is_not_null()
        sources, targets = [goes_on.arg_true(), goes_down.arg_true()], [on.filter(goes_on)]
        eldest, is_free = down.filter(goes_down), is_free.filter(goes_down)
        if is_free.any():
            siblings = self._siblings
            places = siblings["place"][eldest]
            counts = (siblings["count"][places] - 1) * is_free.cast(pl.UInt32) + 1
            owner, places = unroll(places, counts)
            sources[1], eldest = sources[1][owner], siblings["unit"][places]
        return pl.concat(sources, rechunk=True), pl.concat([*targets, eldest], rechunk=True)

    def forms_before(self, units: pl.Series, distances: pl.Series) -> pl.Series:
        """The form of the sibling so many places before each unit.

        It is -1 if there is none, or if it would not be valid in a pattern without its child.
        """
        siblings = self._siblings
        return siblings["form_before"][siblings["place"][units] + 1 - distances.cast(pl.UInt32)]

    def ancestors(self, units: pl.Series, generations: pl.Series) -> pl.Series:
        """A number for the node so many levels above each unit, equal where the nodes are."""
        wanted = (self.depth[units] - generations).cast(pl.Int64) * 2**32 + self.row[units]
        return self._by_depth.search_sorted(wanted, side="right")

    @cached_property
    def _siblings(self) -> pl.DataFrame:
        """The units with siblings side by side. Only `place`, a row of this frame, is by unit."""
        stands_alone = self.forms.select((operator == LEAF) | (pl.col("leaves").list.len() > 1))
        forms = self.form.cast(pl.Int32).set(~stands_alone.to_series()[self.form], -1)
        unit = by_depth(self.depth)
        depths = self.depth[unit]
        follows = self.on[unit].shift().eq_missing(unit) & depths.shift().eq_missing(depths)
        family = (~follows).cum_sum() - 1
        return pl.DataFrame(
            {
                "unit": unit,
                "count": family.rle().struct["len"][family],
                "form_before": forms[unit].shift().set(~follows, -1),
                "place": unit.clone().scatter(unit, pl.int_range(len(unit), eager=True)),
            }
        )

    @cached_property
    def _by_depth(self) -> pl.Series:
        """Depth and row of each node, sorted. An ancestor is the last one so far at its depth."""
        place = depth.cast(pl.Int64) * 2**32 + pl.int_range(pl.len())
        return self.nodes.frame.select(place).to_series().sort()

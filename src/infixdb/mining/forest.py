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

import numpy as np
import polars as pl

from infixdb.trees.nodes import FIRST_CODE, LEAF, Nodes, by_depth, in_block, subtree_ends
from infixdb.trees.ranges import Array, starts_run
from infixdb.trees.tree import Operator

NO_UNIT = -1


class Forest:
    """The units of some trees, numbered in preorder. Its arrays are by unit."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes, frame = nodes, nodes.frame
        is_inner = frame.select(in_block()).to_series().to_numpy()
        depths = frame["depth"].to_numpy()
        self.row = np.flatnonzero(~is_inner & (frame["operator"] != Operator.SEQUENCE).to_numpy())
        self.tree = frame["tree"].to_numpy()[self.row].astype(np.int64)
        self.depth = depths[self.row].astype(np.int64)
        self.node_id = self.row - np.flatnonzero(depths == 0)[self.tree] + 1

        is_first = starts_run(self.tree)
        below_first = self.depth - self.depth[is_first][self.tree]
        self.end = subtree_ends(below_first)
        self.on = np.where(np.append(is_first, True)[self.end], NO_UNIT, self.end)
        following = np.arange(1, len(self.row) + 1)
        self._has_child = self.end > following
        self.down = np.where(self._has_child, following, NO_UNIT)
        self.forms, self.form = self._forms(is_inner)

    def __len__(self) -> int:
        return len(self.row)

    def moves_to(self, units: Array) -> pl.DataFrame:
        """Each move from a `source` to one of these, whose place among them is the `target`."""
        listed, place, has_elder = self._siblings
        places = np.full(len(self) + 1, -1)
        places[units] = np.arange(len(units))
        goes_on = np.flatnonzero(places.take(self.on) >= 0)
        # An eldest child comes right after its block.
        blocks = listed[~has_elder].take((~has_elder).cumsum().take(place.take(units)) - 1) - 1
        is_inner = (blocks >= 0) & self._has_child.take(blocks)
        sources = np.append(goes_on, blocks[is_inner])
        targets = np.append(self.on.take(goes_on), units[is_inner])
        columns = {
            "source": sources,
            "target": places.take(targets).astype(np.uint32),
            "depth_change": (self.depth.take(targets) - self.depth.take(sources)).astype(np.int32),
            "skips_units": (targets != sources + 1) & (targets != self.on.take(sources)),
        }
        return pl.DataFrame(columns)

    def forms_before(self, units: Array, distances: Array) -> Array:
        """The form of the sibling that is one more than so many places before each unit.

        It is -1 if there is none, or if it would not be valid in a pattern without its child.
        """
        _, place, _ = self._siblings
        return self._elder_forms.take(place.take(units) - distances)

    def spans(self, units: Array, depths: Array, breadths: Array) -> tuple[Array, Array]:
        """For matches that end at `units`: the first unit, and the first that is wholly after.

        The pattern has `breadths` units at its top, and its last unit is `depths` below them.
        """
        listed, place, _ = self._siblings
        top, nested = place.take(units), np.flatnonzero(depths)
        wanted = ((self.depth[units[nested]] - depths[nested]) << 32) + units[nested]
        top[nested] = self._siblings_by_depth.searchsorted(wanted) - 1
        return listed.take(top + 1 - breadths), self.end.take(listed.take(top))

    def ancestor_ids(self, units: Array, generations: Array) -> Array:
        """The node_id of the node so many levels above each unit."""
        wanted = ((self.depth[units] - generations) << 32) + self.row[units]
        rows = self._by_depth[self._by_depth.searchsorted(wanted, "right") - 1] % 2**32
        return np.asarray(rows - self.row[units] + self.node_id[units])

    def _forms(self, is_inner: Array) -> tuple[pl.DataFrame, Array]:
        """The distinct forms, and the form of each unit. That of a single leaf is its code."""
        frame, codes = self.nodes.frame, FIRST_CODE + 2 * len(self.nodes.activities)
        operators = frame["operator"].to_numpy()[self.row]
        blocks = np.flatnonzero(operators != LEAF)
        owners = self.row.searchsorted(np.flatnonzero(is_inner)) - 1
        distinct = (
            pl.LazyFrame({"unit": owners, "leaves": frame["leaf"].filter(is_inner)})
            .set_sorted("unit")
            .group_by("unit", maintain_order=True)
            .agg("leaves")
            .with_columns(operator=operators[blocks], has_child=self._has_child[blocks])
            .group_by("operator", "leaves", "has_child", maintain_order=True)
            .agg("unit")
            .collect(engine="in-memory")
        )
        form = frame["leaf"].fill_null(0).to_numpy()[self.row].astype(np.int64)
        members = distinct["unit"].explode(empty_as_null=False).to_numpy()
        form[members] = np.repeat(codes + np.arange(len(distinct)), distinct["unit"].list.len())
        forms = distinct.drop("unit")
        singles = pl.Series("leaves", np.arange(codes, dtype=np.uint32)[:, None]).arr.to_list()
        leaves = singles.to_frame().select(operator=LEAF, leaves="leaves", has_child=False)
        return leaves.cast(forms.schema).vstack(forms), form

    @cached_property
    def _siblings(self) -> tuple[Array, Array, Array]:
        """The units, siblings side by side; each one's place; by place, whether it has an elder."""
        listed = by_depth(self.depth)
        place = np.empty_like(listed)
        place[listed] = np.arange(len(self))
        has_elder = ~starts_run(self.depth[listed]) & (np.roll(self.on[listed], 1) == listed)
        return listed, place, has_elder

    @cached_property
    def _siblings_by_depth(self) -> Array:
        listed, _, _ = self._siblings
        return np.asarray((self.depth[listed] << 32) + listed)

    @cached_property
    def _elder_forms(self) -> Array:
        listed, _, has_elder = self._siblings
        stands_alone = (self.forms["operator"] == LEAF) | (self.forms["leaves"].list.len() > 1)
        forms = np.roll(self.form[listed], 1)
        return np.where(has_elder & stands_alone.to_numpy()[forms], forms, -1)

    @cached_property
    def _by_depth(self) -> Array:
        """Depth and row of each node, sorted. An ancestor is the last one so far at its depth."""
        depths = self.nodes.frame["depth"].to_numpy().astype(np.int64)
        rows = by_depth(depths)
        return np.asarray((depths[rows] << 32) + rows)

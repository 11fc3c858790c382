"""The parts of patterns with gaps, which are the frequent activities and infixes."""

from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.growth import Grown
from infixdb.mining.spelling import Subtrees
from infixdb.mining.support import Support
from infixdb.mining.walks import Steps
from infixdb.trees.nodes import FIRST_CODE
from infixdb.trees.ranges import Array, ranges_of, run_starts, starts_of, starts_run

NO_PART = -1


class Occurrences(NamedTuple):
    """Sorted by part and first unit. What is wholly after one starts from `end` on."""

    part: Array
    first: Array
    end: Array
    last_node_id: Array


class Parts:
    """They are numbered by rising size, so the activities come first."""

    def __init__(
        self, grown: Grown, support: Support, alphabet: Alphabet, leaves: pl.DataFrame
    ) -> None:
        self._forest, self._alphabet, self._leaves = support.forest, alphabet, leaves
        codes, counts, units, self._leaf_ids = _activities(support)
        infixes = grown.walks.filter("is_valid", "is_extended").sort("size", maintain_order=True)
        sets = infixes["match_set"].to_numpy()
        self._units = np.concatenate([units, grown.matches.units], dtype=np.int32)
        self._starts = np.append(starts_of(counts), len(units) + grown.matches.starts[sets])
        self.match_counts = np.append(counts, grown.matches.sizes[sets])
        self._depth = np.append(np.zeros_like(codes), infixes["depth"].to_numpy())
        self._breadth = np.append(np.ones_like(codes), infixes["breadth"].to_numpy())
        self.size = np.append(np.ones_like(codes), infixes["size"].to_numpy())
        self.length = np.append(np.ones_like(codes), infixes["length"].to_numpy())  # in units
        of_walks = np.full(len(grown.walks) + 1, NO_PART)
        of_walks[infixes["walk"].to_numpy()] = np.arange(len(codes), len(self))
        # The infix that is left without the last child of the root sequence.
        self.head = np.append(np.full(len(codes), NO_PART), of_walks[infixes["head"].to_numpy()])

        # An activity is spelled as a walk of one step, whose label is its code.
        single = pl.DataFrame({"label": codes}).with_columns(
            parent=0, length=1, breadth=1, depth=0, depth_change=0
        )
        self._walks = pl.concat([grown.walks.select(single.columns), single.cast(pl.Int32)])
        self._walk = np.append(np.arange(len(grown.walks), len(self._walks)), infixes["walk"])

    def __len__(self) -> int:
        return len(self.size)

    def subtrees(self, parts: Array) -> Subtrees:
        return Subtrees.of(Steps.of(self._walks, self._walk[parts]), self._alphabet, self._leaves)

    def occurrences(self, parts: Array) -> Occurrences:
        """In the variants. Loops have too many to keep."""
        place, row = ranges_of(self._starts[parts], self.match_counts[parts])
        part, last = parts.take(place), self._units.take(row).astype(np.int64)
        first, end = self._forest.spans(last, self._depth.take(part), self._breadth.take(part))
        node_id, is_leaf = self._forest.node_id.take(last), row < len(self._leaf_ids)
        node_id[is_leaf] = self._leaf_ids[row[is_leaf]]
        found = Occurrences(part, first, end, node_id)
        place = place * len(self._forest) + first
        if (place[1:] > place[:-1]).all():
            return found
        order = place.argsort(kind="stable")
        # Of the matches that start at one unit, the earliest is the occurrence.
        order = order[starts_run(place.take(order))]
        return Occurrences(*(column.take(order) for column in found))


def _activities(support: Support) -> tuple[Array, Array, Array, Array]:
    """The codes of the frequent ones, how many leaves each has, and those leaves' units and ids."""
    forest = support.forest
    leaves = forest.nodes.frame.select("leaf").with_row_index("row")
    leaves = leaves.filter(pl.col("leaf") >= FIRST_CODE).sort("leaf", maintain_order=True)
    row, code = (leaves[name].to_numpy().astype(np.int64) for name in ("row", "leaf"))
    is_unit = np.zeros(len(forest.nodes.frame), bool)
    is_unit[forest.row] = True
    unit = is_unit.cumsum()[row] - 1
    starts = run_starts(code)
    codes = code[starts][support.totals(starts, unit, None)["support"] >= support.min_count]
    codes = codes[~np.isin(codes, list(support.skipped))]
    is_frequent = np.isin(code, codes)
    row, code, unit = row[is_frequent], code[is_frequent], unit[is_frequent]
    node_id = forest.node_id[unit] + row - forest.row[unit]
    return codes, np.bincount(code)[codes], unit, node_id

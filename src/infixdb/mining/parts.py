"""The parts of patterns with gaps, which are the frequent activities and infixes."""

import numpy as np
import polars as pl
from polars import col

from infixdb.mining.forest import Forest
from infixdb.mining.infixes import FrequentInfixes
from infixdb.mining.lookup import Lookup
from infixdb.mining.support import Support
from infixdb.mining.walks import heads_of, nodes_of, steps_of
from infixdb.trees.nodes import FIRST_CODE
from infixdb.trees.ranges import starts_run

_MATCH = "place", "first", "end", "last_node_id"


class Parts:
    """They are numbered by rising size, so the activities come first.

    `frame` has the `walk`, `size`, `length` and `place` of each, and its `head`: the part that is
    left without the last child of its root sequence. Parts of one place share their matches. A
    match goes from the unit `first` to before the unit `end`.
    """

    def __init__(self, infixes: FrequentInfixes) -> None:
        forest, self._labels = infixes.support.forest, infixes.alphabet.labels
        self.activities = forest.nodes.activities
        walks = infixes.walks.with_columns(head=heads_of(infixes.walks))
        whole = walks.filter("is_valid", "is_extended").sort("size", maintain_order=True)
        whole = whole.with_columns(place=col("match_set").rank("dense") - 1)
        sets = whole.unique("place").sort("place")["depth", "breadth"]
        infixes.budget.hold_bytes(infixes.match_bytes(whole))
        found = [_spanned(matches, sets, forest) for matches in infixes.matches(whole)]

        # An activity is spelled as a walk of one step, whose label is its code.
        codes = _frequent_activities(infixes.support)
        single = pl.DataFrame({"label": codes}).with_columns(
            walk=pl.int_range(pl.len(), dtype=pl.UInt32) + len(walks),
            place=pl.int_range(pl.len(), dtype=pl.UInt32) + len(sets),
            **dict.fromkeys(("size", "length"), 1),
            **dict.fromkeys(("depth", "depth_change"), 0),
        )
        leaves = leaf_matches(forest).join(single.select("place", leaf="label"), "leaf")
        self._walks = pl.concat([walks, single], how="diagonal")
        frame = pl.concat([single, whole], how="diagonal").with_row_index("part")
        head = col("head").replace_strict(frame["walk"], frame["part"], default=None)
        self.frame = frame.select("part", "walk", "size", "length", "place", head)
        self.place_count = len(sets) + len(single)
        found.append(leaves[_MATCH].cast(pl.Int32).sort("place"))
        self.all_matches = pl.concat(found, rechunk=False)
        self.matches = Lookup(self.all_matches, "place", self.place_count)

    def __len__(self) -> int:
        return len(self.frame)

    def nodes(self, parts: pl.Series) -> pl.DataFrame:
        chosen = self.frame[parts]
        return nodes_of(steps_of(self._walks, chosen["walk"], chosen["length"]), self._labels)


def leaf_matches(forest: Forest) -> pl.DataFrame:
    """Each `leaf` of the variants as a match, which spans the whole of its unit."""
    is_unit = np.zeros(len(forest.nodes.frame), bool)
    is_unit[forest.row] = True
    codes = forest.nodes.frame["leaf"]
    rows = codes.is_not_null().arg_true().to_numpy()
    units = is_unit.cumsum().take(rows) - 1
    node_ids = (forest.node_id - forest.row).take(units) + rows
    columns = {"first": units, "end": forest.end.take(units), "last_node_id": node_ids}
    is_first_copy = starts_run(units) | starts_run(codes.drop_nulls().to_numpy())
    return pl.DataFrame(columns).with_columns(codes.drop_nulls()).filter(is_first_copy)


def part_matches(matches: pl.DataFrame, forest: Forest) -> pl.DataFrame:
    """The rows of that table."""
    return matches.select(
        "part_id",
        "last_node_id",
        variant_id=forest.tree[matches["first"]] + 1,
        start_rank="first",
        end_rank=col("end") - 1,
    ).cast(pl.Int32)


def _spanned(matches: pl.DataFrame, sets: pl.DataFrame, forest: Forest) -> pl.DataFrame:
    units = matches["unit"].to_numpy()
    depths, breadths = (column.to_numpy() for column in sets[matches["place"]])
    first, end = forest.spans(units, depths, breadths)
    matches = matches.with_columns(first=first, end=end, last_node_id=forest.node_id.take(units))
    # Only a root block with a child can match several times from one unit. The earliest counts.
    is_kept = (breadths > 1) | (depths == 0)
    is_kept[~is_kept] = matches["place", "first"].filter(~is_kept).to_struct().is_first_distinct()
    return matches[_MATCH].filter(is_kept).cast(pl.Int32)


def _frequent_activities(support: Support) -> pl.Series:
    leaves = support.forest.nodes.frame["leaf", "tree"].filter(col("leaf") >= FIRST_CODE).unique()
    weighed = leaves.with_columns(weight=support.weights[leaves["tree"]])
    supports = weighed.group_by("leaf").agg(col("weight").sum())
    is_kept = (col("weight") >= support.min_count) & ~col("leaf").is_in(list(support.skipped))
    return supports.filter(is_kept)["leaf"].sort()

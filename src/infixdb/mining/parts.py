"""The parts of patterns with gaps, which are the frequent activities and infixes."""

from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.budget import Budget
from infixdb.mining.growth import Grown
from infixdb.mining.search import Finder
from infixdb.mining.spelling import Subtrees
from infixdb.mining.support import Support
from infixdb.mining.walks import Steps
from infixdb.trees.nodes import FIRST_CODE
from infixdb.trees.ranges import Array, ranges_of, starts_run

# With the arrays that are made from it on the way.
_BYTES_PER_SPAN = 130


class Spans(NamedTuple):
    """Occurrences, sorted by part and first unit. What is wholly after one starts from `end` on."""

    part: Array
    first: Array
    end: Array


class Parts:
    """They are numbered by rising size, so the activities come first."""

    def __init__(
        self,
        grown: Grown,
        support: Support,
        alphabet: Alphabet,
        leaves: pl.DataFrame,
        budget: Budget,
    ) -> None:
        forest = support.forest
        codes, *of_activities = _activities(support)
        infixes = grown.walks.filter("is_valid", "is_extended").sort("size", maintain_order=True)
        sets = infixes["match_set"].to_numpy()
        # Each stretch of a sequence is a part that occurs in it, which `Containment` has to list.
        breadths = infixes["breadth"].to_numpy().astype(np.int64)
        budget.check_matches(int((breadths * (breadths - 1) // 2).sum()))
        budget.check_bytes(_BYTES_PER_SPAN * grown.matches.sizes[sets].sum())
        infix, row = ranges_of(grown.matches.starts[sets], grown.matches.sizes[sets])
        last = grown.matches.units[row].astype(np.int64)
        depth, breadth = (infixes[name].to_numpy()[infix] for name in ("depth", "breadth"))
        of_infixes = infix + len(codes), *forest.spans(last, depth, breadth), forest.node_id[last]

        columns = [np.concatenate(it) for it in zip(of_activities, of_infixes, strict=True)]
        place = columns[0] * len(forest) + columns[1]
        order = place.argsort(kind="stable")
        # Of the matches that start at one unit, the earliest is the occurrence.
        order = order[starts_run(place[order])]
        *spans, self.last_node_id = (column[order] for column in columns)
        self.spans = Spans(*spans)
        self.size = np.append(np.ones_like(codes), infixes["size"].to_numpy())

        # An activity is spelled as a walk of one step, whose label is its code.
        single = pl.DataFrame({"label": codes}).with_columns(
            parent=0, length=1, breadth=1, depth=0, depth_change=0
        )
        walks = pl.concat([grown.walks.select(single.columns), single.cast(pl.Int32)])
        chosen = np.append(np.arange(len(grown.walks), len(walks)), infixes["walk"])
        self.subtrees = Subtrees.of(Steps.of(walks, chosen), alphabet, leaves)

    def __len__(self) -> int:
        return len(self.size)


class Containment:
    """Where the parts occur in each other. A part in which another occurs is its *host*.

    The units of all hosts are numbered in one row, those of each from `start` to before `stop`.
    """

    def __init__(self, parts: Parts, budget: Budget) -> None:
        texts = parts.subtrees.texts.to_list()
        finder, found = Finder(texts), [np.empty((0, 2), np.int32)] * len(texts)
        for place in sorted(range(len(texts)), key=texts.__getitem__):
            found[place] = np.array(finder.spans(texts[place]), np.int32)
            budget.check_matches(len(found[place]))
            budget.hold(matches=len(found[place]))
        budget.check_bytes(_BYTES_PER_SPAN * sum(map(len, found)))
        first, end = np.concatenate(found).T
        part = np.arange(len(parts)).repeat(list(map(len, found)))
        self.spans = Spans(part, first, end)
        self.host = finder.trees()
        self.start, self.stop = (
            self.host.searchsorted(np.arange(len(parts)), side) for side in ("left", "right")
        )
        self._stride = len(self.host) + 1
        self._firsts = part * self._stride + first
        ends = np.append(part * self._stride + end, len(parts) * self._stride)
        self._earliest = np.minimum.accumulate(ends[::-1])[::-1].copy()

        host = self.host[first]
        is_larger = (starts_run(part) | starts_run(host)) & (host != part)
        self._hosts = host[is_larger]
        self.host_counts = np.bincount(part[is_larger], minlength=len(parts))

    def hosts(self, parts: Array) -> tuple[Array, Array]:
        """Each place among `parts` with each larger part in which that one occurs."""
        starts = self.host_counts.cumsum() - self.host_counts
        place, row = ranges_of(starts[parts], self.host_counts[parts])
        return place, self._hosts[row]

    def earliest_end(self, parts: Array, units: Array) -> Array:
        """Of each part, from that unit on. It is past the host's `stop` if the host has none."""
        base = parts * self._stride
        return np.asarray(self._earliest[self._firsts.searchsorted(base + units)] - base)


def _activities(support: Support) -> tuple[Array, Array, Array, Array, Array]:
    """The codes of the frequent ones. For each of their leaves: its part, span and node_id."""
    forest = support.forest
    leaves = forest.nodes.frame.select("leaf").with_row_index("row")
    leaves = leaves.filter(pl.col("leaf") >= FIRST_CODE).sort("leaf", maintain_order=True)
    row, code = (leaves[name].to_numpy().astype(np.int64) for name in ("row", "leaf"))
    is_unit = np.zeros(len(forest.nodes.frame), bool)
    is_unit[forest.row] = True
    unit = is_unit.cumsum()[row] - 1
    starts = np.flatnonzero(starts_run(code))
    codes = code[starts][support.totals(starts, unit, None)["support"] >= support.min_count]
    codes = codes[~np.isin(codes, list(support.skipped))]
    is_frequent = np.isin(code, codes)
    row, code, unit = row[is_frequent], code[is_frequent], unit[is_frequent]
    node_id = forest.node_id[unit] + row - forest.row[unit]
    return codes, starts_run(code).cumsum() - 1, unit, forest.end[unit], node_id

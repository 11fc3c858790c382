"""The cases in the order of their starts, in blocks between which a change can lie."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.trees.ranges import Array
from infixdb.trends.shifts import Lasting, Shares, Shift

# A change is dated to within this part of the cases.
_MOST_BLOCKS = 2048
# A level that holds for less than this part of the cases makes a change smaller.
_BRIEF = 0.1
# Growth may have no level before or after it. Then one of so many parts of it stands in.
_RAMP_ENDS = 6
# These stand for all the durations of cases.
_QUANTILES = (np.arange(20) + 0.5) / 20


class Changed(NamedTuple):
    """One thing that changed, between two places in the sequence of cases."""

    begin: int
    end: int
    kind: str
    item: str
    value_before: float
    value_after: float
    # From 0 to 1: how much of a case it changes.
    size: float


class Blocks:
    """Cases that start together are in one block, since only their names could order them."""

    def __init__(self, cases: pl.DataFrame) -> None:
        self.cases, self.weeks = cases, cases["week"].to_numpy()
        even = np.searchsorted(self.weeks, self.weeks) * _MOST_BLOCKS // len(cases)
        _, firsts, self.of_case = np.unique(even, return_index=True, return_inverse=True)
        self.edges = np.append(firsts, len(cases))
        # It takes two weeks to tell their rhythm from a change.
        self.shows_rhythm = np.ptp(self.weeks) >= 2

    def members(self, is_counted: Array) -> csr_array:
        """Cases by blocks."""
        return csr_array((is_counted.astype(float), self.of_case, np.arange(len(self.cases) + 1)))

    def shifts(self, hits: Array, tries: Array, lasting: Lasting, is_blurred: bool) -> list[Shift]:
        """Of series by blocks. A step may be blurred by the cases that were under way."""
        hits, tries = (np.pad(it, ((0, 0), (1, 0))).cumsum(axis=1) for it in (hits, tries))
        weeks = self.weeks.take(self.edges, mode="clip")
        durations = np.quantile(self.cases["seconds"], _QUANTILES) if is_blurred else np.empty(0)
        return Shares(hits, tries, weeks, lasting, durations / (7 * 86400)).shifts()

    def sides(self, shifts: list[Shift]) -> Iterator[tuple[int, int, float, slice, slice]]:
        """Each shift's places, its weight, and the cases on its sides, up to the next shifts."""
        places = [0, *(int(self.edges[edge]) for it in shifts for edge in it[:2]), len(self.cases)]
        for at, shift in enumerate(shifts):
            first, begin, end, last = places[2 * at : 2 * at + 4]
            least = (end - begin) // _RAMP_ENDS
            before, after = max(begin, first + least), min(end, last - least)
            weight = min(min(end - first, last - begin) / len(self.cases) / _BRIEF, 1)
            begin = begin if shift.is_gradual else end
            yield begin, end, weight, slice(first, before), slice(after, last)

"""Cases as arrays of numbers, with what the rules ask about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]

# Activities are numbered from FIRST. NOTHING never occurs, and pads short lists of activities.
NOTHING, START, END, UNKNOWN, FIRST = range(5)


@dataclass(frozen=True)
class Cases:
    """One entry per instance, case by case. Each case has a START and an END around the rest.

    x precedes y when x.end < y.start. Ranks are positive and even, to leave room between them.
    """

    case: Ints
    activity: Ints
    start: Ints
    end: Ints
    width: int  # One more than the highest number that an activity can have.

    @classmethod
    def of(cls, instances: pl.DataFrame, activities: Sequence[str]) -> "Cases":
        """From the rows of classifier/framed.sql. `case` counts from 0 without gaps."""
        codes = range(FIRST, FIRST + len(activities))
        code = pl.col("activity").replace_strict(activities, codes, default=UNKNOWN)
        activity = (
            pl.when(pl.col("position") == 0)
            .then(START)
            .when(pl.col("activity").is_null())
            .then(END)
            .otherwise(code)
        )
        columns = instances.select(
            "case", activity.alias("code"), pl.col("start_rank", "end_rank") * 2 + 2
        )
        case, coded, start, end = (column.cast(pl.Int32).to_numpy() for column in columns)
        return cls(case, coded, start, end, codes.stop)

    @classmethod
    def joined(cls, parts: Sequence["Cases"]) -> "Cases":
        offsets = np.cumsum([0, *map(len, parts)])
        return cls(
            np.concatenate([part.case + by for part, by in zip(parts, offsets, strict=False)]),
            np.concatenate([part.activity for part in parts]),
            np.concatenate([part.start for part in parts]),
            np.concatenate([part.end for part in parts]),
            parts[0].width,
        )

    def __len__(self) -> int:
        return int(self.case[-1]) + 1

    @property
    def cells(self) -> int:
        """What time and memory go by: instances times activities."""
        return len(self.case) * self.width

    def rows(self, rows: Ints | Flags) -> "Cases":
        """These instances, in arrays of their own."""
        return Cases(
            self.case[rows], self.activity[rows], self.start[rows], self.end[rows], self.width
        )

    def only(self, kept: Flags) -> "Cases":
        """These cases, numbered anew."""
        part = self.rows(kept[self.case])
        part.case[:] = (np.cumsum(kept) - 1)[part.case]
        return part

    @cached_property
    def counts(self) -> Ints:
        """How often each activity occurs in each case, as [activity, case]."""
        cells = self.activity.astype(np.int64) * len(self) + self.case
        counts = np.bincount(cells, minlength=self.width * len(self))
        return _narrowed(counts.reshape(self.width, -1))

    def latest_before(self, rows: Ints) -> tuple[Ints, Ints]:
        """The highest start and end of each activity among what precedes each of these instances.

        Both are [activity, row], and 0 where the activity does not precede the instance.
        """
        ends, latest_start, latest_end = self._history
        last = np.searchsorted(ends, self._offset[rows] + self.start[rows]) - 1
        found = latest_end[last].T.copy()
        return found if latest_start is latest_end else latest_start[last].T.copy(), found

    @cached_property
    def _offset(self) -> Ints:
        """What puts the ranks of all cases on one line."""
        return self.case.astype(np.int64) * (int(self.end.max()) + 1)

    @cached_property
    def _history(self) -> tuple[Ints, Ints, Ints]:
        """All ends in rising order, and at each the latest start and end of each activity."""
        ends = self._offset + self.end
        by_end = np.argsort(ends, kind="stable")
        # Sorting keeps each case in its rows, so one step serves the same place in all cases.
        firsts = np.flatnonzero(self.activity == START)
        lengths = np.diff(firsts, append=len(ends))

        def highest_so_far(ranks: Ints) -> Ints:
            ranks = _narrowed(ranks)
            table = np.zeros((len(ends), self.width), ranks.dtype)
            table[np.arange(len(ends)), self.activity[by_end]] = ranks[by_end]
            for place in range(1, lengths.max()):
                rows = firsts[lengths > place] + place
                table[rows] = np.maximum(table[rows], table[rows - 1])
            return table

        latest_end = highest_so_far(self.end)
        all_instants = np.array_equal(self.start, self.end)
        return ends[by_end], latest_end if all_instants else highest_so_far(self.start), latest_end


def _narrowed(values: Ints) -> Ints:
    return values.astype(np.min_scalar_type(values.max()))

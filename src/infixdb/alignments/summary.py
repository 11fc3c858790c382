"""What `align` returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import KINDS
from infixdb.alignments.picture import deviation_picture
from infixdb.models.net import Net
from infixdb.phrases import counted, figure, percent
from infixdb.pictures.svg import Drawn, Picture


@dataclass(frozen=True, repr=False)
class AlignmentSummary(Drawn):
    """The figures for all cases together. It draws itself as the model with its deviations."""

    net: Net
    fitness: float | None
    precision: float | None
    case_count: int
    fitting_count: int
    open_count: int
    undecided_count: int
    # Per kind and activity: move_count and case_count, by falling case_count.
    moves: pl.DataFrame

    @property
    def deviations(self) -> pl.DataFrame:
        return self.moves.filter(pl.col("kind") != "sync")

    @cached_property
    def picture(self) -> Picture:
        return deviation_picture(self.net, self.moves, str(self))

    def __repr__(self) -> str:
        decided = self.case_count - self.undecided_count
        share = f" ({percent(self.fitting_count / decided)})" if decided else ""
        cases = counted(decided, "decided case" if self.undecided_count else "case")
        fitness, precision = map(figure, (self.fitness, self.precision))
        return (
            f"Fitting: {self.fitting_count:,} of {cases}{share}. "
            f"Fitness {fitness}, precision {precision}."
        )


def summary(net: Net, found: Alignments) -> AlignmentSummary:
    cases, moves = found.orders.case_counts, found.moves
    width = len(found.activities)
    key = moves.kind * width + moves.code
    once = np.sort(moves.order * len(KINDS) * width + key)
    order, key_once = np.divmod(once[np.diff(once, prepend=-1) != 0], len(KINDS) * width)
    case_counts = np.bincount(key_once, cases[order]).astype(int)
    keys = np.flatnonzero(case_counts)
    named = pl.DataFrame(
        {
            "kind": pl.Series(KINDS).gather(keys // width),
            "activity": pl.Series(found.activities, dtype=pl.String).gather(keys % width),
            "move_count": np.bincount(key, cases[moves.order]).astype(int)[keys],
            "case_count": case_counts[keys],
        }
    )
    return AlignmentSummary(
        net,
        found.fitness,
        found.precision,
        case_count=int(cases.sum()),
        fitting_count=found.fitting_count,
        open_count=int(cases[found.orders.is_open].sum()),
        undecided_count=int(cases[np.isnan(found.costs)].sum()),
        moves=named.sort("case_count", "activity", "kind", descending=[True, False, False]),
    )

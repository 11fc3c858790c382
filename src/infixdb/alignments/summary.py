"""What `align` returns."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike

import numpy as np
import polars as pl

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import KINDS
from infixdb.alignments.picture import model_picture
from infixdb.models.net import Net
from infixdb.phrases import counted, figure, percent
from infixdb.pictures.svg import Picture


@dataclass(frozen=True, repr=False)
class AlignmentSummary:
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
        return model_picture(self.net, self.moves, str(self))

    @property
    def svg(self) -> str:
        return self.picture.svg

    def save(self, path: str | PathLike[str]) -> None:
        """Write an SVG file. Only a file that infixdb made is ever replaced."""
        self.picture.save(path)

    def _repr_svg_(self) -> str:
        return self.svg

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
    counts = (
        pl.DataFrame({"order": moves.order, "kind": moves.kind, "code": moves.code})
        .with_columns(cases=cases[moves.order])
        .group_by("kind", "code")
        .agg(
            move_count=pl.col("cases").sum(),
            case_count=pl.col("cases").filter(pl.col("order").diff().ne_missing(0)).sum(),
        )
    )
    named = counts.select(
        pl.Series("kind", KINDS).gather(counts["kind"]),
        pl.Series("activity", found.activities, pl.String).gather(counts["code"]),
        "move_count",
        "case_count",
    )
    return AlignmentSummary(
        net,
        found.fitness,
        found.precision,
        case_count=int(cases.sum()),
        fitting_count=found.fitting_count,
        open_count=int(cases[found.orders.is_open].sum()),
        undecided_count=int(cases[np.isnan(found.costs)].sum()),
        moves=named.sort(-pl.col("case_count"), "activity", "kind"),
    )

"""Some cases as they unfolded, and moments in them.

A *point* is an instant, a start or an end. A *moment* is a time in a case, with the last point
before it. What is known at a moment is in that point's row and in those above it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from infixdb.storage.session import Session

# A stretch, in which patterns are looked for, has up to so many parts in sequence.
_MOST_PARTS = 3
# More moments cost time and hardly help, least of all if they are in the same cases.
_MOST_MOMENTS, _MOMENTS_PER_CASE = 6_000, 10

time, until, end, moment, activity = map(pl.col, ("time", "until", "end", "moment", "activity"))
is_open, is_last, is_idle = pl.col("is_open"), until.is_null(), pl.col("running") == 0


@dataclass(frozen=True)
class History:
    """Times are seconds since 1970.

    A point has the `first` point of its case, the time of the next as `until`, and the `end` of
    its case if that is closed. The case looked open until the point `lapses`.
    """

    points: pl.DataFrame
    now: float

    @classmethod
    def of(cls, points: pl.DataFrame, now: float) -> "History":
        is_first = pl.col("case_id").is_first_distinct()
        points = points.with_columns(point=pl.int_range(pl.len())).with_columns(
            first=pl.when(is_first).then("point").forward_fill(),
            until=pl.when(~is_first).then(time).shift(-1),
            end=pl.when(~is_open).then(time.max().over("case_id")),
        )
        # A case that had ended looked open while it was no more silent than open ones like it are.
        patience = (now - time).filter(is_last, is_open, is_idle).max().over(activity).fill_null(0)
        lapses = pl.coalesce(until, pl.when(is_open).then(np.inf).otherwise(time + patience))
        return cls(points.with_columns(lapses=lapses), now)

    def cut(self, session: Session, then: float, endings: Sequence[str]) -> "History":
        """As a load at an earlier time would have shown it, with the cases that were open then."""
        points = self.points.filter(time <= then)
        if endings:
            goes_on = ~activity.is_in(endings).any().over("case_id")
        else:
            session.register(earlier_points=points["point", "case_id", "activity", "time", "step"])
            found = session.column("prediction/open_then", now=datetime.fromtimestamp(then, UTC))
            goes_on = pl.col("case_id").is_in(found) | ~is_idle.last().over("case_id")
        return History.of(points.with_columns(is_open=goes_on), then)

    def present(self) -> pl.DataFrame:
        """The moment of each open case at which the log ends."""
        return self.points.filter(is_open, is_last).with_columns(moment=pl.lit(self.now))

    def moments(self, since: float = -np.inf, before: float | pl.Expr = np.inf) -> pl.DataFrame:
        """Spread evenly over the time in which the cases looked open, as open cases are."""
        stop = pl.min_horizontal("lapses", self.now, before)
        spans = self.points.select(stop=stop, length=(stop - time.clip(since)).clip(0))
        reached = spans["length"].to_numpy().cumsum()
        cases = self.points["first"].filter(spans["length"] > 0).n_unique()
        count = min(_MOST_MOMENTS, _MOMENTS_PER_CASE * cases)
        drawn = (np.arange(count) + 0.5) / max(count, 1) * reached[-1]
        rows = np.searchsorted(reached, drawn)
        times = spans["stop"].gather(rows) - (reached[rows] - drawn)
        return self.points.select(pl.all().gather(rows)).with_columns(moment=times)


def read_points(session: Session, cases: pl.DataFrame) -> pl.DataFrame:
    """One that completes a part of the variant has the text of the `stretch` that ends there."""
    session.register(read_cases=cases)
    points: pl.DataFrame = session.query("prediction/points").pl()
    session.register(read_variants=points.select("variant_id").unique())
    parts = session.query("prediction/parts").pl().sort("variant_id", "part")
    latest = (pl.col("text").shift(n).over("variant_id") for n in reversed(range(_MOST_PARTS)))
    parts = parts.with_columns(text=pl.concat_str(latest, separator=" -> ", ignore_nulls=True))
    is_complete = pl.struct("case_id", "part").is_last_distinct() & is_idle
    return (
        points.join(parts, ["variant_id", "part"], "left", maintain_order="left")
        .with_columns(running=pl.col("step").cum_sum().over("case_id"))
        .with_columns(stretch=pl.when(is_complete).then("text"))
        .drop("text", "part")
    )

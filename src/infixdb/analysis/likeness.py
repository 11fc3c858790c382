"""Which cases are alike: in their outcome, in how far they got, and in when they started."""

import numpy as np
import polars as pl

from infixdb.analysis.strata import PART_OF_STRATUM
from infixdb.trees.ranges import Array

# Smaller outcomes do not show which activities are part of them.
_LEAST_SHARE = 0.05
_MOST_PERIODS = 12
_LEAST_PERIOD = 30
# The best cut of a steady stretch is so clear about once in a hundred times.
_DEVIATIONS = 3.6

activity = pl.col("activity")


def progress(cases: pl.DataFrame, footprints: pl.DataFrame, endings: list[str]) -> Array:
    """How many more steps of the longest way each case took, after its outcome could leave it.

    That an early rejection is earlier than a late one is no finding.
    """
    sizes = cases.group_by("outcome", "order_id").len("weight")
    sizes = sizes.with_columns(cases=pl.sum("weight").over("outcome"))
    parts = (
        footprints.join(sizes, "order_id")
        .group_by("outcome", "activity")
        .agg(pl.sum("weight"), pl.first("cases"), at=pl.col("first_start").dot("weight"))
        .filter(pl.col("weight") > PART_OF_STRATUM * pl.col("cases"))
        .with_columns(pl.col("at") / pl.col("weight"), length=pl.len().over("outcome"))
    )
    large = parts.filter(pl.col("cases") >= _LEAST_SHARE * len(cases))
    if large.is_empty():
        return np.zeros(len(cases), int)
    longest = large.sort("length", "cases", "outcome")["outcome"][-1]
    way = parts.filter(outcome=longest).sort("at", "activity")
    way = way.filter(activity.is_in(endings).cum_sum() == 0).select("activity", step="at")
    left = parts.join(way, "activity").group_by("outcome").agg(left=pl.max("step"))
    taken = (
        footprints.join(way, "activity")
        .join(sizes, "order_id")
        .join(left, "outcome", "left")
        .filter(pl.col("step") > pl.col("left").fill_null(0))
        .group_by("outcome", "order_id")
        .len("steps")
    )
    steps = cases.join(taken, ["outcome", "order_id"], "left", maintain_order="left")["steps"]
    return steps.fill_null(0).to_numpy()


def periods(starts: Array, scores: Array) -> Array:
    """A number per case. The cases are cut by their start wherever their scores clearly shift.

    Periods of a fixed length would leave the shift inside one of them, and blame what came with it.
    """
    order = np.argsort(starts, kind="stable")
    starts, scores = starts[order], scores[order]

    def clearest(first: int, last: int) -> tuple[float, int]:
        count, centred = last - first, scores[first:last] - scores[first:last].mean()
        before = np.arange(_LEAST_PERIOD, count - _LEAST_PERIOD + 1)
        before = before[starts[first + before - 1] < starts[first + before]]
        if not (len(before) and centred.any()):
            return 0, first
        spread = centred.std() * np.sqrt(before * (1 - before / count))
        deviations = np.abs(centred.cumsum()[before - 1]) / spread
        return deviations.max(), first + before[deviations.argmax()]

    spans = {(0, len(scores)): clearest(0, len(scores))}
    while len(spans) < _MOST_PERIODS and max(spans.values())[0] > _DEVIATIONS:
        first, last = span = max(spans, key=spans.__getitem__)
        _, cut = spans.pop(span)
        spans |= {half: clearest(*half) for half in ((first, cut), (cut, last))}
    return np.searchsorted(sorted(last for _, last in spans), order.argsort(), "right")

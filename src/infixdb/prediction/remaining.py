"""The time until a case ends.

The time is cut into spans, and trees learn the hazard of ending in each. An open case counts in
the spans that it is known to have outlived. The first span has no length: the case had ended.
"""

import numpy as np
import polars as pl

from infixdb.prediction.boosting import LEAST_CASES, Trees, matrix
from infixdb.prediction.features import AGE, SILENCE, Feature, Vocabulary
from infixdb.prediction.history import History, end, is_open, moment, time
from infixdb.trees.ranges import Array, starts_of

# The spans end at these quantiles of the times that are learnt from.
_EDGES = np.append(np.arange(1, 24) / 24, [0.98, 0.997])
_LOW_MEDIAN_HIGH = (0.1, 0.5, 0.9)


class Remaining:
    def __init__(self, known: Vocabulary, moments: pl.DataFrame) -> None:
        features = known.features(known.history, moments)
        seconds, has_ended = _lasted(known.history, moments), ~moments["is_open"].to_numpy()
        self.usual = np.median(seconds[seconds > 0])
        self.edges = edges = np.unique([0, *np.quantile(seconds[seconds > 0], _EDGES)])
        last = np.searchsorted(edges, seconds)
        # Counting a span from its middle makes up for the part that an open case has not seen.
        outlived = np.searchsorted(np.append(0, edges[:-1] + edges[1:]) / 2, seconds, "right")
        counts = np.where(has_ended, np.minimum(last + 1, len(edges)), outlived)
        row = np.arange(len(moments)).repeat(counts)
        span = np.arange(len(row)) - starts_of(counts)[row]
        rows, ends = _rows(matrix(features)[row], edges[span]), has_ended[row] & (span == last[row])
        self.trees = Trees(features, rows, ends, moments["first"].to_numpy()[row])

    def quantiles(self, features: list[Feature]) -> Array:
        """The low, the median and the high of each moment."""
        values = matrix(features)
        goes_on = [self.trees.chances(_rows(values, edge))[:, 0] for edge in self.edges]
        ended = 1 - np.cumprod(goes_on, axis=0).T
        return np.array([np.interp(_LOW_MEDIAN_HIGH, it, self.edges) for it in ended]).T

    def reasons(self, features: list[Feature], medians: Array) -> pl.Series:
        """What moves the hazard at the usual time, or at the case's own if that comes first."""
        rows = _rows(matrix(features), np.minimum(medians, self.usual))
        why = self.trees.reasons(features, rows, is_sooner := medians < self.usual)
        leads = np.where(medians == 0, "May have ended", np.where(is_sooner, "Sooner", "Later"))
        return (pl.Series(leads) + ": " + why).fill_null("Like most cases")


def plain_medians(history: History, moments: pl.DataFrame) -> Array:
    """The closed cases' median rest after the last activity, less the silence so far."""
    rests = history.points.filter(~is_open).select("activity", rest=end - time)
    joined = moments.join(
        rests.group_by("activity").median(), "activity", "left", maintain_order="left"
    )
    rest = pl.col("rest").fill_null(rests["rest"].median())
    return joined.select((rest - (moment - time)).clip(0)).to_series().to_numpy()


def tried(earlier: History, history: History) -> dict[str, float]:
    """The mean errors after a cut, of what is learnt before it, if both have enough cases."""
    # The later half of what follows is there to show what became of the cases.
    learnt, later = earlier.moments(), history.moments(earlier.now, (earlier.now + history.now) / 2)
    if min(it["first"].n_unique() for it in (learnt.filter(end > moment), later)) < LEAST_CASES:
        return {}
    known = Vocabulary(earlier)
    _, medians, _ = Remaining(known, learnt).quantiles(known.features(history, later, history))
    # Nobody knows what is right beyond the end of the log.
    seen, truth = history.now - later["moment"].to_numpy(), _lasted(history, later)
    guesses = {"error": medians, "plain_error": plain_medians(earlier, later)}
    errors = {name: float(abs(np.minimum(it, seen) - truth).mean()) for name, it in guesses.items()}
    return errors | {"tried_count": later["first"].n_unique()}


def _rows(values: Array, ahead: Array) -> Array:
    """A timer runs out at some silence or age, so a row has those at the end of its span too."""
    starts = values[:, [SILENCE, SILENCE, AGE]] * [0, 1, 1]
    return np.hstack([values, starts + ahead[..., None]], dtype=np.float32)


def _lasted(history: History, moments: pl.DataFrame) -> Array:
    return moments.select((end.fill_null(history.now) - moment).clip(0)).to_series().to_numpy()

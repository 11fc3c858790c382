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
_LOW, _HIGH = 0.1, 0.9
# The median of n cases may be any quantile within three standard errors, or 1.5 / √n, of a half.
_MEDIAN_MARGIN, _WIDEST_MARGIN = 1.5, 0.2


class Remaining:
    def __init__(self, known: Vocabulary, moments: pl.DataFrame) -> None:
        features = known.features(known.history, moments)
        seconds, has_ended = _lasted(known.history, moments), ~moments["is_open"].to_numpy()
        ended_count = max(moments["first"].filter(has_ended).n_unique(), 1)
        self.margin = min(_MEDIAN_MARGIN / ended_count**0.5, _WIDEST_MARGIN)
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

    def quantiles(self, features: list[Feature], plain: Array) -> tuple[Array, Array, Array]:
        """The low, the median and the high. Within its margin, the median keeps to the `plain`."""
        values = matrix(features)
        goes_on = [self.trees.chances(_rows(values, edge))[:, 0] for edge in self.edges]
        ended = 1 - np.cumprod(goes_on, axis=0).T
        shares = _LOW, 0.5 - self.margin, 0.5 + self.margin, _HIGH
        low, least, most, high = np.array([np.interp(shares, it, self.edges) for it in ended]).T
        return low, plain.clip(least, most), high

    def reasons(self, features: list[Feature], medians: Array) -> pl.Series:
        """What moves the hazard at the usual time, or at the case's own if that comes first."""
        rows = _rows(matrix(features), np.minimum(medians, self.usual))
        timed = [*features, features[SILENCE], features[AGE]]
        why = self.trees.reasons(timed, rows, is_sooner := medians < self.usual)
        leads = np.select([medians == 0, is_sooner], ["May have ended", "Less to go"], "More to go")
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
    known, plain = Vocabulary(earlier), plain_medians(earlier, later)
    features = known.features(history, later, history)
    _, medians, _ = Remaining(known, learnt).quantiles(features, plain)
    # Nobody knows what is right beyond the end of the log.
    seen, truth = history.now - later["moment"].to_numpy(), _lasted(history, later)
    guesses = {"error": medians, "plain_error": plain}
    errors = {name: float(abs(np.minimum(it, seen) - truth).mean()) for name, it in guesses.items()}
    return errors | {"tried_count": later["first"].n_unique()}


def _rows(values: Array, ahead: Array) -> Array:
    """A timer runs out at some silence or age, so a row has those at the end of its span too."""
    starts = values[:, [SILENCE, AGE, AGE]] * [1, 1, 0]
    return np.hstack([values, starts + ahead[..., None]], dtype=np.float32)


def _lasted(history: History, moments: pl.DataFrame) -> Array:
    return moments.select((end.fill_null(history.now) - moment).clip(0)).to_series().to_numpy()

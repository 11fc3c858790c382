"""The chances of a case's outcomes, and that it misses a deadline."""

import numpy as np
import polars as pl

from infixdb.analysis.outcomes import OTHER
from infixdb.phrases import duration
from infixdb.prediction.boosting import LEAST_CASES, Trees, matrix
from infixdb.prediction.features import Feature, Vocabulary, commonest
from infixdb.prediction.history import History, activity, moment, time
from infixdb.trees.ranges import Array

_MOST_OUTCOMES = 8
# A case that has ended stands for no more than so many that take as long and have not.
_HIGHEST_WEIGHT = 10

step, since, due = pl.col("step"), pl.col("since"), pl.col("due")


def likeliest_outcomes(
    known: Vocabulary, outcomes: pl.DataFrame, features: list[Feature]
) -> dict[str, Array]:
    history, moments = known.history, known.history.moments()
    ended = moments.join(outcomes, "case_id", maintain_order="left")
    if ended.is_empty():
        return {}
    common = commonest(ended, pl.col("outcome"))[:_MOST_OUTCOMES]
    named = np.where(ended["outcome"].is_in(common), ended["outcome"], OTHER)
    names, labels = np.unique(named, return_inverse=True)
    # Slow outcomes are seen less often, since the end of the log hides them in the open cases.
    seen = moments["moment"].sort().search_sorted(history.now - ended["end"] + ended["moment"])
    weights = 1 / (seen / len(moments)).clip(1 / _HIGHEST_WEIGHT).to_numpy()
    learnt = known.features(history, ended)
    trees = Trees(learnt, matrix(learnt), labels, ended["first"].to_numpy(), weights)
    chances = trees.chances(matrix(features))
    return {"outcome": names[chances.argmax(axis=1)], "outcome_chance": chances.max(axis=1)}


def awaiting(
    points: pl.DataFrame, sources: tuple[str, ...], targets: tuple[str, ...]
) -> pl.DataFrame:
    """With the time `since` which a target is awaited, if it is, and that at which one `comes`."""
    is_source, is_target = activity.is_in(sources), activity.is_in(targets)
    arrives, is_other = is_target & (step >= 0), is_target & ~is_source
    # A target that overlaps the source, or is tied with it, has come in time.
    began, met = (
        pl.when(it).then(time).forward_fill() for it in (is_source & (step >= 0), is_other)
    )
    has_come = (met >= began).fill_null(False) | ((step * is_other).cum_sum() > 0)
    return points.with_columns(
        round=arrives.cum_sum(),
        since=pl.when(is_source & (step <= 0) & ~has_come).then(time).over("first"),
        comes=pl.when(arrives).then(time).shift(-1).backward_fill().over("first"),
    ).with_columns(since.cum_min().forward_fill().over("first", "round"))


def miss_chances(
    known: Vocabulary, past: pl.DataFrame, running: History, present: pl.DataFrame
) -> pl.DataFrame | None:
    """At the `present` moments of a deadline, from the `past` points whose own has passed.

    In working time a deadline has no one length, so the past cases share out the present ones'.
    """

    def features(history: History, moments: pl.DataFrame) -> list[Feature]:
        waited, left = moments.select(waited=moment - since, left=due - moment).to_numpy().T
        own = [Feature(waited, "has waited ", duration), Feature(left, "due in ", duration)]
        return known.features(history, moments) + own

    # The check may see a target as still awaited that is tied with its source.
    present = present.with_columns(since.fill_null(time))
    allowed = (present["due"] - present["since"]).sort()
    past = past.with_columns(due=since + allowed.gather(past["first"].rank("dense") % len(allowed)))
    before = pl.when(due <= running.now).then(due).otherwise(time)
    moments = History(past, running.now).moments(before=before)
    if moments["first"].n_unique() < LEAST_CASES:
        return None
    learnt, asked = features(known.history, moments), features(running, present)
    misses = (moments["comes"] > moments["due"]).fill_null(True).to_numpy()
    trees = Trees(learnt, matrix(learnt), misses, moments["first"].to_numpy())
    chances = trees.chances(rows := matrix(asked))[:, 1]
    reasons = trees.reasons(asked, rows, chances >= misses.mean())
    return present.select(
        "case_id", "rule", miss_chance=chances, seconds_left=due - moment, reason=reasons
    )

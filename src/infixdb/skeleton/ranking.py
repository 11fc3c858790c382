"""Which rules matter most: those with much evidence and few exceptions, that say much."""

from collections.abc import Mapping

import polars as pl

from infixdb.skeleton.sentences import END, START

# How much a kind of rule tells. Most of the negative ones only restate the order of the process.
_TELLING = {
    "precedence": 1.0,
    "response": 0.8,
    "not_coexistence": 0.8,
    "unknown_activity": 0.8,
    "min_count": 0.5,
}
_OTHER_KINDS = 0.4
# A rule about [start] or [end] mostly restates how the process begins and ends.
_ON_ARTIFICIAL = 0.1
# A rule with exceptions points to cases that are worth a look.
_WITH_EXCEPTIONS = 1.25
# It is less of a feat to meet what is in every case anyway.
_FOR_COMMON_TARGET = 0.3
# Every rule is granted so many exceptions, so that a few real ones hardly shake it.
_GRANTED_EXCEPTIONS = 10


def ranked_by(rules: pl.DataFrame, activities: pl.DataFrame) -> pl.DataFrame:
    """`with_interest` by a skeleton's activities, and with the `cases` that hold each source."""
    holding = dict(activities.select("activity", "case_count").rows())
    cases = pl.col("source").replace_strict(holding, default=0, return_dtype=pl.Int64)
    return with_interest(rules.with_columns(cases=cases), holding, holding.get(START, 0))


def with_interest(rules: pl.DataFrame, holding: Mapping[str, int], case_count: int) -> pl.DataFrame:
    """Add `interest` to rules (relation, source, target, confidence), and sort them by it.

    `holding` says in how many of the cases each activity is.
    """
    relation, confidence = pl.col("relation").cast(pl.String), pl.col("confidence")
    source, target = (
        pl.col(end).replace_strict(holding, default=0, return_dtype=pl.Float64)
        for end in ("source", "target")
    )
    common = target / max(case_count, 1)
    evidence = (
        # Only where the two would have met by chance is it a sign that they did not.
        pl.when(relation.str.starts_with("not_"))
        .then(source * common)
        .when(relation.is_in(["min_count", "unknown_activity"]))
        .then(case_count)
        .otherwise(source)
    )
    odds = evidence * confidence / (evidence * (1 - confidence) + _GRANTED_EXCEPTIONS)
    is_artificial = pl.any_horizontal(pl.col("source", "target").is_in([START, END]))
    interest = (
        odds.log1p()
        * relation.replace_strict(_TELLING, default=_OTHER_KINDS)
        * (1 - _FOR_COMMON_TARGET * common)
        * pl.when(confidence < 1).then(_WITH_EXCEPTIONS).otherwise(1)
        * pl.when(is_artificial).then(_ON_ARTIFICIAL).otherwise(1)
    )
    ranked = rules.with_columns(interest=interest)
    return ranked.sort(-pl.col("interest"), "relation", "source", "target")

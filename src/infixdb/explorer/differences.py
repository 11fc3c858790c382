"""Where two skeletons differ.

Their pictures cannot tell: a rule that both have may be drawn in one and implied in the other.
"""

import polars as pl

from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.ranking import ranked_by
from infixdb.skeleton.rules import SAME_RULE, worded
from infixdb.skeleton.sentences import count_sentence

_RULE = ["relation", "source", "target"]
_SYMMETRIC = ["equivalence", "not_coexistence"]


def differences(first: Skeleton, second: Skeleton) -> pl.DataFrame:
    """What holds in one only, with what matters first. Bounds on a count come after the rules."""
    sides = {"first": (first, second), "second": (second, first)}
    found = pl.concat(
        _lacking(own, other).with_columns(only_in=pl.lit(side))
        for side, (own, other) in sides.items()
    )
    # The rules of an activity that one side lacks are many, and no surprise.
    shared = list(set(first.activities["activity"]) & set(second.activities["activity"]))
    is_shared = pl.col("source").is_in(shared) & (
        pl.col("target").is_in(shared) | (pl.col("relation") == "count")
    )
    # The two wordings of one rule stand together.
    interest = pl.col("interest").fill_null(0).max().over(_RULE)
    return found.sort(~is_shared, -interest, *_RULE, "only_in").select(
        "only_in", *_RULE, "confidence", "rule"
    )


def _lacking(own: Skeleton, other: Skeleton) -> pl.DataFrame:
    """A symmetric rule comes in one direction, the one that is drawn."""
    is_mirrored = pl.col("relation").is_in(_SYMMETRIC) & (pl.col("source") > pl.col("target"))
    rules = own.rules.filter(~is_mirrored).join(other.rules, SAME_RULE, "anti")
    rules = worded(ranked_by(rules, own.activities), own.settings)
    bounds = ["activity", "min_allowed", "max_allowed"]
    counts = own.activities.join(other.activities, bounds, "anti").select(bounds)
    counts = counts.select(
        relation=pl.lit("count"),
        source="activity",
        target=pl.format("{}..{}", *bounds[1:]),
        rule=pl.Series([count_sentence(*it) for it in counts.rows()], dtype=pl.String),
    )
    return pl.concat([rules, counts], how="diagonal")

"""Where two skeletons differ.

Their pictures cannot tell: a rule that both have may be drawn in one and implied in the other.
"""

import polars as pl

from infixdb.skeleton.model import Skeleton

_RULE = ["relation", "source", "target"]
_SYMMETRIC = ["equivalence", "not_coexistence"]


def differences(first: Skeleton, second: Skeleton) -> pl.DataFrame:
    """What holds in one only: the bounds on an activity's count, and then the rules."""
    sides = {"first": (first, second), "second": (second, first)}
    found = pl.concat(
        _held(own).join(_held(other), _RULE, "anti").with_columns(only_in=pl.lit(side))
        for side, (own, other) in sides.items()
    )
    # The rules of an activity that one side lacks are many, and no surprise.
    shared = list(set(first.activities["activity"]) & set(second.activities["activity"]))
    is_about_shared = pl.all_horizontal(pl.col("source", "target").is_in(shared))
    is_rule = pl.col("relation") != "count"
    return found.select("only_in", pl.exclude("only_in")).sort(
        is_rule, is_rule & ~is_about_shared, "source", "relation", "only_in", "target"
    )


def _held(skeleton: Skeleton) -> pl.DataFrame:
    """A symmetric rule comes in one direction, the one that is drawn."""
    span = pl.format("{}..{}", "min_allowed", "max_allowed")
    bounds = skeleton.activities.select(relation=pl.lit("count"), source="activity", target=span)
    is_mirrored = pl.col("relation").is_in(_SYMMETRIC) & (pl.col("source") > pl.col("target"))
    return pl.concat([bounds, skeleton.rules.filter(~is_mirrored)], how="diagonal")

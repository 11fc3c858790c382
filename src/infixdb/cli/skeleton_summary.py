"""A skeleton's rules as text for a terminal."""

from typing import Any

import polars as pl

from infixdb.cli import output
from infixdb.phrases import percent
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.rules import ranking, worded
from infixdb.skeleton.sentences import END
from infixdb.skeleton.settings import ViewOptions

_HEADINGS = {
    "response": "What must follow",
    "precedence": "What must come first",
    "not_coexistence": "What excludes each other",
    "not_response": "What must not follow",
    "not_precedence": "What must not come first",
}


def print_skeleton(skeleton: Skeleton, limit: int, **shown: Any) -> None:
    """The reduced rules as sentences: of each kind, the `limit` that matter most."""
    nodes, ranked = ranking(skeleton, ViewOptions.as_written(**shown))
    output.heading(str(skeleton))
    for (relation,), rules in ranked.group_by("relation", maintain_order=True):
        first = (
            worded(rules.head(limit), skeleton.settings)
            .select("cases", "confidence", "rule")
            .rows()
        )
        rows = [(cases, percent(share), rule) for cases, share, rule in first]
        output.section(_HEADINGS[relation], ("cases", "confidence", "rule"), rows, len(rules))
    _print_classes(nodes, limit)


def _print_classes(nodes: pl.DataFrame, limit: int) -> None:
    classes = (
        nodes.group_by("representative")
        .agg(pl.col("case_count").max(), pl.col("activity").sort())
        .filter(pl.col("activity").list.set_difference([END]).list.len() > 1)
        .sort(-pl.col("case_count"), "representative")
    )
    rows = [(cases, ", ".join(members)) for _, cases, members in classes.head(limit).rows()]
    output.section("What occurs equally often", ("cases", "activities"), rows, len(classes))

"""A skeleton's rules as text for a terminal."""

from typing import Any

import polars as pl

from infixdb.cli import output
from infixdb.phrases import percent
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.rules import END, START
from infixdb.skeleton.sentences import sentence

_HEADINGS = {
    "response": "What must follow",
    "precedence": "What must come first",
    "not_coexistence": "What excludes each other",
    "not_response": "What must not follow",
    "not_precedence": "What must not come first",
}


def print_skeleton(skeleton: Skeleton, limit: int, **shown: Any) -> None:
    """The reduced rules as sentences: of each kind, the `limit` that concern the most cases."""
    view = skeleton.view(**shown)
    output.heading(str(skeleton))
    _print_classes(view.nodes, limit)
    reach = view.nodes.select(source="activity", cases="case_count")
    edges = view.edges if skeleton.settings.boundary else view.edges.filter(~_goes_without_saying())
    edges = edges.join(reach, "source").sort(-pl.col("cases"), "source", "target")
    for relation, heading in _HEADINGS.items():
        rules = edges.filter(relation=relation).select("cases", "source", "target", "confidence")
        rows = [
            (cases, percent(share), sentence(relation, source, target, share, skeleton.settings))
            for cases, source, target, share in rules.head(limit).rows()
        ]
        output.section(heading, ("cases", "confidence", "rule"), rows, len(rules))


def _print_classes(nodes: pl.DataFrame, limit: int) -> None:
    classes = (
        nodes.group_by("representative")
        .agg(pl.col("case_count").max(), pl.col("activity").sort())
        .filter(pl.col("activity").list.set_difference([END]).list.len() > 1)
        .sort(-pl.col("case_count"), "representative")
    )
    rows = [(cases, ", ".join(members)) for _, cases, members in classes.head(limit).rows()]
    output.section("What occurs equally often", ("cases", "activities"), rows, len(classes))


def _goes_without_saying() -> pl.Expr:
    """Rules that only say that [start] comes first and [end] last."""
    is_negative = pl.col("relation").str.starts_with("not_")
    return pl.col("target").is_in([START, END]) | is_negative & pl.col("source").is_in([START, END])

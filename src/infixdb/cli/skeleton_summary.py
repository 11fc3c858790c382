"""A skeleton's rules, and the outcome of a check, as text for a terminal."""

from collections.abc import Sequence

import click
import polars as pl

from infixdb.cli import output
from infixdb.phrases import counted, percent
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.rules import END, START
from infixdb.skeleton.sentences import sentence
from infixdb.skeleton.view import View
from infixdb.storage.store import Store

_HEADINGS = {
    "response": "What must follow",
    "precedence": "What must come first",
    "not_coexistence": "What excludes each other",
    "not_response": "What must not follow",
    "not_precedence": "What must not come first",
}


def print_skeleton(skeleton: Skeleton, limit: int, view: View | None = None) -> None:
    """The reduced rules as sentences: of each kind, the `limit` that concern the most cases."""
    view = view or skeleton.view()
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
        _print_section(heading, ("cases", "confidence", "rule"), rows, len(rules))


def print_check(store: Store, limit: int) -> None:
    """How many cases fit, and the `limit` rules broken most, after `check` or `classify`."""
    with store.session() as session:
        fitting, deviating, excluded = session.row("skeleton/verdicts").values()
        broken = session.query("skeleton/most_broken", limit=limit).fetchall()
    checked = fitting + deviating
    share = f" ({percent(fitting / checked)})" if checked else ""
    output.heading(f"Fitting: {fitting:,} of {counted(checked, 'case')}{share}")
    if excluded:
        click.echo(f"The skeleton's filter excludes {counted(excluded, 'other case')}.")
    rows = [(cases, percent(cases / checked), rule) for rule, cases, _ in broken]
    total = broken[0][-1] if broken else 0
    _print_section("Rules broken most", ("cases", "share", "rule"), rows, total)


def _print_classes(nodes: pl.DataFrame, limit: int) -> None:
    classes = (
        nodes.group_by("representative")
        .agg(pl.col("case_count").max(), pl.col("activity").sort())
        .filter(pl.col("activity").list.set_difference([END]).list.len() > 1)
        .sort(-pl.col("case_count"), "representative")
    )
    rows = [(cases, ", ".join(members)) for _, cases, members in classes.head(limit).rows()]
    _print_section("What occurs equally often", ("cases", "activities"), rows, len(classes))


def _print_section(
    heading: str, header: Sequence[str], rows: Sequence[Sequence[object]], total: int
) -> None:
    if rows:
        output.heading(heading)
        output.table(header, rows)
        if total > len(rows):
            click.echo(f"  ... and {total - len(rows):,} more")


def _goes_without_saying() -> pl.Expr:
    """Rules that only say that [start] comes first and [end] last."""
    is_negative = pl.col("relation").str.starts_with("not_")
    return pl.col("target").is_in([START, END]) | is_negative & pl.col("source").is_in([START, END])

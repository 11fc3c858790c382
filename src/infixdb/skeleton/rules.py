"""A log skeleton as plain data."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from infixdb.options import taking
from infixdb.phrases import counted
from infixdb.skeleton.ranking import ranked_by
from infixdb.skeleton.sentences import END, START, sentence
from infixdb.skeleton.settings import Settings, ViewOptions
from infixdb.skeleton.view import SkeletonView, coded_view

# The keys on which two skeletons have one rule. One that always holds is not one that usually does.
SAME_RULE: list[str | pl.Expr] = ["relation", "source", "target", pl.col("confidence") == 1]


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """The rules that a log obeys. It does not depend on the database that it came from.

    `activities` and `rules` have the columns of `skeleton_activities` and `skeleton_relations`.
    """

    activities: pl.DataFrame
    # The rules with enums for their texts, in a quarter of the memory.
    coded: pl.DataFrame
    settings: Settings

    @cached_property
    def rules(self) -> pl.DataFrame:
        return as_text(self.coded)

    @property
    def case_count(self) -> int:
        """How many cases it was learnt from."""
        return int(self.activities.filter(activity=START)["total"].sum())

    @taking(ViewOptions)
    def view(self, *, options: ViewOptions) -> SkeletonView:
        """What is worth showing: the rules that no other outranks or implies."""
        view = coded_view(self.activities, self.coded, options)
        return SkeletonView(view.nodes, as_text(view.edges))

    @taking(ViewOptions)
    def ranked(self, *, options: ViewOptions) -> pl.DataFrame:
        """The rules of the view, with what matters first. Adds `rule`, `cases` and `interest`."""
        return worded(ranking(self, options)[1], self.settings)

    def __str__(self) -> str:
        real = self.activities.filter(~pl.col("activity").is_in([START, END]))
        settings = f" ({self.settings})" if str(self.settings) else ""
        return (
            f"Log skeleton of {counted(self.case_count, 'case')}{settings}: "
            f"{counted(len(real), 'activity', 'activities')}, {counted(len(self.coded), 'rule')}"
        )

    def __repr__(self) -> str:
        return f"<{self}>"


def as_text(rules: pl.DataFrame) -> pl.DataFrame:
    return rules.cast(dict.fromkeys(("relation", "source", "target"), pl.String))


def ranking(skeleton: Rules, options: ViewOptions) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The view's nodes, and what `ranked` gives, still coded and without the words."""
    view = coded_view(skeleton.activities, skeleton.coded, options)
    edges = view.edges
    if not skeleton.settings.boundary:
        edges = edges.filter(~_goes_without_saying())
    return view.nodes, ranked_by(edges, skeleton.activities)


def worded(rules: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    rules = as_text(rules)
    words = [sentence(kind, a, b, share, settings) for kind, a, b, share, *_ in rules.iter_rows()]
    return rules.insert_column(4, pl.Series("rule", words, pl.String))


def _goes_without_saying() -> pl.Expr:
    """Rules that only say that [start] comes first and [end] last."""
    is_negative = pl.col("relation").cast(pl.String).str.starts_with("not_")
    return pl.col("target").is_in([START, END]) | is_negative & pl.col("source").is_in([START, END])

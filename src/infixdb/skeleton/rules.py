"""A log skeleton as plain data."""

from dataclasses import dataclass

import polars as pl

from infixdb.options import taking
from infixdb.phrases import counted
from infixdb.skeleton.ranking import ranked_by
from infixdb.skeleton.sentences import END, START, sentence
from infixdb.skeleton.settings import Settings, ViewOptions
from infixdb.skeleton.view import View, view_of


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """The rules that a log obeys. It does not depend on the database that it came from.

    `activities` and `rules` have the columns of `skeleton_activities` and `skeleton_relations`.
    """

    activities: pl.DataFrame
    rules: pl.DataFrame
    settings: Settings

    @property
    def case_count(self) -> int:
        """How many cases it was learnt from."""
        return int(self.activities.filter(activity=START)["total"].sum())

    @taking(ViewOptions)
    def view(self, *, options: ViewOptions) -> View:
        """What is worth showing: the rules that no other outranks or implies."""
        return view_of(self.activities, self.rules, options)

    @taking(ViewOptions)
    def ranked(self, *, options: ViewOptions) -> pl.DataFrame:
        """The rules of the view, with what matters first. Adds `rule`, `cases` and `interest`."""
        edges = view_of(self.activities, self.rules, options).edges
        if not self.settings.boundary:
            edges = edges.filter(~_goes_without_saying())
        words = [sentence(kind, a, b, share, self.settings) for kind, a, b, share in edges.rows()]
        return ranked_by(
            edges.with_columns(rule=pl.Series(words, dtype=pl.String)), self.activities
        )

    def __str__(self) -> str:
        real = self.activities.filter(~pl.col("activity").is_in([START, END]))
        settings = f" ({self.settings})" if str(self.settings) else ""
        return (
            f"Log skeleton of {counted(self.case_count, 'case')}{settings}: "
            f"{counted(len(real), 'activity', 'activities')}, {counted(len(self.rules), 'rule')}"
        )

    def __repr__(self) -> str:
        return f"<{self}>"


def _goes_without_saying() -> pl.Expr:
    """Rules that only say that [start] comes first and [end] last."""
    is_negative = pl.col("relation").str.starts_with("not_")
    return pl.col("target").is_in([START, END]) | is_negative & pl.col("source").is_in([START, END])

"""A log skeleton as plain data."""

from dataclasses import dataclass

import polars as pl

from infixdb.options import taking
from infixdb.phrases import counted
from infixdb.skeleton.settings import Settings, ViewOptions
from infixdb.skeleton.view import View, view_of

START, END = "[start]", "[end]"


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

    def __str__(self) -> str:
        real = self.activities.filter(~pl.col("activity").is_in([START, END]))
        settings = f" ({self.settings})" if str(self.settings) else ""
        return (
            f"Log skeleton of {counted(self.case_count, 'case')}{settings}: "
            f"{counted(len(real), 'activity', 'activities')}, {counted(len(self.rules), 'rule')}"
        )

    def __repr__(self) -> str:
        return f"<{self}>"

"""A log skeleton as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from infixdb.phrases import counted
from infixdb.skeleton.settings import Settings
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

    def view(
        self,
        *,
        activities: Sequence[str] | None = None,
        relations: Sequence[str] | None = None,
        neighbours: bool = False,
    ) -> View:
        """What to show of these activities and relations, by default of all.

        With `neighbours`, also the activities that a rule ties directly to the chosen ones.
        """
        return view_of(self.activities, self.rules, activities, relations, neighbours)

    def __str__(self) -> str:
        real = self.activities.filter(~pl.col("activity").is_in([START, END]))
        settings = f" ({self.settings})" if str(self.settings) else ""
        return (
            f"Log skeleton of {counted(self.case_count, 'case')}{settings}: "
            f"{counted(len(real), 'activity', 'activities')}, {counted(len(self.rules), 'rule')}"
        )

    def __repr__(self) -> str:
        return f"<{self}>"

"""A log skeleton as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from infixdb.phrases import counted
from infixdb.skeleton.settings import Settings
from infixdb.skeleton.view import View, view_of

if TYPE_CHECKING:
    from infixdb.pictures.svg import Picture

START, END = "[start]", "[end]"


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton:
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

    def draw(self, **options: Any) -> "Picture":
        """The log skeleton graph. It takes the options of `view`, and `hyper_arcs=False`."""
        from infixdb.pictures.skeleton import skeleton_picture
        from infixdb.pictures.skeleton_graph import graph_of

        return skeleton_picture(graph_of(self, **options))

    def to_dot(self, **options: Any) -> str:
        """The same graph as `draw` gives, in Graphviz's DOT language."""
        from infixdb.pictures.dot import to_dot
        from infixdb.pictures.skeleton_graph import graph_of

        return to_dot(graph_of(self, **options))

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __str__(self) -> str:
        real = self.activities.filter(~pl.col("activity").is_in([START, END]))
        settings = f" ({self.settings})" if str(self.settings) else ""
        return (
            f"Log skeleton of {counted(self.case_count, 'case')}{settings}: "
            f"{counted(len(real), 'activity', 'activities')}, {counted(len(self.rules), 'rule')}"
        )

    def __repr__(self) -> str:
        return f"<{self}>"

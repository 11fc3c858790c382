"""A log skeleton as users get it: its rules, and their picture."""

from typing import Any

from infixdb.pictures.svg import Picture
from infixdb.skeleton.dot import to_dot
from infixdb.skeleton.graph import graph_of
from infixdb.skeleton.picture import skeleton_picture
from infixdb.skeleton.rules import Rules


class Skeleton(Rules):
    def draw(self, **options: Any) -> Picture:
        """The log skeleton graph. It takes the options of `view`, and `hyper_arcs=False`."""
        return skeleton_picture(graph_of(self, **options))

    def to_dot(self, **options: Any) -> str:
        """The same graph as `draw` gives, in Graphviz's DOT language."""
        return to_dot(graph_of(self, **options))

    def _repr_svg_(self) -> str:
        return self.draw().svg

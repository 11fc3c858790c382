"""A log skeleton as users get it: its rules, and their picture."""

from os import PathLike

from infixdb.options import taking
from infixdb.pictures.svg import Picture
from infixdb.skeleton.dot import to_dot
from infixdb.skeleton.graph import graph_of
from infixdb.skeleton.picture import skeleton_picture
from infixdb.skeleton.rules import Rules
from infixdb.skeleton.settings import GraphOptions


class Skeleton(Rules):
    @taking(GraphOptions)
    def draw(self, *, options: GraphOptions) -> Picture:
        """The log skeleton graph."""
        return skeleton_picture(graph_of(self, options))

    @taking(GraphOptions)
    def to_dot(self, *, options: GraphOptions) -> str:
        """The same graph as `draw` gives, in Graphviz's DOT language."""
        return to_dot(graph_of(self, options))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as a TOML file to edit, and to give to `check`."""
        from infixdb.skeleton.rules_file import save_rules

        save_rules(self, path, None)

    def _repr_svg_(self) -> str:
        return self.draw().svg

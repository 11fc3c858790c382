"""A labelled Petri net. Places are numbers, and a marking names a place once per token."""

from collections.abc import Collection
from typing import NamedTuple, TypeAlias

from infixdb.trees.tree import Leaf

Places: TypeAlias = tuple[int, ...]  # sorted


class Transition(NamedTuple):
    label: Leaf | None  # None if it is silent
    takes: Places
    gives: Places


class Net(NamedTuple):
    transitions: tuple[Transition, ...]
    initial: Places
    final: Places

    def without(self, places: Collection[int]) -> "Net":
        """Places only restrict, so this net has all the runs of the original, and maybe more."""

        def kept(tokens: Places) -> Places:
            return tuple(place for place in tokens if place not in places)

        transitions = (Transition(t.label, kept(t.takes), kept(t.gives)) for t in self.transitions)
        return Net(tuple(transitions), kept(self.initial), kept(self.final))

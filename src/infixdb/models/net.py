"""A labelled Petri net. Places are numbers, and a marking names a place once per token."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeAlias

from infixdb.errors import SourceError
from infixdb.trees.tree import Leaf

MAX_TOKENS = 10_000

Places: TypeAlias = tuple[int, ...]  # sorted


class Transition(NamedTuple):
    label: Leaf | None  # None if it is silent
    takes: Places
    gives: Places


class Net(NamedTuple):
    transitions: tuple[Transition, ...]
    initial: Places
    final: Places

    @property
    def places(self) -> list[int]:
        sides = (t.takes + t.gives for t in self.transitions)
        return sorted({*self.initial, *self.final}.union(*sides))

    def with_marked_ends(self) -> "Net":
        """Other tools take an empty marking for a missing one. A token that stays fills both."""
        if self.initial and self.final:
            return self
        stays = max(self.places, default=0) + 1
        return Net(self.transitions, (*self.initial, stays), (*self.final, stays))

    def without(self, places: Collection[int]) -> "Net":
        """Places only restrict, so this net has all the runs of the original, and maybe more."""

        def kept(tokens: Places) -> Places:
            return tuple(place for place in tokens if place not in places)

        transitions = (Transition(t.label, kept(t.takes), kept(t.gives)) for t in self.transitions)
        return Net(tuple(transitions), kept(self.initial), kept(self.final))


def tokens(counts: Iterable[tuple[int, int]]) -> Places:
    """From places, each with a number of tokens."""
    found: Counter[int] = Counter()
    for place, count in counts:
        found[place] += count
    if found.total() > MAX_TOKENS:
        raise SourceError(f"The model has a marking or arc of over {MAX_TOKENS:,} tokens.")
    return tuple(sorted(found.elements()))


def refuse_special_arcs(kinds: Iterable[str | None]) -> None:
    if not {None, "", "normal"}.issuperset(kinds):
        raise SourceError("The model has reset or inhibitor arcs. Only plain arcs are supported.")

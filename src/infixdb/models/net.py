"""A labelled Petri net. Places are numbers, and a marking names a place once per token."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeAlias, TypeVar

from infixdb.errors import SourceError
from infixdb.trees.tree import Leaf

# A marking lists each token.
MAX_TOKENS = 10_000

Places: TypeAlias = tuple[int, ...]  # sorted
_Vertex = TypeVar("_Vertex")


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

    @property
    def activities(self) -> set[str]:
        return {t.label.activity for t in self.transitions if t.label}

    def without(self, places: Collection[int]) -> "Net":
        """Places only restrict, so this net has all the runs of the original, and maybe more."""

        def kept(tokens: Places) -> Places:
            return tuple(place for place in tokens if place not in places)

        transitions = (Transition(t.label, kept(t.takes), kept(t.gives)) for t in self.transitions)
        return Net(tuple(transitions), kept(self.initial), kept(self.final))


def reached(
    sources: Iterable[_Vertex], onward: Callable[[_Vertex], Iterable[_Vertex]]
) -> set[_Vertex]:
    """In any number of steps through a graph, such as that of a net's markings."""
    found = set(sources)
    waiting = list(found)
    while waiting:
        for target in onward(waiting.pop()):
            if target not in found:
                found.add(target)
                waiting.append(target)
    return found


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

"""The complete runs of a net, as a graph of markings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

from infixdb.models.net import Net, Places
from infixdb.trees.tree import END, START, Leaf

States: TypeAlias = frozenset[int]
Edges: TypeAlias = Mapping[int, list[int]]

# The states before [start] and after [end]. Markings count from 0.
_BEFORE, _AFTER = -1, -2


class Runs:
    """Every path through `states` is a fragment of a complete run from [start] to [end].

    If the net has more than `max_states` markings, the graph has only some of its runs.
    """

    def __init__(self, net: Net, max_states: int) -> None:
        self.is_complete = True
        # The places in which tokens were seen to pile up.
        self.crowded: list[int] = []
        self._edges: dict[Leaf | None, dict[int, list[int]]] = defaultdict(dict)
        self._explore(net, max_states)
        backwards = defaultdict(list)
        for edges in self._edges.values():
            for source, targets in edges.items():
                for target in targets:
                    backwards[target].append(source)
        self.states = _reachable([_AFTER], backwards) if _AFTER in backwards else frozenset()
        self.after = lru_cache(maxsize=1024)(self._after)

    def _after(self, states: States, label: Leaf) -> States:
        """Where the net can be once it has performed `label`, and any silent steps after it."""
        edges = self._edges[label]
        targets = (target for source in edges.keys() & states for target in edges[source])
        return _reachable(targets, self._edges[None]) & self.states

    def _explore(self, net: Net, max_states: int) -> None:
        # A marking is one integer, with a field per place. Each field has a spare top bit, which
        # a subtraction clears exactly where tokens are lacking.
        arcs = [net.initial, net.final, *(side for _, *sides in net.transitions for side in sides)]
        width = ((max_states + 1) * max(map(len, arcs))).bit_length() + 1
        offsets = {place: width * index for index, place in enumerate(set().union(*arcs))}

        def packed(places: Places) -> int:
            return sum(1 << offsets[place] for place in places)

        spare = packed(tuple(offsets)) << (width - 1)
        moves = [(self._edges[t.label], packed(t.takes), packed(t.gives)) for t in net.transitions]
        markings = [packed(net.initial)]
        numbers = {markings[0]: 0}
        seen = 0
        for source, marking in enumerate(markings):
            seen |= marking
            guarded = marking | spare
            for edges, takes, gives in moves:
                if (guarded - takes) & spare != spare:
                    continue
                following = marking - takes + gives
                if following not in numbers:
                    if len(markings) >= max_states:
                        self.is_complete = False
                        continue
                    numbers[following] = len(markings)
                    markings.append(following)
                edges.setdefault(source, []).append(numbers[following])
        self._edges[START][_BEFORE] = [0]
        if packed(net.final) in numbers:
            self._edges[END][numbers[packed(net.final)]] = [_AFTER]
        self.crowded = [place for place, at in offsets.items() if (seen >> at) % (1 << width) > 1]


def _reachable(sources: Iterable[int], edges: Edges) -> States:
    found = set(sources)
    waiting = list(found)
    while waiting:
        for target in edges.get(waiting.pop(), ()):
            if target not in found:
                found.add(target)
                waiting.append(target)
    return frozenset(found)

"""The complete runs of a net, as a graph of markings."""

from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias

from infixdb.errors import SourceError
from infixdb.models.markings import Markings
from infixdb.models.net import Net, reached
from infixdb.trees.tree import END, GAP, START, Leaf

States: TypeAlias = frozenset[int]

# The states before [start] and after [end]. Markings count from 0.
_BEFORE, _AFTER = -1, -2


class NoRunError(SourceError):
    def __init__(self) -> None:
        super().__init__(
            "The model has no complete run: its final marking cannot be reached. Check its "
            "initial and final markings, or its gateways."
        )


class Runs:
    """Every path through `states` is a fragment of a complete run from [start] to [end].

    If the net has more than `max_states` markings, the graph has only some of its runs.
    """

    def __init__(self, net: Net, max_states: int) -> None:
        self.is_complete = True
        # The places in which tokens were seen to pile up.
        self.crowded: list[int] = []
        self.edges: dict[Leaf | None, dict[int, list[int]]] = defaultdict(dict)
        self._explore(net, max_states)
        backwards, self._forwards = defaultdict(list), defaultdict[int, list[int]](list)
        for edges in self.edges.values():
            for source, targets in edges.items():
                self._forwards[source] += targets
                for target in targets:
                    backwards[target].append(source)
        ends = [_AFTER] if _AFTER in backwards else []
        self.states = frozenset(reached(ends, backwards.__getitem__))
        self.after = lru_cache(maxsize=1024)(self._after)

    def _after(self, states: States, label: Leaf) -> States:
        """Where the net can be once it has performed `label`, and any silent steps after it."""
        if label == GAP:
            return self.states & reached(states, self._forwards.__getitem__)
        edges, silent = self.edges[label], self.edges[None]
        targets = (target for source in edges.keys() & states for target in edges[source])
        return self.states & reached(targets, lambda state: silent.get(state, ()))

    def _explore(self, net: Net, max_states: int) -> None:
        markings = Markings(net, max_states)
        found, numbers = [markings.initial], {markings.initial: 0}
        seen = 0
        for source, marking in enumerate(found):
            seen |= marking
            for label, following in markings.steps(marking):
                if following not in numbers:
                    if len(found) >= max_states:
                        self.is_complete = False
                        continue
                    numbers[following] = len(found)
                    found.append(following)
                self.edges[label].setdefault(source, []).append(numbers[following])
        self.edges[START][_BEFORE] = [0]
        if markings.final in numbers:
            self.edges[END][numbers[markings.final]] = [_AFTER]
        self.crowded = markings.crowded(seen)

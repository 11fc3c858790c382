"""The orderings of a pattern, and the search for one that a model lacks."""

from collections.abc import Iterator
from typing import NamedTuple

from infixdb.models.runs import Runs, States
from infixdb.trees.tree import Leaf, Operator, Tree, units_of

# A state holds a set of markings. Past this many on average, the states alone bound no time.
_MARKINGS_PER_STATE = 100


class TooManyOrderingsError(Exception):
    """The search reached its bound."""


class _PatternStep(NamedTuple):
    label: Leaf
    waits_for: int  # a bit per step
    repeats: bool


class Orderings:
    """A pattern as a partial order of steps. A state is the set of steps done, as bits."""

    def __init__(self, pattern: Tree) -> None:
        self._steps: list[_PatternStep] = []
        # For each step, where its part of the root sequence ends, and the labels in that part.
        self._parts: list[tuple[int, frozenset[Leaf]]] = []
        before = 0
        for part in units_of(pattern):
            before = self._add(part, before)
            added = self._steps[len(self._parts) :]
            self._parts += [(len(self._steps), frozenset(it.label for it in added))] * len(added)
        self.labels = frozenset(step.label for step in self._steps)

    def lacking(self, runs: Runs, max_states: int) -> list[Leaf] | None:
        """The beginning of an ordering that is no fragment of a run, or None if there is none.

        Orderings that have done the same steps and left the net in the same states are one, so n
        concurrent activities take about 2^n states rather than n!.
        """
        start = (0, runs.states)
        came_from: dict[tuple[int, States], tuple[tuple[int, States], Leaf]] = {}
        waiting, work = [start], 0
        while waiting:
            done, states = state = waiting.pop()
            for label, then_done in self._moves(done, states, runs):
                following = (then_done, runs.after(states, label))
                if not following[1]:
                    path = [label]
                    while state != start:
                        state, earlier = came_from[state]
                        path.append(earlier)
                    return path[::-1]
                work += len(following[1])
                if following not in came_from:
                    came_from[following] = (state, label)
                    waiting.append(following)
            if len(came_from) > max_states or work > _MARKINGS_PER_STATE * max_states:
                raise TooManyOrderingsError
        return None

    def _moves(self, done: int, states: States, runs: Runs) -> Iterator[tuple[Leaf, int]]:
        to_do = ~done
        if (first := (to_do & (done + 1)).bit_length() - 1) == len(self._steps):
            return
        stop, labels = self._parts[first]
        # Where no step of the part moves the net, as in a loop of any order, one ordering will do.
        if all(runs.after(states, label) == states for label in labels):
            stop = first + 1
        for index in range(first, stop):
            step = self._steps[index]
            if to_do >> index & 1 and not step.waits_for & to_do:
                yield step.label, done | 1 << index
                if step.repeats:
                    yield step.label, done

    def _add(self, tree: Tree, waits_for: int) -> int:
        """Add the steps of a subtree, and return their bits."""
        first = len(self._steps)
        if isinstance(tree, Leaf):
            label = tree._replace(is_loop=False)
            self._steps.append(_PatternStep(label, waits_for, repeats=False))
            if tree.is_loop:
                self._steps.append(_PatternStep(label, 1 << first, repeats=True))
        else:
            previous, its_steps = None, 0
            for child in tree.children:
                # Equal concurrent leaves are interchangeable, so one order of them is enough.
                follows = tree.operator is Operator.SEQUENCE or child == previous
                its_steps = self._add(child, its_steps if follows and previous else waits_for)
                previous = child
        return (1 << len(self._steps)) - (1 << first)

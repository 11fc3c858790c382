"""Whether a net can perform a pattern: yes, no, or unknown within a bound, but never a guess."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from infixdb.models.net import Net
from infixdb.models.orderings import Orderings, TooManyOrderingsError
from infixdb.models.reduction import reduced
from infixdb.models.runs import NoRunError, Runs
from infixdb.trees.tree import END, GAP, START, Leaf, Tree


class Verdict(NamedTuple):
    fits: bool | None
    reason: str | None = None


class Judge:
    def __init__(self, net: Net, max_states: int) -> None:
        self.labels = {START, END, GAP, *(t.label for t in net.transitions if t.label)}
        self.net, self.max_states = reduced(net, self.labels), max_states
        self.runs = Runs(self.net, max_states)
        if self.runs.is_complete and not self.runs.states:
            raise NoRunError
        self._runs_of = lru_cache(maxsize=4)(lambda net: Runs(net, max_states))

    def verdict(self, pattern: Tree) -> Verdict:
        orderings = Orderings(pattern)
        if unknown := sorted(leaf.activity for leaf in orderings.labels - self.labels):
            return Verdict(False, f"The model has no {', '.join(map(repr, unknown))}.")
        for runs, only_real_runs in self._graphs(orderings.labels):
            with suppress(TooManyOrderingsError):
                lacking = orderings.lacking(runs, self.max_states)
                if lacking is None and only_real_runs:
                    return Verdict(True)
                if lacking is not None and runs.is_complete:
                    return Verdict(False, _no_run_has(lacking))
        problem = (
            "The pattern has too many orderings to try"
            if self.runs.is_complete
            else "The model has too many states to search"
        )
        return Verdict(None, f"{problem} within max_states = {self.max_states:,}.")

    def _graphs(self, labels: frozenset[Leaf]) -> Iterator[tuple[Runs, bool]]:
        """Graphs to search, cheapest first, and whether each has only runs that the net has."""
        yield self.runs, True
        if not self.runs.is_complete and self.runs.crowded:
            yield self._relaxed, False
        smaller = reduced(self.net, labels)
        if len(smaller.transitions) < len(self.net.transitions):
            yield self._runs_of(smaller), True

    @cached_property
    def _relaxed(self) -> Runs:
        """Without the places in which tokens pile up, an unbounded net is often finite."""
        return Runs(self.net.without(self.runs.crowded), self.max_states)


def _no_run_has(steps: list[Leaf]) -> str:
    named = (step for step in steps if step not in (START, END))
    names = ", ".join("..." if step == GAP else repr(step.activity) for step in named)
    verb = {
        (False, False): "has",
        (True, False): "starts with",
        (False, True): "ends with",
        (True, True): "consists of",
    }[steps[0] == START, steps[-1] == END]
    in_a_row = verb == "has" and len(steps) > 1 and GAP not in steps
    return f"No run {verb} {names}{' in a row' * in_a_row}."

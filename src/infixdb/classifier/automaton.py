"""An automaton of the process, from which the distance of a case is measured.

The prefixes of the traces form a tree. Most travelled first, each node is merged into the state
whose future is most like its own, or else becomes a state. Statistics alone would merge states
that differ only far ahead, so no merge may join a past and a future that break a rule together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from math import inf, lgamma
from typing import NamedTuple, TypeAlias

from infixdb.models.net import Net, Transition
from infixdb.trees.tree import Leaf

Trace: TypeAlias = tuple[str, ...]

MAX_STATES = 1200
# The prior count of each step from a state. It is small, since most steps are impossible.
_PRIOR = 0.05
# Futures are compared over so many steps, and differ if the log odds at some node say so much.
_DEPTH, _DIFFERENT = 4, 6
# A node of fewer traces cannot show that it is a state of its own.
_FEW_TRACES = 3
# A step that is so much rarer than the commonest from its state is noise that broke no rule.
_RARE = 0.03


class Between(NamedTuple):
    """A rule of that family. None is the start as a source, and the end as a target."""

    source: str | None
    target: str | None
    witnesses: Sequence[str]


@dataclass(slots=True, eq=False)
class _Node:
    """Its step None is the end of a trace."""

    counts: dict[str | None, int] = field(default_factory=dict)
    after: dict[str | None, "_Node"] = field(default_factory=dict)
    total: int = 0
    # Rules as bits: those whose source has had no witness since, on some trace that leads here,
    waiting: int = 0
    # and those whose target comes before any witness, on some trace from here.
    due: int = 0
    state: int | None = None


def automaton(traces: Counter[Trace], rules: Iterable[Between]) -> Net:
    """As a net with one token. Place 0 is the final one."""
    width = len(set().union(*traces)) + 1
    states = _merged(_prefix_tree(traces, list(rules)), width)
    transitions = []
    for place, node in enumerate(states, 1):
        least = _RARE * max(node.counts.values())
        for step, following in node.after.items():
            if node.counts[step] < least:
                continue
            if step is None:
                transitions.append(Transition(None, (place,), (0,)))
            elif following.state is not None:
                transitions.append(Transition(Leaf(step), (place,), (following.state + 1,)))
    return Net(tuple(transitions), (1,), (0,))


def _prefix_tree(traces: Counter[Trace], rules: list[Between]) -> _Node:
    sources, targets, witnesses = (defaultdict[str | None, int](int) for _ in range(3))
    for number, rule in enumerate(rules):
        sources[rule.source] |= 1 << number
        targets[rule.target] |= 1 << number
        for witness in rule.witnesses:
            witnesses[witness] |= 1 << number
    root, nodes = _Node(), []
    broken = 0
    for trace, count in sorted(traces.items()):
        node, waiting, due, path = root, sources[None], 0, []
        for step in (*trace, None):
            path.append((node, step))
            node.total += count
            node.counts[step] = node.counts.get(step, 0) + count
            node.waiting = waiting
            broken |= waiting & targets[step]
            waiting = waiting & ~witnesses[step] | sources[step]
            if step not in node.after:
                nodes.append(node)
                node.after[step] = _Node()
            node = node.after[step]
        for node, step in reversed(path):
            due = due & ~witnesses[step] | targets[step]
            node.due |= due
    # An ordering of overlapping instances can break a rule that its case obeys.
    for node in nodes:
        node.waiting &= ~broken
    return root


def _merged(root: _Node, width: int) -> list[_Node]:
    states: list[_Node] = []
    taking: dict[str | None, list[_Node]] = defaultdict(list)
    frontier: list[tuple[int, int, str]] = []

    def offer(state: _Node, step: str | None) -> None:
        if step is not None and state.state is not None and state.after[step].state is None:
            heappush(frontier, (-state.counts[step], state.state, step))

    def promote(node: _Node) -> None:
        node.state = len(states)
        states.append(node)
        for step in node.counts:
            taking[step].append(node)
            offer(node, step)

    def fold(state: _Node, node: _Node) -> None:
        pairs = [(state, node)]
        for kept, other in pairs:
            kept.total += other.total
            kept.waiting |= other.waiting
            kept.due |= other.due
            for step, count in other.counts.items():
                kept.counts[step] = kept.counts.get(step, 0) + count
                if step in kept.after:
                    pairs.append((kept.after[step], other.after[step]))
                else:
                    kept.after[step] = other.after[step]
                    if kept.state is not None:
                        taking[step].append(kept)
                offer(kept, step)

    promote(root)
    while frontier:
        negative_count, number, step = heappop(frontier)
        parent = states[number]
        node = parent.after[step]
        if node.state is not None or parent.counts[step] != -negative_count:
            continue
        likeness = {
            state: _likeness(state, node, width)
            for state in taking[max(node.counts, key=node.counts.__getitem__)]
            if not (state.waiting & node.due or state.due & node.waiting)
        }
        has_room = len(states) < MAX_STATES
        least = 0 if has_room and node.total >= _FEW_TRACES else -inf
        if max(likeness.values(), default=-inf) > least:
            parent.after[step] = max(likeness, key=likeness.__getitem__)
            fold(parent.after[step], node)
        elif has_room:
            promote(node)
    return states


def _likeness(state: _Node, node: _Node, width: int) -> float:
    """The log odds that the steps after both come from one source and not from two."""
    prior, total = _PRIOR * width, 0.0
    pairs = [(state, node, 0)]
    for known, new, depth in pairs:
        odds = -_pooling(known.total, new.total, prior)
        for step, count in new.counts.items():
            if step in known.counts:
                odds += _pooling(known.counts[step], count, _PRIOR)
                if depth < _DEPTH and step is not None:
                    pairs.append((known.after[step], new.after[step], depth + 1))
        if odds < -_DIFFERENT:
            return -inf
        total += odds
    return total


def _pooling(one: int, other: int, prior: float) -> float:
    """One factor of the ratio of two Dirichlet-multinomial likelihoods, as a logarithm."""
    return lgamma(one + other + prior) + lgamma(prior) - lgamma(one + prior) - lgamma(other + prior)

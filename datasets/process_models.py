"""Random process models, and labelled logs played out from them, all from a seed.

A model is a process tree with loops, optional and duplicate tasks, inclusive choices and
long-term dependencies. A test case's label comes from replaying it on the model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from random import Random
from typing import NamedTuple, TypeAlias

import polars as pl

Trace: TypeAlias = tuple[str, ...]


class Node(NamedTuple):
    """A `sequence`, `xor`, `and`, `or`, or a `loop` of a body and a way back."""

    operator: str
    children: tuple["Tree", ...]
    bias: float = 0.5  # How often a choice takes its first child, or a first thread goes next.


Tree: TypeAlias = str | Node
SKIP = Node("sequence", ())

# What goes wrong in a noisy training case. A repeated entry is twice as likely.
NOISE = {
    "none": (),
    "edits": ("missing", "missing", "moved", "repeated", "repeated"),
    "cut_off": ("cut_off",),
}
NOISY_SHARE = 0.2
NEAR_MISSES = ("missing", "moved", "repeated", "swapped", "inserted", "replaced")


@dataclass(frozen=True)
class Model:
    """One tree for each way to settle the choices that depend on each other."""

    trees: tuple[Tree, ...]
    # The same process, with those choices left free.
    unlinked: Tree

    def play(self, random: Random) -> Trace:
        while not (trace := _play(random.choice(self.trees), random)):
            pass
        return trace

    def accepts(self, trace: Trace) -> bool:
        states = set(self.trees)
        for activity in trace:
            states = {rest for state in states for rest in _after(state, activity)}
        return any(map(_may_end, states))


@dataclass(frozen=True)
class Contest:
    training: list[Trace]
    test: list[Trace]
    labels: list[bool]


def contest(seed: int, noise: str = "none", training: int = 1000, test: int = 200) -> Contest:
    """A training log, and a test log of which half fits. Noise changes only the training log."""
    random = Random(seed)
    model = random_model(random)
    played = [model.play(random) for _ in range(training)]
    activities = sorted({activity for trace in played for activity in trace})
    cases = [model.play(random) for _ in range(test // 2)]
    while len(cases) < test:
        trace = _near_miss(model, activities, random)
        if trace and not model.accepts(trace):
            cases.append(trace)
    random.shuffle(cases)
    for number, trace in enumerate(played):
        if NOISE[noise] and random.random() < NOISY_SHARE:
            played[number] = edited(trace, random.choice(NOISE[noise]), activities, random) or trace
    return Contest(played, cases, [model.accepts(trace) for trace in cases])


def frame_of(traces: Sequence[Trace]) -> pl.DataFrame:
    """Events in row order, to load with order_by="row". Cases are numbered from 0."""
    cases = pl.DataFrame({"activity": [list(trace) for trace in traces]})
    return cases.with_row_index("case_id").explode("activity")


def random_model(random: Random) -> Model:
    """Each construct is in about half of all models, and so are lopsided choices."""
    loops, inclusive, optional, duplicates, dependent = (random.random() < 0.5 for _ in range(5))
    biases = random.choice([(0.5,), (0.15, 0.3, 0.5, 0.7, 0.85)])
    weights = {"sequence": 5, "xor": 3, "and": 2, "or": inclusive, "loop": loops}
    names: list[str] = []

    def task() -> str:
        if duplicates and len(names) > 3 and random.random() < 0.15:
            return random.choice(names)
        names.append(f"t{len(names) + 1:02}")
        return names[-1]

    def block(size: int) -> Tree:
        tree: Tree
        if size == 1:
            tree = task()
        else:
            (operator,) = random.choices(list(weights), list(weights.values()))
            first = random.randint(1, size - 1)
            sizes = sorted((first, size - first), reverse=True)
            tree = Node(operator, tuple(map(block, sizes)), random.choice(biases))
        if optional and random.random() < 0.1:
            return Node("xor", (tree, SKIP), random.choice(biases))
        return tree

    parts = [block(random.randint(2, 12)) for _ in range(random.randint(3, 6))]
    links = [((task(), task()), (task(), task())) for _ in range(2 * dependent)]
    order = list(range(len(parts) + 2 * len(links)))
    random.shuffle(order)

    def assembled(choices: list[Tree]) -> Tree:
        steps = parts + choices
        return Node("sequence", tuple(steps[place] for place in order))

    settled = ([task for pair in pairs for task in pair] for pairs in product(*links))
    free = [Node("xor", options) for link in links for options in zip(*link, strict=True)]
    return Model(tuple(assembled([*tasks]) for tasks in settled), assembled([*free]))


def _play(tree: Tree, random: Random) -> Trace:
    if isinstance(tree, str):
        return (tree,)
    children = list(tree.children)
    if tree.operator == "xor":
        children = [children[random.random() >= tree.bias]]
    elif tree.operator == "or":
        children = random.sample(children, random.randint(1, len(children)))
    elif tree.operator == "loop":
        body, way_back = children
        children = [body]
        while random.random() < 0.35:
            children += [way_back, body]
    threads = [list(_play(child, random)) for child in children]
    if tree.operator not in ("and", "or"):
        return tuple(activity for thread in threads for activity in thread)
    merged = []
    while threads := [thread for thread in threads if thread]:
        merged.append(threads[0 if random.random() < tree.bias else -1].pop(0))
    return tuple(merged)


def edited(trace: Trace, kind: str, activities: list[str], random: Random) -> Trace:
    events = list(trace)
    place = random.randrange(len(events))
    if kind == "cut_off":
        del events[place:]
    elif kind == "missing":
        del events[place]
    elif kind == "swapped":
        events[place : place + 2] = reversed(events[place : place + 2])
    elif kind == "replaced":
        events[place] = random.choice(activities)
    else:
        activity = random.choice(activities) if kind == "inserted" else events[place]
        if kind == "moved":
            del events[place]
        events.insert(random.randint(0, len(events)), activity)
    return tuple(events)


def _near_miss(model: Model, activities: list[str], random: Random) -> Trace:
    """A case with one edit, or a case of a slightly different model. It may still fit."""
    draw = random.random()
    if draw < 0.1:
        return _play(model.unlinked, random)
    if draw < 0.4:
        return _play(random.choice(list(_mutants(random.choice(model.trees)))), random)
    return edited(model.play(random), random.choice(NEAR_MISSES), activities, random)


def _mutants(tree: Tree) -> Iterator[Tree]:
    """The trees that differ from this one in one operator."""
    if isinstance(tree, str):
        return
    if len(tree.children) == 2:
        for operator in ("sequence", "xor", "and", "loop"):
            if operator != tree.operator:
                yield tree._replace(operator=operator)
    for place, child in enumerate(tree.children):
        for mutant in _mutants(child):
            children = (*tree.children[:place], mutant, *tree.children[place + 1 :])
            yield tree._replace(children=children)


def _may_end(tree: Tree) -> bool:
    if isinstance(tree, str):
        return False
    if tree.operator == "loop":
        return _may_end(tree.children[0])
    return (any if tree.operator in ("xor", "or") else all)(map(_may_end, tree.children))


@lru_cache(maxsize=100_000)
def _after(tree: Tree, activity: str) -> frozenset[Tree]:
    """What can be left of a tree once it has performed an activity (Antimirov's derivative)."""
    if isinstance(tree, str):
        return frozenset([SKIP] if tree == activity else [])
    operator, children, _ = tree
    if operator == "loop":
        body, way_back = children
        again = Node("xor", (SKIP, Node("sequence", (way_back, tree))))
        starts = [(body, again), (way_back, tree)] if _may_end(body) else [(body, again)]
        return frozenset(
            _joined("sequence", rest, then)
            for first, then in starts
            for rest in _after(first, activity)
        )
    left: set[Tree] = set()
    for place, child in enumerate(children):
        others = children[:place] + children[place + 1 :]
        for rest in _after(child, activity):
            if operator == "xor":
                left.add(rest)
            elif operator == "sequence":
                left.add(_joined("sequence", rest, *children[place + 1 :]))
            elif operator == "and":
                left.add(_joined("and", rest, *others))
            else:
                left.add(_joined("and", rest, *(Node("xor", (other, SKIP)) for other in others)))
        if operator == "sequence" and not _may_end(child):
            break
    return frozenset(left)


def _joined(operator: str, *parts: Tree) -> Tree:
    children = tuple(part for part in parts if part != SKIP)
    return children[0] if len(children) == 1 else Node(operator, children) if children else SKIP

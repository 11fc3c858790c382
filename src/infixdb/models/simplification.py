"""A net with the same complete runs and fewer silent steps, and so with fewer markings."""

from collections import defaultdict
from collections.abc import Callable

from infixdb.models.net import Net, Places, Transition


def simplified(net: Net) -> Net:
    """With its places numbered from 0."""
    kept, initial, final = fused(net, lambda _: True)
    transitions = dict.fromkeys(kept.values())
    used = {*initial, *final}.union(*(t.takes + t.gives for t in transitions))
    numbers = {place: number for number, place in enumerate(sorted(used))}

    def renumbered(places: Places) -> Places:
        return tuple(numbers[place] for place in places)

    return Net(
        tuple(Transition(t.label, renumbered(t.takes), renumbered(t.gives)) for t in transitions),
        renumbered(initial),
        renumbered(final),
    )


def fused(net: Net, may_go: Callable[[int], bool]) -> tuple[dict[int, Transition], Places, Places]:
    """The transitions that stay, by their position in the net, and the two markings.

    A silent step that alone empties a place may as well fire as soon as a token arrives. One that
    alone fills a place may as well wait until the token is needed. Either way the place goes.
    """
    # The markings are a step that gives the first tokens, and one that takes the last.
    begin, end = -1, -2
    takes = {n: t.takes for n, t in enumerate(net.transitions)} | {begin: (), end: net.final}
    gives = {n: t.gives for n, t in enumerate(net.transitions)} | {begin: net.initial, end: ()}
    takers, givers = _by_place(takes), _by_place(gives)
    sides = [(takes, takers, gives, givers), (gives, givers, takes, takers)]

    def remove(step: int) -> None:
        for arcs, steps, _, _ in sides:
            for place in arcs.pop(step):
                steps[place].discard(step)

    def fuse(step: int) -> bool:
        if takes[step] == gives[step]:
            remove(step)
            return True
        for arcs, steps, opposite_arcs, opposite_steps in sides:
            if len(arcs[step]) != 1:
                continue
            (place,), instead = arcs[step], opposite_arcs[step]
            neighbours = opposite_steps[place]
            if steps[place] != {step} or step in neighbours:
                continue
            # A net with one first and one last place keeps them, and no arc's weight multiplies.
            if len(instead) > 1 and any(
                other < 0 or opposite_arcs[other].count(place) > 1 for other in neighbours
            ):
                continue
            # Nor does a loop lead back to the first place, or on from the last.
            if min(neighbours, default=0) < 0 and any(opposite_steps[p] != {step} for p in instead):
                continue
            remove(step)
            for other in neighbours:
                old = opposite_arcs[other]
                new = (*(p for p in old if p != place), *instead * old.count(place))
                opposite_arcs[other] = tuple(sorted(new))
            for other_place in instead:
                opposite_steps[other_place] |= neighbours
            return True
        return False

    silent = [n for n, t in enumerate(net.transitions) if t.label is None and may_go(n)]
    while len(left := [step for step in silent if not fuse(step)]) < len(silent):
        silent = left
    kept = {
        n: Transition(t.label, takes[n], gives[n])
        for n, t in enumerate(net.transitions)
        if n in takes
    }
    return kept, gives[begin], takes[end]


def _by_place(arcs: dict[int, Places]) -> dict[int, set[int]]:
    steps = defaultdict(set)
    for step, places in arcs.items():
        for place in places:
            steps[place].add(step)
    return steps

"""A smaller net with the same fragments over some activities.

Any other activity can only happen before or after such a fragment, and which one it is makes no
difference. That lets most of a wide concurrent block fall away. Unlike `simplification`, this may
copy transitions and give up complete runs, so its nets are only searched, and never shown.
"""

from collections import defaultdict
from collections.abc import Collection

from infixdb.models.net import Net, Transition
from infixdb.trees.tree import Leaf

_OTHER = Leaf("[other]", is_artificial=True)
_HIDDEN = (None, _OTHER)


def reduced(net: Net, labels: Collection[Leaf]) -> Net:
    transitions = [
        t if t.label is None or t.label in labels else t._replace(label=_OTHER)
        for t in net.transitions
    ]
    marked = {*net.initial, *net.final}
    while True:
        transitions = _useful(transitions)
        arcs = _Arcs(transitions, marked)
        change = arcs.fusion() or arcs.parallel_branches()
        if change is None:
            return net._replace(transitions=tuple(transitions))
        transitions = change


def _useful(transitions: list[Transition]) -> list[Transition]:
    """Without hidden steps that change nothing, and other activities that can be skipped."""
    distinct = dict.fromkeys(transitions)
    return [
        t
        for t in distinct
        if not (t.label in _HIDDEN and t.takes == t.gives)
        and not (t.label == _OTHER and t._replace(label=None) in distinct)
    ]


def _can_meet(giver: Transition, taker: Transition) -> bool:
    """Whether the taker can be moved up to the giver, or the giver put off until the taker."""
    return (
        taker.label is None
        or giver.label == taker.label == _OTHER
        or (giver.label is None and giver.gives == taker.takes)
    )


class _Arcs:
    def __init__(self, transitions: list[Transition], marked: set[int]) -> None:
        self.transitions, self.marked = transitions, marked
        self.givers: dict[int, list[Transition]] = defaultdict(list)
        self.takers: dict[int, list[Transition]] = defaultdict(list)
        for transition in transitions:
            for place in transition.gives:
                self.givers[place].append(transition)
            for place in transition.takes:
                self.takers[place].append(transition)

    def fusion(self) -> list[Transition] | None:
        """Remove a place whose token may as well be given and taken in one step."""
        for place, takers in list(self.takers.items()):
            givers = self.givers[place]
            if (
                place not in self.marked
                and 1 in (len(givers), len(takers))
                and len({*givers, *takers}) == len(givers) + len(takers)
                and all(taker.takes == (place,) for taker in takers)
                and all(_can_meet(giver, taker) for giver in givers for taker in takers)
            ):
                fused = [
                    Transition(
                        giver.label or taker.label,
                        giver.takes,
                        tuple(sorted(p for p in giver.gives + taker.gives if p != place)),
                    )
                    for giver in givers
                    for taker in takers
                ]
                return [t for t in self.transitions if t not in givers + takers] + fused
        return None

    def parallel_branches(self) -> list[Transition] | None:
        """Of branches that hold one other activity between the same split and join, keep one."""
        branches = defaultdict(list)
        for t in self.transitions:
            if t.label == _OTHER and len(t.takes) == len(t.gives) == 1:
                (entry,), (exit_,) = t.takes, t.gives
                has_own_places = self.takers[entry] == [t] == self.givers[exit_]
                if has_own_places and self.marked.isdisjoint((entry, exit_)):
                    branches[tuple(self.givers[entry]), tuple(self.takers[exit_])].append(t)
        for _, *spare in branches.values():
            if spare:
                others = Net(tuple(t for t in self.transitions if t not in spare), (), ())
                places = {place for t in spare for place in t.takes + t.gives}
                return list(others.without(places).transitions)
        return None

"""A net whose steps can wait for a region to be empty, or clear it, made into a plain net.

A plain step cannot see that a token is absent. So the markings are explored, and a step is written
once for each content that its regions can have. Where one content is a part of another, a further
place counts the room that is left in the region, and tells them apart. It adds no markings.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from infixdb.errors import SourceError
from infixdb.models.net import Net, Places, Transition
from infixdb.models.simplification import fused
from infixdb.trees.tree import Leaf

# More would take over some seconds to explore, or to align with.
MAX_MARKINGS, MAX_STEPS = 200_000, 20_000
# No drawn process has so many tokens in all, or so many in one place, unless they pile up.
_MAX_TOKENS, _PILE = 300, 3

Region: TypeAlias = set[int]  # places, to which more can be added until the net is made plain


class _GuardedStep(NamedTuple):
    transition: Transition
    empty: frozenset[int]
    watched: frozenset[int]  # the places that must be empty, and those that are cleared


class GuardedNet:
    def __init__(self) -> None:
        self.owners: list[str] = []  # by place, the element to name in a refusal
        self.stuck_at: list[str] = []  # where tokens stay, if it was explored and no run ended
        self._steps: list[tuple[Transition, Sequence[Region], Sequence[Region]]] = []

    def place(self, owner: str, regions: Iterable[Region] = ()) -> int:
        for region in regions:
            region.add(len(self.owners))
        self.owners.append(owner)
        return len(self.owners) - 1

    def step(
        self,
        takes: Iterable[int],
        gives: Iterable[int],
        label: Leaf | None = None,
        *,
        empty: Sequence[Region] = (),
        clears: Sequence[Region] = (),
    ) -> None:
        """The regions are looked at once the step has taken its tokens, and before it gives any."""
        self._steps.append((Transition(label, _sorted(takes), _sorted(gives)), empty, clears))
        _limit_steps(len(self._steps))

    def plain(self, initial: Iterable[int]) -> Net:
        """A run is complete when no token is left."""
        steps = [
            _GuardedStep(t, frozenset(chain(*empty)), frozenset(chain(*empty, *clears)))
            for t, empty, clears in self._steps
        ]
        net = Net(tuple(step.transition for step in steps), _sorted(initial), ())
        regions = list({region for step in steps for region in step[1:] if region})
        if not regions:
            return net
        # Places in the same regions form a zone, and a token's moves within one are not watched.
        zones = [
            frozenset(n for n, region in enumerate(regions) if place in region)
            for place in range(len(self.owners))
        ]

        def stays_in_zone(position: int) -> bool:
            (_, takes, gives), _, watched = steps[position]
            touched = {zones[place] for place in takes + gives}
            return not watched and len(touched if gives else touched | {frozenset()}) == 1

        kept, first, _ = fused(net, stays_in_zone)
        steps = [steps[position]._replace(transition=t) for position, t in kept.items()]
        markings, contents = self._explore(steps, first)
        return _written_out(steps, contents, markings, first, len(self.owners))

    def _explore(
        self, steps: list[_GuardedStep], initial: Places
    ) -> tuple[set[Places], list[set[Places]]]:
        """The markings and, by step, what the watched places hold when its own tokens are there."""
        by_first_place = defaultdict(list)
        contents: list[set[Places]] = [set() for _ in steps]
        for step, seen in zip(steps, contents, strict=True):
            by_first_place[step.transition.takes[0]].append((step, seen))
        markings, waiting, dead = {initial}, [initial], []
        while waiting:
            marking, is_dead = waiting.pop(), True
            for first in set(marking):
                for ((_, takes, gives), empty, watched), seen in by_first_place[first]:
                    if (rest := _without(marking, takes)) is None:
                        continue
                    content = tuple(p for p in rest if p in watched) if watched else ()
                    seen.add(content)
                    if content:
                        if not empty.isdisjoint(content):
                            continue
                        rest = [place for place in rest if place not in watched]
                    is_dead = False
                    if (following := _sorted((*rest, *gives))) not in markings:
                        markings.add(following)
                        waiting.append(following)
            if is_dead:
                dead.append(marking)
            if len(marking) > _MAX_TOKENS or len(markings) > MAX_MARKINGS:
                raise self._too_many_states(max(markings, key=len))
        self.stuck_at = sorted({self.owners[place] for place in min(dead, key=len, default=())})
        return markings, contents

    def _too_many_states(self, fullest: Places) -> SourceError:
        place, tokens = Counter(fullest).most_common(1)[0]
        if tokens > _PILE:
            return SourceError(
                f"Tokens pile up at the {self.owners[place]}. Look for a loop that starts a "
                "branch, or sends a message, and does not wait for it."
            )
        return SourceError(
            f"The model has over {MAX_MARKINGS:,} states, too many to work out its sub-processes, "
            "cancellations and inclusive joins. Give one pool at a time, or give it as PNML."
        )


def _written_out(
    steps: list[_GuardedStep],
    contents: list[set[Places]],
    markings: Collection[Places],
    initial: Places,
    place_count: int,
) -> Net:
    cases = [
        (step, [content for content in sorted(seen) if step.empty.isdisjoint(content)], seen)
        for step, seen in zip(steps, contents, strict=True)
    ]
    _limit_steps(sum(len(allowed) for _, allowed, _ in cases))
    # Each plain transition, with the region in which it must leave no token.
    exact: list[tuple[Transition, frozenset[int]]] = []
    for step, allowed, seen in cases:
        size = max(map(len, seen), default=0)
        for content in allowed:
            is_part = len(content) < size and any(
                len(other) > len(content) and _without(other, content) is not None for other in seen
            )
            takes = _sorted(step.transition.takes + content)
            region = step.watched if is_part else frozenset()
            exact.append((step.transition._replace(takes=takes), region))

    regions = list(dict.fromkeys(region for _, region in exact if region))
    zones: dict[tuple[bool, ...], int] = {}
    room_of = {
        place: zones.setdefault(membership, place_count + len(zones))
        for place in range(place_count)
        if any(membership := tuple(place in region for region in regions))
    }

    def used(places: Places) -> Counter[int]:
        return Counter(room_of[place] for place in places if place in room_of)

    capacity: Counter[int] = Counter()
    for rooms in {tuple(room_of[p] for p in marking if p in room_of) for marking in markings}:
        capacity |= Counter(rooms)
    transitions = []
    for (label, takes, gives), region in exact:
        before, after = used(takes), used(gives)
        whole = Counter({room: capacity[room] for room in used(tuple(region))})
        needed = before | after | whole
        takes, gives = (
            (*takes, *(needed - before).elements()),
            (*gives, *(needed - after).elements()),
        )
        transitions.append(Transition(label, _sorted(takes), _sorted(gives)))
    first = _sorted((*initial, *(capacity - used(initial)).elements()))
    return Net(tuple(transitions), first, _sorted(capacity.elements()))


def _without(marking: Places, tokens: Places) -> list[int] | None:
    rest = list(marking)
    for place in tokens:
        if place not in rest:
            return None
        rest.remove(place)
    return rest


def _sorted(places: Iterable[int]) -> Places:
    return tuple(sorted(places))


def _limit_steps(count: int) -> None:
    if count > MAX_STEPS:
        raise SourceError(
            f"The model would be a net of over {MAX_STEPS:,} transitions. Give a part of it, with "
            "fewer branches that can be cancelled together or chosen freely."
        )

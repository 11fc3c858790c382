"""The inductive miner's cuts: the groups into which a directly-follows graph falls."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from functools import reduce
from operator import or_
from typing import TypeAlias

from infixdb.discovery.footprint import OUTSIDE, Pair
from infixdb.models.process_tree import BlockOperator

Groups: TypeAlias = list[frozenset[str]]


class FollowsGraph:
    """The followings, less those that are rare beside the commonest of both their activities.

    A set of activities is a number with a bit for each.
    """

    def __init__(self, counts: Counter[Pair], activities: Iterable[str], noise: float) -> None:
        self.activities = sorted(activities)
        self.edges: Set[Pair] = _common(counts, noise) if noise else counts.keys()
        self.starts = {a for a in self.activities if (OUTSIDE, a) in self.edges}
        self.ends = {a for a in self.activities if (a, OUTSIDE) in self.edges}
        self._bits = bits = {a: 1 << place for place, a in enumerate(self.activities)}
        self._all = sum(bits.values())
        # By an activity's bit, those that come directly after it, and before it.
        self._after, self._before = (dict.fromkeys(bits.values(), 0) for _ in range(2))
        for a, b in self.edges:
            if a in bits and b in bits:
                self._after[bits[a]] |= bits[b]
                self._before[bits[b]] |= bits[a]

    def cut(self) -> tuple[BlockOperator, Groups] | None:
        for operator, find in [
            (BlockOperator.CHOICE, self._choice),
            (BlockOperator.SEQUENCE, self._sequence),
            (BlockOperator.PARALLEL, self._parallel),
            (BlockOperator.LOOP, self._loop),
        ]:
            if len(groups := find()) > 1:
                names = self.activities
                return operator, [
                    frozenset(names[bit.bit_length() - 1] for bit in _each(it)) for it in groups
                ]
        return None

    def _touching(self, a: int) -> int:
        return self._after[a] | self._before[a]

    def _choice(self) -> list[int]:
        return _components(self._all, self._touching)

    def _sequence(self) -> list[int]:
        later, earlier = _closure(self._after), _closure(self._before)
        groups = _components(self._all, lambda a: ~(later[a] ^ earlier[a]))
        return sorted(groups, key=lambda group: -(later[group & -group] & ~group).bit_count())

    def _parallel(self) -> list[int]:
        starts, ends = self._rim()
        groups = _components(self._all, lambda a: ~(self._after[a] & self._before[a]))
        whole = [group for group in groups if group & starts and group & ends]
        return [self._all - sum(whole[1:]), *whole[1:]]

    def _loop(self) -> list[int]:
        """The body, and the ways back to its start."""
        starts, ends = self._rim()
        rim = starts | ends

        def is_way_back(group: int) -> bool:
            sources, targets = (
                rim & reduce(or_, map(side.__getitem__, _each(group)))
                for side in (self._before, self._after)
            )
            return bool(sources and targets) and not (sources & ~ends or targets & ~starts)

        back = sum(filter(is_way_back, _components(self._all - rim, self._touching)))
        return [self._all - back, back] if back else []

    def _rim(self) -> list[int]:
        return [sum(map(self._bits.__getitem__, side)) for side in (self.starts, self.ends)]


def _common(counts: Counter[Pair], noise: float) -> set[Pair]:
    most_out, most_in = Counter[str](), Counter[str]()
    for (a, b), count in counts.items():
        if a != b:
            most_out[a], most_in[b] = max(most_out[a], count), max(most_in[b], count)
    return {
        (a, b) for (a, b), count in counts.items() if count >= noise * min(most_out[a], most_in[b])
    }


def _each(bits: int) -> Iterator[int]:
    while bits:
        yield bits & -bits
        bits &= bits - 1


def _closure(steps: dict[int, int]) -> dict[int, int]:
    """What each activity leads to in any number of steps."""
    found: dict[int, int] = {}
    for a, reached in steps.items():
        waiting = reached
        while waiting:
            b = waiting & -waiting
            # What is known of an earlier one needs no further search.
            new = found.get(b, steps[b]) & ~reached
            waiting = waiting & ~(b | found[b]) if b in found else waiting ^ b | new
            reached |= new
        found[a] = reached
    return found


def _components(activities: int, joined_to: Callable[[int], int]) -> list[int]:
    groups = []
    while activities:
        group = reached = activities & -activities
        while reached:
            reached = reduce(or_, map(joined_to, _each(reached))) & activities & ~group
            group |= reached
        groups.append(group)
        activities -= group
    return groups

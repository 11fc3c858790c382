"""One order at a time, by A*, for a model with many markings or an order with many prefixes.

A state is the instances still to do, as bits, and a marking. Of moves that commute, only one
sequence is tried (a stubborn set), so concurrency in the model or the case costs little.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from heapq import heappop, heappush
from operator import and_, or_
from typing import TypeAlias

from infixdb.alignments.moves import LOG, MODEL, SYNC
from infixdb.alignments.orders import Order
from infixdb.models.markings import Markings
from infixdb.models.net import Net
from infixdb.models.runs import NoRunError

Move: TypeAlias = tuple[int, int, int]  # kind, code and instance, as in Moves
# The bits' count comes along, since Python hashes masks alike whose lengths differ by 61.
State: TypeAlias = tuple[int, int, int]

_Successor: TypeAlias = tuple[list[Move], int, State]  # with the cost of those moves

_SILENT = -1
# The bits of all the states of one search, which come to some hundred megabytes.
_MOST_BITS = 1_000_000_000


def most_states(instances: int) -> int:
    """Each state has a bit per instance, so a very long case gets fewer."""
    return _MOST_BITS // (instances + 1)


class AStar:
    def __init__(self, net: Net, codes: Mapping[str, int], max_states: int) -> None:
        self._net, self._codes, self._max_states = net, codes, max_states
        self._markings = Markings(net, max_states)
        self._labels = [codes[t.label.activity] if t.label else _SILENT for t in net.transitions]
        self._labelled: dict[int, list[int]] = defaultdict(list)
        self._takers: dict[int, list[int]] = defaultdict(list)
        self._givers: dict[int, list[int]] = defaultdict(list)
        for number, transition in enumerate(net.transitions):
            self._labelled[self._labels[number]].append(number)
            for place in transition.takes:
                self._takers[place].append(number)
            for place in transition.gives:
                self._givers[place].append(number)
        # By activity, the transition that nothing competes with, and that has to fire once enabled.
        self._inevitable = {
            label.activity: (code, *self._markings.transitions[number][1:])
            for number, (label, takes, _) in enumerate(net.transitions)
            if label and self._labelled[code := codes[label.activity]] == [number]
            if all({*self._takers[place]} == {number} for place in takes)
            and not {*net.final}.issuperset(takes)
        }
        self._find_futures()
        self._future = lru_cache(1 << 16)(self._future_of)
        self._stubborn = lru_cache(1 << 16)(self._stubborn_set)

    def aligned(self, order: Order) -> list[Move] | None:
        """The moves of an optimal alignment, or None if that takes too many states."""
        instances: dict[int, int] = defaultdict(int)
        for instance, activity in enumerate(order.activities):
            instances[1 << self._codes[activity]] |= 1 << instance

        @lru_cache(None)
        def instances_outside(activities: int) -> int:
            return sum(bits for bit, bits in instances.items() if not bit & activities)

        @lru_cache(None)
        def activities_of(to_do: int, _count: int) -> int:
            return sum(bit for bit, bits in instances.items() if bits & to_do)

        def least_cost(to_do: int, marking: int, count: int) -> int:
            possible, certain = self._future(marking)
            missing = 0 if order.is_open else certain & ~activities_of(to_do, count)
            return (to_do & instances_outside(possible)).bit_count() + missing.bit_count()

        start = ((1 << len(order.activities)) - 1, self._markings.initial, len(order.activities))
        best: dict[State, tuple[int, State, list[Move]]] = {start: (0, start, [])}
        # Of equally promising states, that with the fewest instances to do comes first.
        waiting = [(0, 0, 0, 0, start)]
        paused: dict[tuple[int, State], Iterator[_Successor]] = {}
        max_states = min(self._max_states, most_states(len(order.activities)))
        while waiting:
            bound, _, _, cost, state = entry = heappop(waiting)
            if state == (0, self._markings.final, 0):
                stretches = []
                while state != start:
                    _, state, moves = best[state]
                    stretches.append(moves)
                return [move for moves in reversed(stretches) for move in moves]
            if cost > best[state][0]:
                continue
            if len(best) > max_states:
                return None
            untried = paused.pop((cost, state), None) or self._successors(order, *state)
            for moves, price, following in untried:
                total = cost + price
                if following not in best or total < best[following][0]:
                    best[following] = (total, state, moves)
                    to_do, marking, count = following
                    # Past the last instance, a depth-first search could run off into a loop.
                    urgency = -len(best) if to_do else self._future(marking)[1].bit_count()
                    estimate = total + least_cost(*following)
                    heappush(waiting, (estimate, count, urgency, total, following))
                    # No move can do better, so the others wait until this one has led nowhere.
                    if estimate <= bound and count < state[2]:
                        paused[cost, state] = untried
                        heappush(waiting, entry)
                        break
        raise NoRunError

    def _successors(
        self, order: Order, to_do: int, marking: int, count: int
    ) -> Iterator[_Successor]:
        """Silent steps are free, and so are those by which an open case may yet end."""
        moves: list[Move] = []
        first = None
        while ready := order.next_instances(to_do):
            # Every instance that is not ready follows this one.
            first = min(ready.values(), key=order.end_ranks.__getitem__)
            # No alignment gains by keeping it from an inevitable transition that is enabled.
            step = self._inevitable.get(order.activities[first])
            if not step or self._markings.lacking(marking, step[1]) is not None:
                break
            moves.append((SYNC, step[0], first))
            to_do, marking = to_do ^ 1 << first, marking + step[2]
        if moves:
            yield moves, 0, (to_do, marking, count - len(moves))
            return
        instances = {self._codes[name]: instance for name, instance in ready.items()}
        first = None if first is None else self._codes[order.activities[first]]
        enabled, activities = self._stubborn(marking, first, frozenset(instances))
        for code, following in enabled:
            if (it := instances.get(code)) is not None:
                yield [(SYNC, code, it)], 0, (to_do ^ 1 << it, following, count - 1)
        for code in activities:
            yield [(LOG, code, it := instances[code])], 1, (to_do ^ 1 << it, marking, count - 1)
        for code, following in enabled:
            is_free = code == _SILENT or (order.is_open and not to_do)
            yield [] if is_free else [(MODEL, code, -1)], 1 - is_free, (to_do, following, count)

    def _stubborn_set(
        self, marking: int, first: int | None, ready: frozenset[int]
    ) -> tuple[list[tuple[int, int]], set[int]]:
        """Steps of the net, and ready activities, with one of which some best alignment goes on.

        They are what must happen some time, what can enable that, and what competes with it.
        """
        markings = self._markings
        if first is not None:
            wanted = self._labelled[first]
        elif (place := markings.lacking(markings.final, marking)) is not None:
            wanted = self._takers[place]
        else:
            wanted = self._givers[markings.lacking(marking, markings.final) or 0]
        found, enabled, contested = set(wanted), [], set[int]()
        waiting, activities = list(found), set() if first is None else {first}
        for number in waiting:
            _, takes, change = markings.transitions[number]
            if (place := markings.lacking(marking, takes)) is not None:
                related = self._givers[place]
            else:
                code, places = self._labels[number], self._net.transitions[number].takes
                enabled.append((code, marking + change))
                related = [t for it in places if it not in contested for t in self._takers[it]]
                contested.update(places)
                if code in ready:
                    activities.add(code)
                    related += self._labelled[code]
            for other in related:
                if other not in found:
                    found.add(other)
                    waiting.append(other)
        return enabled, activities

    def _future_of(self, marking: int) -> tuple[int, int]:
        """As bits, at least the activities that can still occur, and at most those that must."""
        possible, certain = self._always_possible, 0
        for place in self._markings.marked(marking):
            possible |= self._possible[place]
            certain |= self._certain[place]
        return possible, certain

    def _find_futures(self) -> None:
        """The same for a token in each place."""
        places, transitions = self._markings.places, self._net.transitions
        everything = (1 << len(self._codes)) - 1
        possible = dict.fromkeys(places, 0)
        certain = {place: 0 if place in self._net.final else everything for place in places}

        def through(number: int, futures: dict[int, int]) -> int:
            own = 0 if self._labels[number] == _SILENT else 1 << self._labels[number]
            return reduce(or_, (futures[place] for place in transitions[number].gives), own)

        before = None
        while before != (now := (*possible.values(), *certain.values())):
            before = now
            for place in reversed(places):
                takers = self._takers[place]
                possible[place] = reduce(or_, (through(it, possible) for it in takers), 0)
                certain[place] &= reduce(and_, (through(it, certain) for it in takers), everything)
        unfed = (number for number, it in enumerate(transitions) if not it.takes)
        self._always_possible = reduce(or_, (through(it, possible) for it in unfed), 0)
        self._possible, self._certain = possible, certain

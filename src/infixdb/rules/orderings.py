"""The orders that a case's tied instances could have had."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple, TypeAlias, TypeVar

# All the orders of one case may have so many instances. With more, they are not tried.
MOST_TRIED = 10_000


class TiedInstance(NamedTuple):
    """A row of `tied_instances`."""

    earliest_start: int
    latest_start: int
    earliest_end: int
    latest_end: int
    activity: str


class Endpoint(NamedTuple):
    """An instance's start or end. An instant has only a start."""

    earliest: int
    latest: int
    is_end: bool
    instance: int


TiedCase: TypeAlias = tuple[TiedInstance, ...]
Endpoints: TypeAlias = tuple[Endpoint, ...]
# The activity, start rank and end rank of each instance.
Ranked: TypeAlias = list[tuple[str, int, int]]
_Spanning = TypeVar("_Spanning", TiedInstance, Endpoint)


def essence(instances: Sequence[TiedInstance], others: str | None) -> TiedCase:
    """No more of a sorted case than a rule can see, so that many cases come out equal.

    `others` stands for the activities that it does not name.
    """
    kept: list[TiedInstance] = []
    follows_named = True
    for part in _overlapping(instances, [it.latest_end for it in instances]):
        named = sum(it.activity != others for it in part)
        if named:
            # More of them than there are places between the named ones add nothing.
            kept += [it for it, n in Counter(part).items() for _ in range(min(n, named + 1))]
        elif follows_named:
            moment = part[0].earliest_start
            kept.append(TiedInstance(moment, moment, moment, moment, part[0].activity))
        follows_named = named > 0
    places = {moment: n for n, moment in enumerate(sorted({m for it in kept for m in it[:4]}))}
    return tuple(TiedInstance._make((*map(places.get, it[:4]), it.activity)) for it in kept)


def choices(case: TiedCase, others: str | None) -> list[list[Endpoints]] | None:
    """The orders of each run of endpoints that can pass each other. None if there are too many."""
    endpoints = [Endpoint(it[0], it[1], False, n) for n, it in enumerate(case)]
    endpoints += [Endpoint(it[2], it[3], True, n) for n, it in enumerate(case) if it[:2] != it[2:4]]
    endpoints.sort()
    found: list[list[Endpoints]] = []
    room = MOST_TRIED // len(case)
    for run in _overlapping(endpoints, [it.latest for it in endpoints]):
        matters = len(run) > 1 and any(case[it.instance].activity != others for it in run)
        found.append(_orders(run, case, room) if matters else [run])
        if not found[-1]:
            return None
        room //= len(found[-1])
    return found


def as_stored(case: TiedCase) -> Ranked:
    return [(it.activity, it.earliest_start, it.latest_end) for it in case]


def ranked(case: TiedCase, runs: Iterable[Endpoints]) -> Ranked:
    """With one of the `choices` for each run."""
    starts: dict[int, int] = {}
    ends = {}
    for rank, endpoint in enumerate(chain(*runs)):
        starts.setdefault(endpoint.instance, rank)
        ends[endpoint.instance] = rank
    return [(it.activity, starts[n], ends[n]) for n, it in enumerate(case)]


def _overlapping(
    items: Sequence[_Spanning], latest: Sequence[int]
) -> Iterator[tuple[_Spanning, ...]]:
    """Cut items that are sorted by their earliest moment wherever nothing reaches across."""
    first = 0
    for cut, reach in enumerate(accumulate(latest, max), 1):
        if cut == len(items) or reach < items[cut][0]:
            yield tuple(items[first:cut])
            first = cut


def _orders(run: Endpoints, case: TiedCase, most: int) -> list[Endpoints]:
    """Empty if there are more than `most`, or if the run is too long to find out."""
    if len(run) ** 2 > MOST_TRIED:
        return []
    begun: list[tuple[Endpoints, Endpoints]] = [((), run)]
    for _ in run:
        begun = [
            ((*placed, endpoint), tuple(it for it in left if it != endpoint))
            for placed, left in begun
            for endpoint in _next_endpoints(placed, left, case)
        ]
        if len(begun) > most:
            return []
    return [placed for placed, _ in begun]


def _next_endpoints(placed: Endpoints, left: Endpoints, case: TiedCase) -> Iterable[Endpoint]:
    """Those that can come next. Of any that are interchangeable, one is enough."""
    limit = min(it.latest for it in left)
    unstarted = {it.instance for it in left if not it.is_end}
    # Nothing comes between endpoints that are fixed at one moment.
    is_held = bool(placed) and placed[-1].earliest == limit == placed[-1].latest
    return {
        (None if it.earliest == it.latest else (case[it.instance], it.is_end)): it
        for it in left
        if (it.latest if is_held else it.earliest) <= limit
        and not (it.is_end and it.instance in unstarted)
    }.values()

"""Times between, and the paths of the map. A case is a list of (activity, start, end)."""

from collections import Counter
from datetime import timedelta
from itertools import combinations, product
from zoneinfo import ZoneInfo

from tests.naive.variants import precedes


def times_between(case, source, target, every):
    """(start, length or None) for the first instance of the source, or for each."""
    sources = sorted((x[1], x[2], n) for n, x in enumerate(case) if x[0] == source)
    for _, end, n in sources if every else sources[:1]:
        starts = [
            y[1]
            for m, y in enumerate(case)
            if m != n and y[0] == target and not precedes(y, case[n])
        ]
        yield end, max(min(starts) - end, 0) if starts else None


def paths(case):
    """How often each activity directly follows another. None is the start, or the end."""
    framed = [(None, -2, -2), *case, (None, 10**6, 10**6)]
    return Counter(
        (x[0], y[0])
        for x, y in product(framed, framed)
        if precedes(x, y) and not any(precedes(x, z) and precedes(z, y) for z in case)
    )


def overlaps(case):
    return Counter(
        tuple(sorted((x[0], y[0])))
        for x, y in combinations(case, 2)
        if not (precedes(x, y) or precedes(y, x))
    )


def working_minutes(start, end, zone, is_open):
    """Counted by looking at the clock on the wall in each minute from one moment to the other."""
    minutes = (start + timedelta(minutes=n) for n in range((end - start) // timedelta(minutes=1)))
    return sum(is_open(minute.astimezone(ZoneInfo(zone))) for minute in minutes)

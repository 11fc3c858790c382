"""Seeded logs whose process changes at known cases, and steady ones that only seem to."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np
import polars as pl

from datasets.process_models import SKIP, Model, Node, Tree, edited, random_model
from datasets.synthetic import HOUR, MINUTE, frame

DAY, WEEK = 24 * HOUR, 7 * 24 * HOUR

# What two parts in sequence turn into. These are the change patterns of Weber et al. (2008).
CHANGES: dict[str, Callable[[Tree, Tree], Tree]] = {
    "insert": lambda a, b: Node("sequence", (a, "new", b)),
    "insert optional": lambda a, b: Node("sequence", (a, Node("xor", ("new", SKIP), 0.3), b)),
    "remove": lambda a, _: a,
    "replace": lambda a, _: Node("sequence", (a, "new")),
    "swap": lambda a, b: Node("sequence", (b, a)),
    "duplicate": lambda a, b: Node("sequence", (a, b, a)),
    "parallel": lambda a, b: Node("and", (a, b)),
    "choice": lambda a, b: Node("xor", (a, b)),
    "skip": lambda a, b: Node("sequence", (a, Node("xor", (b, SKIP)))),
    "loop": lambda a, b: Node("sequence", (a, Node("loop", (b, SKIP)))),
}
KINDS = (*CHANGES, "frequency")
_NOISE = ("missing", "inserted", "swapped", "repeated")


def drifting(
    kind: str | None,
    seed: int,
    lengths: Sequence[int] = (500, 500),
    noise: float = 0,
    fading: int = 0,
    running: int = 0,
) -> pl.DataFrame:
    """A random model and a changed one take turns, for so many cases each, an hour apart.

    The change is in a branch that half the cases take, or all. The new model takes over within
    `fading` cases. `noise` is the share of the cases that have a slip. Cases may be `running`
    for about so many hours, and then follow the model that holds when they are nearly over.
    """
    random = Random(seed)
    rest, bias = random_model(random).unlinked, random.choice([0.5, 1])
    parts: list[Tree] = [Node("sequence", ("a", "b")), Node("xor", ("c", "d"))]
    random.shuffle(parts)
    forms: list[Tree] = [Node("sequence", tuple(parts))] * 2
    if kind == "frequency":
        forms = [Node("xor", tuple(parts), share) for share in (0.4, 0.8)]
    elif kind:
        forms[1] = CHANGES[kind](*parts)
    trees = [Node("sequence", ("first", Node("xor", (it, "e"), bias), rest)) for it in forms]
    models, traces, turns = [Model((tree,), tree) for tree in trees], [], np.cumsum(lengths)[:-1]
    hours = [random.gammavariate(10, running / 10) if running else 0 for _ in range(sum(lengths))]
    for case, taken in enumerate(hours):
        moment = case + 0.9 * taken - random.random() * fading
        traces.append(models[np.searchsorted(turns, moment, "right") % 2].play(random))
    names = sorted({activity for trace in traces for activity in trace})
    rows = [
        (
            case,
            names.index(activity),
            int((case + hours[case] * position / len(trace)) * HOUR) + position * MINUTE,
        )
        for case, trace in enumerate(traces)
        for position, activity in enumerate(
            edited(trace, random.choice(_NOISE), names, random)
            if random.random() < noise
            else trace
        )
    ]
    case_numbers, activities, moments = np.array(rows).T
    return frame(case_numbers, names, activities, moments, moments)


def office(
    seed: int,
    cases: int = 3000,
    weeks: int = 40,
    *,
    load: float = 0.5,
    spread: float = 1,
    volume: Callable[[float], float] = lambda _: 1,
    wait: Callable[[float], float] = lambda _: 1,
    overlaps: Callable[[float], bool] = lambda _: True,
    extract: str = "all",
) -> pl.DataFrame:
    """Claims come mostly on weekdays, and queue for one clerk, who is busy a `load` of the week.

    Each function takes the share of the `weeks` that has passed. `wait` scales the wait for Pay,
    which is log-normal with this `spread`. The `extract` has `all` that the cases ever do, the
    `events` within the weeks, or the cases that have `ended` in them.
    """
    random, span = np.random.default_rng(seed), weeks * WEEK
    hours = np.arange(0 if extract == "all" else -span // 2, span, HOUR)
    rates = np.array([volume(max(hour / span, 0)) for hour in hours])
    rates = rates * np.where(hours % WEEK < 5 * DAY, 1, 0.2)
    rates *= np.where(abs(hours % DAY - 13 * HOUR) < 5 * HOUR, 1, 0.1)
    counts = random.poisson(rates * cases / rates[hours >= 0].sum())
    arrivals = np.sort(np.repeat(hours, counts) + random.integers(HOUR, size=counts.sum()))

    def work() -> Iterator[tuple[int, str, float, float]]:
        free = -np.inf
        for case, arrival in enumerate(arrivals):
            yield case, "Receive", arrival, arrival
            if arrival % WEEK >= 5 * DAY:
                yield case, "Send weekend note", arrival + 1, arrival + 1
            start = max(free, arrival + MINUTE)
            start += (WEEK - start % WEEK) * (start % WEEK >= 5 * DAY)
            free = start + random.exponential(load * span * 5 / 7 / cases) + 2
            yield case, "Assess", start, free
            yield case, "Check policy", free + HOUR, free + 3 * HOUR
            now = free + (2 if overlaps(arrival / span) else 4) * HOUR
            yield case, "Check damage", now, now + 2 * HOUR
            if random.random() < 0.06:
                yield case, "Expire", now + 30 * DAY, now + 30 * DAY
                continue
            now += 3 * HOUR + wait(arrival / span) * DAY * random.lognormal(0, spread)
            yield case, "Pay" if random.random() < 0.8 else "Reject", now, now

    numbers, activities, starts, ends = map(np.array, zip(*work(), strict=True))
    names, activities = np.unique(activities, return_inverse=True)
    last = np.zeros(len(arrivals))
    np.maximum.at(last, numbers, ends)
    moments = {"all": 0 * ends, "events": ends, "ended": last[numbers]}[extract]
    rows = frame(numbers, names.tolist(), activities, starts.astype(int), ends.astype(int))
    return rows.filter((moments >= 0) & (moments < span))

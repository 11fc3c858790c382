"""A simulation that knows why each case waits at each moment.

Cases arrive at random around the clock, and pass a line of stages. Times are seconds from a Monday.
"""

import heapq
import random
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import polars as pl

MINUTE, HOUR, DAY = 60, 3600, 86400
MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
# Weekdays from 0, and the seconds of the day at which work begins and ends.
Hours = tuple[tuple[int, ...], int, int]
ALWAYS: Hours = (tuple(range(7)), 0, DAY)
OFFICE: Hours = (tuple(range(5)), 9 * HOUR, 17 * HOUR)


@dataclass(frozen=True)
class Stage:
    """What holds a case up before the activity, in this order."""

    activity: str
    # Each case has a date of its own, up to so many days ahead.
    days_ahead: int = 0
    timer: int = 0
    # The mean of a random delay that leaves no trace in the log.
    outside_delay: int = 0
    batch_size: int = 1
    hours: Hours = ALWAYS
    # None for as many as are needed.
    servers: int | None = None
    duration: int = 10 * MINUTE


# With an arrival every half hour.
SCENARIOS = {
    "planned": [Stage("Travel", days_ahead=30, duration=0)],
    "timer": [Stage("Remind", timer=3 * DAY)],
    "batch": [Stage("Ship", batch_size=12)],
    "off_hours": [Stage("Check", hours=OFFICE)],
    "queue": [Stage("Assess", servers=2, duration=54 * MINUTE)],
    "other": [Stage("Reply", outside_delay=DAY)],
    "mixed, one per stage": [
        Stage("Check", hours=OFFICE),
        Stage("Reply", outside_delay=DAY),
        Stage("Assess", servers=1, duration=29 * MINUTE),
        Stage("Remind", timer=DAY),
        Stage("Ship", batch_size=60),
    ],
    "mixed, within stages": [
        Stage("Remind", timer=2 * DAY, hours=OFFICE),
        Stage("Reply", outside_delay=2 * DAY),
        Stage("Ship", batch_size=80, hours=OFFICE),
        Stage("Assess", hours=OFFICE, servers=3, duration=19 * MINUTE),
    ],
}


def simulate(
    stages: list[Stage], cases: int = 2000, seed: int = 0
) -> tuple[pl.DataFrame, Counter[str]]:
    """The log, and the true seconds of each cause."""
    dice, truth, now, ready = random.Random(seed), Counter[str](), 0, {}
    for case in range(cases):
        ready[case] = now = now + _drawn(dice, 30 * MINUTE)
    rows = [(case, "Arrive", time, time, None) for case, time in ready.items()]
    for stage in stages:
        done = _passed(stage, ready, dice, truth)
        rows += done
        ready = {case: end for case, _, _, end, _ in done}
    columns = ["case_id", "activity", "start_time", "end_time", "resource"]
    frame = pl.DataFrame(rows, columns, orient="row", infer_schema_length=None)
    times = pl.col("start_time", "end_time") * pl.lit(timedelta(seconds=1)) + MONDAY
    return frame.with_columns(times, pl.col("resource").cast(pl.String)), +truth


def _passed(
    stage: Stage, ready: dict[int, int], dice: random.Random, truth: Counter[str]
) -> list[tuple[int, str, int, int, str | None]]:
    arrivals = []
    for case, time in ready.items():
        day = time // DAY + dice.randint(1, stage.days_ahead or 1)
        due = day * DAY if stage.days_ahead else time + stage.timer
        truth["planned" if stage.days_ahead else "timer"] += due - time
        arrived = due + _drawn(dice, stage.outside_delay)
        _count(truth, "other", stage.hours, due, arrived)
        arrivals.append((arrived, case))
    arrivals.sort()
    free, rows = [(0, number) for number in range(stage.servers or 0)], []
    for first in range(0, len(arrivals), stage.batch_size):
        batch = arrivals[first : first + stage.batch_size]
        all_ready = batch[-1][0]
        freed, server = heapq.heappop(free) if free else (0, None)
        start = _next_open(stage.hours, max(all_ready, freed))
        end = start + _drawn(dice, stage.duration)
        if server is not None:
            heapq.heappush(free, (end, server))
        for arrived, case in batch:
            truth["batch"] += all_ready - arrived
            _count(truth, "queue", stage.hours, all_ready, start)
            resource = None if server is None else f"{stage.activity} {server + 1}"
            rows.append((case, stage.activity, start, end, resource))
    return rows


def _drawn(dice: random.Random, mean: int) -> int:
    return mean and 1 + round(dice.expovariate(1 / mean))


def _count(truth: Counter[str], cause: str, hours: Hours, since: int, until: int) -> None:
    """Off hours come before the cause."""
    weekdays, opens, closes = hours
    in_hours = sum(
        max(0, min(until, day * DAY + closes) - max(since, day * DAY + opens))
        for day in range(since // DAY, until // DAY + 1)
        if day % 7 in weekdays
    )
    truth.update({cause: in_hours, "off_hours": until - since - in_hours})


def _next_open(hours: Hours, time: int) -> int:
    weekdays, opens, closes = hours
    day = time // DAY
    while day % 7 not in weekdays or time >= day * DAY + closes:
        day += 1
    return max(time, day * DAY + opens)

"""Claims with one true delay, and a harmless activity that seems to be another. All in days."""

from collections.abc import Callable
from random import Random

import polars as pl

DELAY, TRAP = "Inspect", "Remind"
TRAPS = ("none", "timer", "age", "random", "period")
# How long the customer takes to answer, at about ten days.
WAITS: dict[str, Callable[[Random], float]] = {
    "exponential": lambda random: random.expovariate(0.1),
    "lognormal": lambda random: random.lognormvariate(2, 0.8),
    "uniform": lambda random: random.uniform(1, 20),
}
# Where the true delay falls: in the wait for its activity, in the wait after it, or in its work.
DELAYS = ("before", "fixed", "after", "within")


def claims(
    seed: int, trap: str, wait: str = "lognormal", delay: str | None = "before", cases: int = 1_500
) -> pl.DataFrame:
    random, rows = Random(seed), []
    for case in range(cases):
        began = 400 * case / cases
        is_slow_period = trap == "period" and 130 < began < 290
        asked = began + random.expovariate(0.5)
        answered = asked + WAITS[wait](random) * (2 if is_slow_period else 1)
        reminders = {
            "timer": [asked + 12],
            "age": [began + 14],
            "random": [asked + random.uniform(0, 300) for _ in range(15)],
            "period": [asked + 0.01] * (is_slow_period and random.random() < 0.9),
        }.get(trap, [])
        steps = [("Open", began, began), ("Ask", asked, asked), ("Answer", answered, answered)]
        steps += [(TRAP, at, at) for at in reminders if at < answered]
        clock = answered
        if delay and random.random() < 0.25:
            days = 6 if delay == "fixed" else random.uniform(3, 9)
            start = clock + (days if delay in ("before", "fixed") else random.expovariate(1))
            end = start + days * (delay == "within")
            steps.append((DELAY, start, end))
            clock = end + days * (delay == "after")
        for activity in (random.choice(["Mail", "Call"]), "Decide", "Pay", "Close"):
            clock += random.expovariate(1)
            steps.append((activity, clock, clock))
        rows += [(case, *step) for step in steps]
    times = ["start_time", "end_time"]
    frame = pl.DataFrame(rows, ["case_id", "activity", *times], orient="row")
    return frame.with_columns(pl.from_epoch((pl.col(times) * 86400 + 1.7e9).cast(pl.Int64)))

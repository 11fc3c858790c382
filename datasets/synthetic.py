"""Seeded logs for benchmarks. Each function yields frames of whole cases, in bounded memory.

python -m datasets.synthetic realistic orders.parquet --events 100_000_000
"""

import argparse
import inspect
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from datasets.writers import Chunks, write

Integers = NDArray[np.int64]

CHUNK_ROWS = 500_000
EPOCH_SECONDS = int(datetime(2024, 1, 1, tzinfo=UTC).timestamp())
MINUTE, HOUR, YEAR = 60, 3600, 365 * 86400

# Order handling, as steps: the probability of the step, and its (activity, start, end) in ticks.
# The 14 optional steps are drawn independently, which allows 16,384 variants, most of them rare.
ORDER_STEPS = [
    (1.0, [("Receive order", 0, 0), ("Enter order", 1, 2)]),
    (0.2, [("Change order", 3, 4)]),
    (0.06, [("Change order", 5, 6)]),
    (1.0, [("Check credit", 7, 11), ("Check stock", 8, 10)]),
    (0.25, [("Check address", 9, 12)]),
    (0.08, [("Block order", 13, 13), ("Release order", 17, 18)]),
    (1.0, [("Confirm order", 19, 19)]),
    (0.05, [("Buy", 20, 22), ("Receive", 21, 24), ("Inspect", 23, 26), ("Store", 25, 27)]),
    (1.0, [("Book carrier", 28, 35), ("Pick", 29, 30), ("Pack", 33, 34)]),
    (0.15, [("Pick", 31, 32)]),
    (0.1, [("Unpack", 36, 37), ("Pack", 38, 39)]),
    (1.0, [("Ship", 40, 44)]),
    (0.2, [("Clear customs", 41, 42)]),
    (0.9, [("Send invoice", 45, 45)]),
    (0.07, [("Correct invoice", 46, 47), ("Send invoice", 48, 48)]),
    (0.3, [("Send reminder", 60, 60)]),
    (0.1, [("Send reminder", 70, 70)]),
    (0.95, [("Receive payment", 75, 75)]),
    (0.05, [("Take return", 80, 81), ("Refund", 82, 82)]),
    (1.0, [("Close order", 85, 85)]),
]


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(count)]


def case_batches(cases: int, rows_per_case: int) -> Iterator[Integers]:
    step = max(1, CHUNK_ROWS // rows_per_case)
    for first in range(0, cases, step):
        yield np.arange(first, min(first + step, cases))


def frame(
    case: Integers, names: list[str], activity: Integers, start: Integers, end: Integers
) -> pl.DataFrame:
    """Instances from case numbers, indexes into `names`, and times in seconds."""
    columns = {"case_id": case, "activity": pl.Series(names).gather(activity)}
    return pl.DataFrame(columns | {"start_time": start, "end_time": end}).with_columns(
        pl.format("c{}", "case_id").alias("case_id"),
        ((pl.col("start_time", "end_time") + EPOCH_SECONDS) * 10**6).cast(pl.Datetime("us", "UTC")),
    )


def sequences(cases: Integers, names: list[str], activities: Integers) -> pl.DataFrame:
    """One case of instants from each row of the matrix `activities`."""
    row, position = np.indices(activities.shape).reshape(2, -1)
    moment = (cases[row] + position) * MINUTE
    return frame(cases[row], names, activities.ravel(), moment, moment)


def with_dates(chunk: pl.DataFrame) -> pl.DataFrame:
    return chunk.with_columns(pl.col("start_time", "end_time").dt.date())


def realistic(events: int = 1_000_000, seed: int = 0) -> Chunks:
    """Order handling with overlapping work and rework. The last case may be cut short."""
    random = np.random.default_rng(seed)
    probabilities = np.array([probability for probability, _ in ORDER_STEPS])
    slots = [(step, *slot) for step, (_, work) in enumerate(ORDER_STEPS) for slot in work]
    steps, names, starts, ends = map(np.array, zip(*slots, strict=True))
    resources = pl.Series(numbered("clerk-", 60))
    for cases in case_batches(events, len(slots)):
        taken = random.random((len(cases), len(probabilities))) < probabilities
        row, slot = (index[:events] for index in np.nonzero(taken[:, steps]))
        arrival = random.integers(YEAR, size=len(cases))[row]
        tick = random.lognormal(np.log(3 * HOUR), 0.6, len(cases)).astype(np.int64)[row]
        # A shift of less than a tick varies the times and keeps the order.
        origin = arrival + random.integers(tick)
        start, end = origin + starts[slot] * tick, origin + ends[slot] * tick
        yield frame(cases[row], names.tolist(), slot, start, end).with_columns(
            resource=resources.gather(random.integers(len(resources), size=len(row))),
            amount=pl.Series(random.lognormal(6, 1, len(cases)).astype(np.int64)[row]),
        )
        events -= len(row)
        if not events:
            return


def date_only(events: int = 1_000_000, seed: int = 0) -> Chunks:
    """The realistic log with dates for times, so that each day's work is concurrent."""
    return map(with_dates, realistic(events, seed))


def one_date(
    activities: int = 40, missing: float = 0.1, cases: int = 1_000, seed: int = 0
) -> Chunks:
    """Activities that share one date, each missing from a case with the given probability."""
    random = np.random.default_rng(seed)
    for batch in case_batches(cases, activities):
        row, activity = np.nonzero(random.random((len(batch), activities)) >= missing)
        midnight = np.zeros_like(row)
        yield with_dates(frame(batch[row], numbered("a", activities), activity, midnight, midnight))


def deep_nesting(depth: int = 100, cases: int = 10) -> Chunks:
    """One variant of `depth` nested operators: a0 -> (a1 || (a2 -> (a3 || ...)))."""
    for batch in case_batches(cases, depth + 1):
        row, level = np.indices((len(batch), depth + 1)).reshape(2, -1)
        end = np.where(level % 2, depth + 1, level)
        yield frame(batch[row], numbered("a", depth + 1), level, level * MINUTE, end * MINUTE)


def long_loops(repeats: int = 1_000, cases: int = 100, seed: int = 0) -> Chunks:
    """Cases that run Fix -> (Review || Test) up to `repeats` times."""
    random = np.random.default_rng(seed)
    for batch in case_batches(cases, 3 * repeats):
        rounds = random.integers(1, repeats + 1, size=(len(batch), 1))
        row, position = np.nonzero(np.arange(3 * repeats) < 3 * rounds)
        round_number, activity = np.divmod(position, 3)
        moment = (2 * round_number + (activity > 0)) * MINUTE
        yield frame(batch[row], ["Fix", "Review", "Test"], activity, moment, moment)


def long_case(events: int = 100_000, activities: int = 20, seed: int = 0) -> Chunks:
    """One case of random activities, of which a fifth overlap the next one or two."""
    random = np.random.default_rng(seed)
    start = np.arange(events) * MINUTE
    end = start + random.choice([0, 30, 90, 150], events, p=[0.4, 0.4, 0.15, 0.05])
    activity = random.integers(activities, size=events)
    yield frame(np.zeros_like(start), numbered("a", activities), activity, start, end)


def one_event_cases(cases: int = 1_000_000, activities: int = 20, seed: int = 0) -> Chunks:
    """Cases of a single event."""
    random = np.random.default_rng(seed)
    for batch in case_batches(cases, 1):
        drawn = random.integers(activities, size=(len(batch), 1))
        yield sequences(batch, numbered("a", activities), drawn)


def many_activities(
    activities: int = 1_000, cases: int = 20_000, length: int = 20, seed: int = 0
) -> Chunks:
    """Walks round a ring of activities that now and then skip some. Case n begins at the nth."""
    random = np.random.default_rng(seed)
    for batch in case_batches(cases, length):
        strides = random.geometric(0.8, (len(batch), length))
        strides[:, 0] = batch
        yield sequences(batch, numbered("a", activities), strides.cumsum(axis=1) % activities)


def many_variants(variants: int = 200_000) -> Chunks:
    """One case per variant: each base-4 digit of its number chooses one of four activities."""
    stages = np.arange(len(np.base_repr(variants - 1, 4)))
    for batch in case_batches(variants, len(stages)):
        digits = batch[:, None] // 4**stages % 4
        yield sequences(batch, numbered("a", 4 * len(stages)), 4 * stages + digits)


GENERATORS: list[Callable[..., Chunks]] = [
    realistic,
    date_only,
    one_date,
    deep_nesting,
    long_loops,
    long_case,
    one_event_cases,
    many_activities,
    many_variants,
]


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Write a seeded log for benchmarks.")
    commands = parser.add_subparsers(required=True, metavar="SHAPE")
    for generator in GENERATORS:
        command = commands.add_parser(generator.__name__, help=generator.__doc__)
        command.set_defaults(generator=generator)
        command.add_argument("path", type=Path, help="a .parquet, .csv or .xes file")
        command.add_argument("--max-bytes", type=int, help="end an XES file at this size")
        for name, parameter in inspect.signature(generator).parameters.items():
            default = parameter.default
            command.add_argument(
                f"--{name}", type=type(default), default=default, help=f"{default}"
            )
    options = vars(parser.parse_args(words))
    generator, path, max_bytes = map(options.pop, ["generator", "path", "max_bytes"])
    try:
        write(generator(**options), path, max_bytes)
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()

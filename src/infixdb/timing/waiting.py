"""What the waits of sql/variants/waits.sql add up to: per path, and per case."""

from collections.abc import Iterator, Sequence

import polars as pl

from infixdb.errors import LimitError, OptionError
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import render
from infixdb.timing.options import Clock
from infixdb.variants.stored import coded

MAX_PAIRS = 20_000_000
_PORTION_ROWS, _MOST_PORTIONS = 1_000_000, 17


def has_times(session: Session) -> bool:
    return bool(runs.require(session, "load")["layout"] != "sequence")


def require_times(session: Session, what: str, clock: Clock = "elapsed") -> None:
    if not has_times(session):
        raise OptionError(f"{what} needs timestamps, and this log has none.")
    if clock == "working":
        runs.require(session, "calendar")


def require_few_pairs(session: Session) -> None:
    if session.column("timing/most_pairs")[0] > MAX_PAIRS:
        raise LimitError(
            f"So many instances coincide that a case has over {MAX_PAIRS:,} pairs side by side. "
            "Break the ties with --order-by, or leave such cases out with `filter`."
        )


def path_waits(session: Session, clock: Clock = "elapsed") -> pl.DataFrame:
    """Per source and target, the costliest first: how many waits, their total and their median."""
    require_few_pairs(session)
    file = "timing/working_path_waits" if clock == "working" else "timing/path_waits"
    found: pl.DataFrame = session.query(file).pl()
    return found


def costliest_waits(session: Session) -> pl.DataFrame:
    """source, target, seconds, and their share of all idle time."""
    seconds = pl.col("total_waiting_seconds")
    return path_waits(session).select(
        "source", "target", seconds=seconds, share=seconds / seconds.sum()
    )


def time_spent(session: Session, activities: Sequence[str], cases: pl.DataFrame) -> pl.DataFrame:
    """The `seconds` of each of some cases, by its `place`, in each wait and activity.

    `spent_in` says which, and `ends_of` spells that out. Cases may have a `first_position` and a
    `last_position`, between which their time counts.
    """
    require_few_pairs(session)
    if "first_position" not in cases.columns:
        cases = cases.with_columns(first_position=1, last_position=pl.Int32.max())
    timed = cases.select("case_id", "place", "first_position", "last_position")
    session.register(timed_cases=timed)
    codes = {end: coded(activities, end) for end in ("activity", "source", "target")}
    found: pl.DataFrame = session.query(
        render("timing/time_spent", **codes), count=len(activities)
    ).pl()
    return found


def ends_of(activities: Sequence[str]) -> dict[str, pl.Expr]:
    """The `source` and `target` of `spent_in`. An activity has no target."""
    count, number = len(activities), pl.col("spent_in").cast(pl.Int64)
    names, is_wait = pl.lit(pl.Series(activities, dtype=pl.String)), number < count**2
    return {
        "source": names.gather(pl.when(is_wait).then(number // count).otherwise(number % count)),
        "target": names.gather(pl.when(is_wait).then(number % count)),
    }


def portions(rows: pl.DataFrame, key: str) -> Iterator[pl.DataFrame]:
    """The rows of a few keys at a time. Grouping all at once would double their memory."""
    count = min(len(rows) // _PORTION_ROWS + 1, _MOST_PORTIONS)
    for portion in range(count):
        yield rows.filter(pl.col(key) % count == portion) if count > 1 else rows

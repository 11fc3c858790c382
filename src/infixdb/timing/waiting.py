"""The waits of sql/variants/waits.sql, summed per path in one pass over the stored instances.

SQL would have to sort them first, which takes several times as long.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from infixdb.storage.memory import held_bytes, room_for
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.batches import Batch, coded, pairs_in, per_batch
from infixdb.trees.ranges import Array, run_starts, starts_of
from infixdb.variants.stored import activities_of

_INSTANCES = """
    SELECT
        {key} AS key, {code} AS code,
        epoch_us(start_time) AS started, epoch_us(end_time) AS ended, start_rank, end_rank
    FROM {source}
"""
_ROOM = 2.0**62
_BYTES_PER_WAIT = 24
_PORTION_ROWS, _MOST_PORTIONS = 1_000_000, 17


def has_times(session: Session) -> bool:
    return any(session.column(Sql("SELECT start_time IS NOT NULL FROM activity_instances LIMIT 1")))


def costliest_waits(session: Session) -> pl.DataFrame:
    """source, target, seconds, and their share of all idle time."""
    activities = activities_of(session)
    names, seconds = pl.Series(activities, dtype=pl.String), pl.col("seconds")
    totals = total_waits(session, activities).group_by("source", "target")
    found = totals.agg(seconds=seconds.sum())
    return found.with_columns(
        source=names.gather(found["source"]),
        target=names.gather(found["target"]),
        share=seconds / seconds.sum(),
    ).sort(-seconds, "source", "target")


def total_waits(session: Session, activities: Sequence[str]) -> pl.DataFrame:
    """The seconds per path. Without a median, no more than the sums of a batch are kept."""

    def summed(waits: pl.DataFrame) -> pl.DataFrame:
        return waits.group_by("path").agg(pl.sum("share"))

    totals = summed(_gathered(session, activities, summed))
    return totals.select(**_path_of(activities), seconds=pl.col("share") / 1e6)


def waiting(session: Session, activities: Sequence[str]) -> pl.DataFrame:
    """Of the log with only these activities, which are given by their places."""
    with room_for(session, held_bytes(session, {"activity_instances": _BYTES_PER_WAIT}), "a map"):
        figures = pl.concat(
            waits.group_by("path").agg(
                wait_count=pl.len().cast(pl.Int64),
                total_waiting_seconds=pl.sum("share") / 1e6,
                median_waiting_seconds=pl.median("gap") / 1e6,
            )
            for waits in portions(_gathered(session, activities, lambda waits: waits), "path")
        )
    return figures.with_columns(**_path_of(activities)).drop("path")


def portions(rows: pl.DataFrame, key: str) -> Iterator[pl.DataFrame]:
    """The rows of a few keys at a time. Grouping all at once would double their memory."""
    count = min(len(rows) // _PORTION_ROWS + 1, _MOST_PORTIONS)
    for portion in range(count):
        yield rows.filter(pl.col(key) % count == portion) if count > 1 else rows


def _gathered(
    session: Session, activities: Sequence[str], kept: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    count = len(activities)
    found = [kept(pl.DataFrame(schema=_columns(count)))]
    if has_times(session):
        key, code = 'instance_id - "position"', coded(activities).text
        instances = _INSTANCES.format(key=key, code=code, source="activity_instances")
        shown = Sql(f"FROM ({instances}) WHERE code IS NOT NULL")
        found += per_batch(session, shown, lambda batch: kept(_waits(batch, count)))
    return pl.concat(found)


def _path_of(activities: Sequence[str]) -> dict[str, pl.Expr]:
    count, path = len(activities), pl.col("path").cast(pl.Int64)
    return {"source": path // 2 // count, "target": path // 2 % count, "is_ordered": path % 2 == 1}


def _columns(activity_count: int) -> pl.Schema:
    # Polars groups a narrow key in half the time.
    path = pl.UInt16() if 2 * activity_count**2 < 2**16 else pl.Int64()
    return pl.Schema({"path": path, "gap": pl.Int64(), "share": pl.Float64()})


def time_spent(session: Session, activities: Sequence[str], cases: pl.DataFrame) -> pl.DataFrame:
    """The `seconds` of each of some cases, by its `place`, in each wait and activity.

    `spent_in` says which, and `ends_of` spells that out.
    """
    count = len(activities)
    schema = pl.Schema(
        {"place": pl.UInt32(), "spent_in": _columns(count + 1)["path"], "seconds": pl.Float64()}
    )

    def summed(batch: Batch) -> pl.DataFrame:
        waits, work = _waits(batch, count, keyed=True), batch["ended"] - batch["started"]
        columns = (
            np.append(waits["key"], batch["key"][work > 0]),
            np.append(waits["path"] // 2, count**2 + batch["code"][work > 0].astype(np.int64)),
            np.append(waits["share"], work[work > 0]),
        )
        rows = pl.DataFrame(columns, schema, orient="col")
        return rows.group_by("place", "spent_in").agg(pl.sum("seconds") / 1e6)

    found = [pl.DataFrame(schema=schema)]
    if has_times(session):
        session.register(timed_cases=cases.select("case_id", "place"))
        source = "activity_instances JOIN timed_cases USING (case_id) ORDER BY key"
        rows = _INSTANCES.format(key="place", code=coded(activities).text, source=source)
        found += per_batch(session, Sql(rows), summed)
    return pl.concat(found)


def ends_of(activities: Sequence[str]) -> dict[str, pl.Expr]:
    """The `source` and `target` of `spent_in`. An activity has no target."""
    count, number = len(activities), pl.col("spent_in").cast(pl.Int64)
    names, is_wait = pl.lit(pl.Series(activities, dtype=pl.String)), number < count**2
    return {
        "source": names.gather(pl.when(is_wait).then(number // count).otherwise(number % count)),
        "target": names.gather(pl.when(is_wait).then(number % count)),
    }


def _waits(batch: Batch, activity_count: int, *, keyed: bool = False) -> pl.DataFrame:
    firsts, size = run_starts(batch["key"]), len(batch["key"])
    began = np.minimum.reduceat(batch["started"], firsts)
    lengths = np.maximum.reduceat(batch["ended"], firsts) - began + 1
    if lengths.sum(dtype=float) > _ROOM:
        middle = firsts[len(firsts) // 2]
        return pl.concat(
            _waits({name: it[half] for name, it in batch.items()}, activity_count, keyed=keyed)
            for half in (slice(middle), slice(middle, None))
        )
    # Laid end to end, the cases make one timeline. A stretch is the work between two gaps.
    shift = np.repeat(starts_of(lengths) - began, np.diff(firsts, append=size))
    started, ended = batch["started"] + shift, batch["ended"] + shift
    by_start = np.argsort(started, kind="stable")
    starts, ends = started[by_start], ended[by_start]
    reach = np.maximum.accumulate(ends)
    opens = np.concatenate(([True], starts[1:] > reach[:-1]))
    openers, stretch = np.flatnonzero(opens), np.cumsum(opens) - 1
    closing = np.append(reach[openers[1:] - 1], reach[-1])
    # No gap follows a case's last stretch, so nothing ends at one.
    closing[stretch[firsts] - 1] = -1

    def touching(touches: Array, inner: Array, outer: Array) -> tuple[Array, Array]:
        """Of a tie that order_by has broken, only the nearest to the gap touches it."""
        found = np.flatnonzero(touches)
        rows, stretches = by_start[found], stretch[found]
        tied = np.flatnonzero(stretches[1:] == stretches[:-1])
        if np.array_equal(outer[rows[tied]], outer[rows[tied + 1]]):
            return rows, stretches
        bound = np.full(len(openers), np.iinfo(inner.dtype).min, inner.dtype)
        np.maximum.at(bound, stretches, inner[rows])
        is_nearest = outer[rows] >= bound[stretches]
        return rows[is_nearest], stretches[is_nearest]

    start_rank, end_rank = batch["start_rank"], batch["end_rank"]
    x, gap = touching(ends == closing[stretch], start_rank, end_rank)
    after, following = touching(starts == starts[openers][stretch], -end_rank, -start_rank)
    if len(after) == len(openers):
        y = after[gap + 1]
    else:
        bounds = np.cumsum(np.bincount(following))
        owners, partners = pairs_in(bounds[gap], bounds[gap + 1])
        x, y, gap = x[owners], after[partners], gap[owners]

    code, length = batch["code"], started[y] - ended[x]
    path = (code[x].astype(np.int64) * activity_count + code[y]) * 2 + (end_rank[x] < start_rank[y])
    share = length / np.bincount(gap)[gap]
    found = pl.DataFrame([path, length, share], _columns(activity_count), orient="col")
    return found.with_columns(key=batch["key"][x]) if keyed else found

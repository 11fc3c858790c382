"""The waits of sql/variants/waits.sql, summed per path in one pass over the stored instances.

SQL would have to sort them first, which takes several times as long.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.batches import Array, Batch, batches, coded, pairs_in, run_numbers, run_starts
from infixdb.variants.stored import activities_of

_INSTANCES = """
    SELECT
        instance_id - "position" AS key, {code} AS code,
        epoch_us(start_time) AS started, epoch_us(end_time) AS ended, start_rank, end_rank
    FROM activity_instances
"""
_WAITS = pl.Schema({"path": pl.Int64(), "gap": pl.Int64(), "share": pl.Float64()})
_ROOM = 2.0**62


def has_times(session: Session) -> bool:
    return any(session.column(Sql("SELECT start_time IS NOT NULL FROM activity_instances LIMIT 1")))


def costliest_waits(session: Session) -> pl.DataFrame:
    """source, target, seconds, and their share of all idle time."""
    activities = activities_of(session)
    names, seconds = pl.Series(activities, dtype=pl.String), pl.col("seconds")
    totals = waiting(session, activities).group_by("source", "target")
    found = totals.agg(seconds=pl.sum("total_waiting_seconds"))
    return found.with_columns(
        source=names.gather(found["source"]),
        target=names.gather(found["target"]),
        share=seconds / seconds.sum(),
    ).sort(-seconds, "source", "target")


def waiting(session: Session, activities: Sequence[str]) -> pl.DataFrame:
    """Of the log with only these activities, which are given by their places."""
    found, count = [pl.DataFrame(schema=_WAITS)], len(activities)
    if has_times(session):
        instances = _INSTANCES.format(code=coded(activities).text)
        shown = Sql(f"FROM ({instances}) WHERE code IS NOT NULL")
        found += (_waits(batch, count) for batch in batches(session, shown))
    path = pl.col("path")
    return (
        pl.concat(found)
        .group_by("path")
        .agg(
            wait_count=pl.len().cast(pl.Int64),
            total_waiting_seconds=pl.sum("share") / 1e6,
            median_waiting_seconds=pl.median("gap") / 1e6,
        )
        .with_columns(source=path // 2 // count, target=path // 2 % count, is_ordered=path % 2 == 1)
        .drop("path")
    )


def _waits(batch: Batch, activity_count: int) -> pl.DataFrame:
    case, firsts = batch["group"], run_starts(batch["group"])
    began = np.minimum.reduceat(batch["started"], firsts)
    lengths = np.maximum.reduceat(batch["ended"], firsts) - began + 1
    if lengths.sum(dtype=float) > _ROOM:
        middle = firsts[len(firsts) // 2]
        halves = ({n: it[p] for n, it in batch.items()} for p in (np.s_[:middle], np.s_[middle:]))
        return pl.concat(
            _waits(half | {"group": half["group"] - half["group"][0]}, activity_count)
            for half in halves
        )
    # Laid end to end, the cases make one timeline. A stretch is the work between two gaps.
    shift = (np.cumsum(lengths) - lengths - began)[case]
    started = batch["started"] + shift
    by_start = np.argsort(started, kind="stable")
    started, ended = started[by_start], (batch["ended"] + shift)[by_start]
    reach = np.maximum.accumulate(ended)
    openers = np.flatnonzero(np.concatenate(([True], started[1:] > reach[:-1])))
    stretch = run_numbers(openers, len(started))
    opens, closes = started[openers], np.append(reach[openers[1:] - 1], reach[-1])

    start_rank, end_rank = batch["start_rank"][by_start], batch["end_rank"][by_start]
    before = _outermost(ended == closes[stretch], stretch, start_rank, end_rank)
    after = _outermost(started == opens[stretch], stretch, -end_rank, -start_rank)
    befores, afters = np.bincount(stretch[before]), np.bincount(stretch[after])
    has_gap = np.append(case[openers[1:]] == case[openers[:-1]], False)
    before = before[has_gap[stretch[before]]]
    bounds, gap = np.cumsum(afters), stretch[before]
    owners, partners = pairs_in(bounds[gap], bounds[gap + 1])
    x, y, gap = before[owners], after[partners], gap[owners]

    code, length = batch["code"][by_start].astype(np.int64), started[y] - ended[x]
    path = 2 * (code[x] * activity_count + code[y]) + (end_rank[x] < start_rank[y])
    return pl.DataFrame(
        [path, length, length / (befores[gap] * afters[gap + 1])], _WAITS, orient="col"
    )


def _outermost(touches: Array, stretch: Array, inner: Array, outer: Array) -> Array:
    """Where order_by has broken a tie, only the last before a gap or the first after touches it."""
    found = np.flatnonzero(touches)
    stretches = stretch[found]
    bound = np.full(stretch[-1] + 1, np.iinfo(inner.dtype).min, inner.dtype)
    np.maximum.at(bound, stretches, inner[found])
    outermost: Array = found[outer[found] >= bound[stretches]]
    return outermost

"""The figures of a process map. All but the waiting times are counted once per distinct order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.batches import Batch, pairs_in, per_order, ranks_in_a_row
from infixdb.timing.waiting import has_times, waiting
from infixdb.trees.ranges import Array, run_starts

_ACTIVITIES = Sql("""
    SELECT
        activity, sum(repeats * cases)::BIGINT AS instance_count, sum(cases)::BIGINT AS case_count
    FROM (SELECT order_id, activity, count(*) AS repeats FROM order_instances GROUP BY ALL)
    JOIN (SELECT order_id, case_count AS cases FROM orders) USING (order_id)
    GROUP BY activity
    ORDER BY case_count DESC, instance_count DESC, activity
""")
_CASE_COUNT = Sql("SELECT coalesce(sum(case_count), 0)::BIGINT FROM orders")
_KINDS = ("forth", "back", "overlap")


@dataclass(frozen=True, repr=False)
class Figures:
    activities: pl.DataFrame
    # A source of None is the start, and a target of None the end.
    paths: pl.DataFrame
    overlaps: pl.DataFrame
    case_count: int
    activity_count: int  # of the whole log


def map_figures(session: Session, most_activities: int) -> Figures:
    """Those of the log as it would be with only its most common activities."""
    ranked = session.query(_ACTIVITIES).pl()
    activities = ranked.head(most_activities)
    names, (case_count,) = sorted(activities["activity"]), session.column(_CASE_COUNT)
    pairs = _counted_pairs(session, names, case_count)
    one, other = pl.col("one"), pl.col("other")

    def counted(kind: str, source: pl.Expr, target: pl.Expr, *more: str) -> pl.DataFrame:
        return pairs.filter(pl.col(kind) > 0).select(
            source.alias("source"),
            target.alias("target"),
            pl.col(kind).alias("pair_count"),
            pl.col(f"{kind}_cases").alias("case_count"),
            *more,
        )

    def named(rows: pl.DataFrame) -> pl.DataFrame:
        known = pl.Series([*names, None], dtype=pl.String)
        rows = rows.sort(-pl.col("pair_count"), "source", "target")
        return rows.with_columns(known.gather(rows[it]).alias(it) for it in ("source", "target"))

    waits = waiting(session, names).filter("is_ordered").drop("is_ordered")
    paths = pl.concat([counted("forth", one, other), counted("back", other, one)])
    paths = paths.join(waits, ["source", "target"], "left")
    if has_times(session):
        paths = paths.with_columns(pl.col("wait_count", "total_waiting_seconds").fill_null(0))
    overlaps = counted("overlap", one, other, "loop_case_count")
    return Figures(activities, named(paths), named(overlaps), case_count, len(ranked))


def _counted_pairs(session: Session, names: Sequence[str], case_count: int) -> pl.DataFrame:
    """Per pair of codes, the lower first. The code after the last is both start and end."""
    terminal = len(names)
    counted = per_order(
        session, names, lambda batch, cases: (_summed(*_pairs(batch, terminal), cases), cases.sum())
    )
    found, empty_cases = [it for it, _ in counted], case_count - sum(it for _, it in counted)
    zero, ends = np.zeros(1, np.int64), np.array([terminal])
    found.append(_summed(zero, ends, ends, zero > 0, np.array([empty_cases])))
    return pl.concat(found).group_by("one", "other").sum()


def _pairs(batch: Batch, terminal: int) -> tuple[Array, Array, Array, Array]:
    """The order, codes and overlap of the instances that follow directly, or overlap."""
    firsts, code = run_starts(batch["key"]), batch["code"].astype(np.int64)
    order, start, end = ranks_in_a_row(batch)
    started_by = np.cumsum(np.bincount(start, minlength=end.max() + 1))
    # From each instance on, all are direct successors until the first of them has ended.
    until = started_by[np.minimum.accumulate(end[::-1])[::-1]]
    successor = started_by[end]
    is_last = successor == np.append(firsts[1:], len(order))[order]
    stop = np.where(is_last, successor, np.append(until, 0)[successor])
    x, y = pairs_in(np.arange(1, len(order) + 1), stop)
    initial, final = pairs_in(firsts, until[firsts])[1], np.flatnonzero(is_last)
    return (
        np.concatenate((order[x], order[initial], order[final])),
        np.concatenate((code[x], np.full(len(initial), terminal), code[final])),
        np.concatenate((code[y], code[initial], np.full(len(final), terminal))),
        np.concatenate((y < successor[x], np.zeros(len(initial) + len(final), bool))),
    )


def _summed(order: Array, x: Array, y: Array, overlaps: Array, cases: Array) -> pl.DataFrame:
    codes = max(x.max(), y.max()) + 1
    pair, kind = np.minimum(x, y) * codes + np.maximum(x, y), np.where(overlaps, 2, x > y)
    keys, repeats = np.unique((pair * len(cases) + order) * 4 + kind, return_counts=True)
    (pair, order), kind = np.divmod(keys >> 2, len(cases)), keys & 3
    firsts, weight = run_starts(pair), cases[order]
    is_loop = (kind == 1) & (np.diff(keys, prepend=-2) == 1)
    columns = {"loop_case_count": weight * is_loop}
    for number, name in enumerate(_KINDS):
        holding = weight * (kind == number)
        columns |= {name: holding * repeats, f"{name}_cases": holding}
    sums = {name: np.add.reduceat(column, firsts) for name, column in columns.items()}
    return pl.DataFrame({"one": pair[firsts] // codes, "other": pair[firsts] % codes, **sums})

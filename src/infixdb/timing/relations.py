"""The rows of the view `activity_relations`, several times sooner than SQL has them."""

import numpy as np
import polars as pl

from infixdb.storage.session import Session
from infixdb.timing.batches import Batch, per_order, ranks_in_a_row
from infixdb.timing.waiting import has_times, total_waits
from infixdb.trees.ranges import Array, run_starts
from infixdb.variants.stored import activities_of

_RELATIONS = ("eventually_follows", "directly_follows", "concurrent")
_MOST_UNSUMMED = 300_000
_SCHEMA = pl.Schema(dict.fromkeys(("key", "pair_count", "case_count"), pl.Int64))


def activity_relations(session: Session) -> pl.DataFrame:
    activities = activities_of(session)
    count, key = len(activities), pl.col("key")
    found = per_order(session, activities, lambda batch, cases: _counted(batch, cases, count))
    waits = total_waits(session, activities).filter("is_ordered").drop("is_ordered")
    is_timed = (pl.col("relation") == _RELATIONS.index("directly_follows")) & has_times(session)
    seconds = pl.when(is_timed).then(pl.col("seconds").fill_null(0))
    names = pl.lit(pl.Series(activities, dtype=pl.String))
    return (
        _summed([pl.DataFrame(schema=_SCHEMA), *found])
        .with_columns(relation=key // count**2, source=key // count % count, target=key % count)
        .join(waits, ["source", "target"], "left")
        .sort("key")
        .select(
            pl.lit(pl.Series("relation", _RELATIONS)).gather("relation"),
            *(names.gather(end).alias(end) for end in ("source", "target")),
            "pair_count",
            "case_count",
            total_waiting_seconds=seconds,
            mean_waiting_seconds=seconds / pl.col("pair_count"),
        )
    )


def _counted(batch: Batch, cases: Array, codes: int) -> pl.DataFrame:
    """As in relations.sql, no pairs are formed: each instance looks up running totals."""
    order, start, end = ranks_in_a_row(batch)
    size = end.max() + 1
    before = (start - batch["start_rank"] + 1).astype(np.intp)
    # What ends before the latest start among an instance's predecessors is no direct one.
    latest = np.zeros(size + 1, np.intp)
    np.maximum.at(latest, end + 1, start)
    latest = np.maximum(np.maximum.accumulate(latest)[start], before)

    # A group has the instances of one activity in one order, and a place among that order's.
    groups, group = np.unique(order * codes + batch["code"], return_inverse=True)
    owner, code = np.divmod(groups, codes)
    first, weight = run_starts(owner)[owner], cases[owner]
    place, repeats = np.arange(len(groups)) - first, np.bincount(group)
    places, stop, found = place[group], end + 1, []
    for turn in range(place.max() + 1):
        sources = np.flatnonzero(places == turn)
        ended, started = (
            np.cumsum(np.bincount(ranks[sources] + 1, minlength=size + 1)) for ranks in (end, start)
        )
        earlier = ended[start]
        partners = (earlier - ended[before], earlier - ended[latest], started[stop] - earlier)
        pairs = np.array([np.bincount(group, it) for it in partners], np.int64)
        pairs[-1] -= repeats * (place == turn)  # No instance overlaps itself.
        relation, target = np.nonzero(pairs)
        key = (relation * codes + code[first[target] + turn]) * codes + code[target]
        columns = [key, pairs[relation, target] * weight[target], weight[target]]
        found.append(pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA))
        if sum(map(len, found[1:])) > _MOST_UNSUMMED:
            found = [_summed(found)]
    return _summed(found)


def _summed(counts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(counts).group_by("key").sum()

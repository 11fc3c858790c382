"""Between a log's tables and the engine."""

import sys
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import KINDS
from infixdb.alignments.orders import Order, Orders
from infixdb.alignments.search import most_states
from infixdb.storage.session import Session


def read_orders(session: Session) -> tuple[pl.DataFrame, Orders]:
    """An order comes once for its closed cases and once for its open ones, as the frame says."""
    groups = session.query("alignments/groups").pl().drop("number")
    ids, names, *ranks = session.query("alignments/instances").pl().get_columns()
    lengths, order_ids = (it.to_list() for it in ids.rle().struct.unnest())
    spans = pairwise(accumulate(lengths, initial=0))
    parts = {it: slice(*span) for it, span in zip(order_ids, spans, strict=True)}
    # All instances of an activity share the text of its name.
    activities = tuple(map(sys.intern, names))
    starts, ends = (tuple(column.to_list()) for column in ranks)
    # Most orders have the same ranks as others, and share them too.
    shared = cache(lambda ranks: ranks)
    return groups.drop("case_count"), Orders(
        Order(activities[part], shared(starts[part]), shared(ends[part]), count, is_open)
        for order_id, is_open, count in groups.iter_rows()
        for part in [parts.get(order_id, slice(0))]
    )


def cost_rows(groups: pl.DataFrame, found: Alignments, max_states: int) -> pl.DataFrame:
    problem = (
        "The model has too many states to search"
        if found.has_many_markings
        else "The case has too many orderings to try"
    )
    unknown = np.flatnonzero(np.isnan(found.fitnesses))
    reasons = [
        f"{problem} within max_states = {max_states:,}."
        if most_states(length) >= max_states
        else f"{problem} within the {most_states(length):,} states that so long a case gets."
        for length in found.orders.lengths[unknown].tolist()
    ]
    reason = pl.repeat(None, len(groups), dtype=pl.String, eager=True)
    return groups.with_columns(
        cost=pl.Series(found.costs, nan_to_null=True).cast(pl.Int32),
        fitness=pl.Series(found.fitnesses, nan_to_null=True),
        reason=reason.scatter(unknown, reasons),
    )


def move_rows(groups: pl.DataFrame, found: Alignments) -> pl.DataFrame:
    moves = found.moves
    rows = np.arange(len(moves.order), dtype=np.int32)
    firsts = np.maximum.accumulate(rows * (np.diff(moves.order, prepend=-1) != 0))
    return groups[moves.order].with_columns(
        position=rows - firsts + 1,
        kind=pl.Series(KINDS, dtype=pl.Categorical).gather(moves.kind),
        activity=pl.Series(found.activities, dtype=pl.Categorical).gather(moves.code),
        instance_position=pl.Series(moves.instance.astype(np.int32) + 1).replace(0, None),
    )

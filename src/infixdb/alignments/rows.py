"""Between a log's tables and the engine."""

import sys
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import KINDS
from infixdb.alignments.orders import Order, Orders
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, render

_INSTANCES = Sql(
    'SELECT order_id, activity, start_rank, end_rank FROM order_instances ORDER BY 1, "position"'
)


def read_orders(session: Session) -> tuple[pl.DataFrame, Orders]:
    """An order comes once for its closed cases and once for its open ones, as the frame says."""
    cases = render("variants/grouped_cases").text
    groups = session.query(
        Sql(f"SELECT order_id, is_open, count(*) AS case_count FROM ({cases}) GROUP BY ALL")
    ).pl()
    groups = groups.sort("order_id", "is_open")
    ids, *columns = session.query(_INSTANCES).pl().get_columns()
    lengths, order_ids = (it.to_list() for it in ids.rle().struct.unnest())
    spans = pairwise(accumulate(lengths, initial=0))
    parts = {it: slice(*span) for it, span in zip(order_ids, spans, strict=True)}
    activities, starts, ends = (
        list(map(sys.intern, columns[0])),
        *(it.to_list() for it in columns[1:]),
    )
    return groups.drop("case_count"), Orders(
        Order(activities[part], starts[part], ends[part], case_count, is_open)
        for order_id, is_open, case_count in groups.iter_rows()
        for part in [parts.get(order_id, slice(0))]
    )


def cost_rows(groups: pl.DataFrame, found: Alignments, max_states: int) -> pl.DataFrame:
    problem = (
        "The model has too many states to search"
        if found.has_many_markings
        else "The case has too many orderings to try"
    )
    reason = pl.lit(f"{problem} within max_states = {max_states:,}.")
    return groups.with_columns(
        cost=pl.Series(found.costs, nan_to_null=True).cast(pl.Int32),
        fitness=pl.Series(found.fitnesses, nan_to_null=True),
    ).with_columns(reason=pl.when(pl.col("fitness").is_null()).then(reason))


def move_rows(groups: pl.DataFrame, found: Alignments) -> pl.DataFrame:
    moves = found.moves
    rows = np.arange(len(moves.order))
    firsts = np.maximum.accumulate(rows * (np.diff(moves.order, prepend=-1) != 0))
    return groups[moves.order].with_columns(
        position=rows - firsts + 1,
        kind=pl.Series(KINDS).gather(moves.kind),
        activity=pl.Series(found.activities, dtype=pl.String).gather(moves.code),
        instance_position=pl.Series(moves.instance + 1).replace(0, None),
    )

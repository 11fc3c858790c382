"""Instances as arrays, a few whole cases or orders at a time, so that they stay in the cache."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from infixdb.errors import LimitError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote
from infixdb.trees.ranges import Array, ranges_of, run_starts, starts_of

Batch: TypeAlias = dict[str, Array]
Result = TypeVar("Result")

_MOST_THREADS = 4
BATCH_ROWS = 50_000
MAX_PAIRS = 20_000_000
_ORDERS = """
    FROM (SELECT order_id AS key, {code} AS code, start_rank, end_rank FROM order_instances)
    WHERE code IS NOT NULL
    ORDER BY key, start_rank
"""
_CASE_COUNTS = Sql("SELECT case_count FROM orders ORDER BY order_id")


def coded(activities: Sequence[str]) -> Sql:
    """An activity's place among these, and NULL for any other."""
    names = quote([literal(name) for name in activities])
    return Sql(f"enum_code(try_cast(activity AS ENUM ({names})))")


def per_batch(session: Session, query: Sql, work: Callable[[Batch], Result]) -> list[Result]:
    """The rows of one `key` have to come together, and stay in one batch."""
    threads = min(session.column(Sql("SELECT current_setting('threads')"))[0], _MOST_THREADS)
    results: list[Future[Result]] = []
    with ThreadPoolExecutor(threads) as pool:
        for rows in whole_keys(session, query):
            # Arrow's own to_numpy would import pandas.
            batch = {name: np.from_dlpack(rows[name]) for name in rows.schema.names}
            results.append(pool.submit(work, batch))
            # Reading stays only a little ahead, which bounds the memory.
            if len(results) > 2 * threads:
                results[-2 * threads].result()
    return [it.result() for it in results]


def per_order(
    session: Session, activities: Sequence[str], work: Callable[[Batch, Array], Result]
) -> list[Result]:
    """Batches of orders with only these activities, each with how many cases its orders have."""
    if not activities:
        return []
    cases = session.query(_CASE_COUNTS).pl().to_series().to_numpy()
    orders = Sql(_ORDERS.format(code=coded(activities).text))
    return per_batch(
        session, orders, lambda it: work(it, cases[it["key"][run_starts(it["key"])] - 1])
    )


def ranks_in_a_row(orders: Batch) -> tuple[Array, Array, Array]:
    """Each instance's order in the batch, and ranks that run on from order to order."""
    firsts = run_starts(orders["key"])
    order = run_numbers(firsts, len(orders["key"]))
    room = np.maximum.reduceat(orders["end_rank"], firsts)
    shift = starts_of(room)[order]
    return order, orders["start_rank"] + shift, orders["end_rank"] + shift


def run_numbers(starts: Array, length: int) -> Array:
    return np.repeat(np.arange(len(starts)), np.diff(starts, append=length))


def pairs_in(begins: Array, ends: Array) -> tuple[Array, Array]:
    """Each index, with each number of its range."""
    sizes = ends - begins
    if sizes.sum() > MAX_PAIRS:
        raise LimitError(
            f"So many instances coincide that a few cases have over {MAX_PAIRS:,} pairs side by "
            "side. Break the ties with --order-by, or leave those cases out with `filter`."
        )
    return ranges_of(begins, sizes)


def whole_keys(session: Session, query: Sql) -> Iterator[pa.RecordBatch]:
    """The rows in batches, each of which has all the rows of its keys."""
    held: list[pa.RecordBatch] = []
    for rows in session.query(query).to_arrow_reader(BATCH_ROWS):
        keys = np.from_dlpack(rows["key"])
        if last := int(np.argmax(keys == keys[-1])):
            whole, held = pa.concat_batches([*held, rows[:last]]), []
            yield whole
        held.append(rows[last:])
    if held:
        yield pa.concat_batches(held)

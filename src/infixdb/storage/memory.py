"""Dividing a memory limit between DuckDB and Python."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from math import ceil, inf
from threading import RLock

from infixdb.errors import LimitError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

# Python, the libraries and the allocator need the rest of a memory limit.
DUCKDB_SHARE = 0.5
# Of a memory limit, Python and its libraries take this much. Some room is granted under any limit.
LIBRARY_BYTES, LEAST_ROOM = 300e6, 64e6
# With less, DuckDB cannot even spill.
_LEAST_FOR_DUCKDB = 200e6

# DuckDB rounds it down, by up to a tenth.
_LIMIT = Sql("SELECT try(parse_formatted_bytes(current_setting('memory_limit')))")
_SET_LIMIT = Sql("SET memory_limit = $limit")
# The setting is the whole database's, so threads that lower it take turns.
_lowering = RLock()


def duckdb_bytes(session: Session) -> float:
    return float(session.column(_LIMIT)[0] or inf)


def held_bytes(session: Session, per_row: Mapping[str, int]) -> int:
    """From the bytes that Python holds for each row of some tables."""
    terms = (f"{size} * (SELECT count(*) FROM {quote(table)})" for table, size in per_row.items())
    return int(session.column(Sql(f"SELECT {' + '.join(terms)}"))[0]) if per_row else 0


@contextmanager
def room_for(session: Session, needed: float, what: str) -> Iterator[None]:
    """Python needs so many bytes. If its share is too small, DuckDB does with less meanwhile."""
    if needed <= LEAST_ROOM:
        yield
        return
    with ExitStack() as turn:
        turn.enter_context(_lowering)
        # A cursor of its own can restore the limit after an error has ended the transaction.
        aside = turn.enter_context(Session(session.cursor))
        own = duckdb_bytes(aside)
        if (left := own / DUCKDB_SHARE - LIBRARY_BYTES - needed) < own:
            if left < _LEAST_FOR_DUCKDB:
                wanted = 1.1 * (LIBRARY_BYTES + _LEAST_FOR_DUCKDB + needed)
                raise LimitError(
                    f"The log is too large for {what} within the memory limit. Raise "
                    f"--memory-limit to {ceil(wanted / 1e8) / 10}GB, or `filter` it."
                )
            aside.run(_SET_LIMIT, limit=f"{left:.0f}B")
            # Without a little more, it would dwindle by being rounded down each time.
            turn.callback(aside.run, _SET_LIMIT, limit=f"{own + 1024:.0f}B")
        else:
            turn.close()
        yield

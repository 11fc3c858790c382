"""Dividing a memory limit between DuckDB and Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import RLock

from infixdb.errors import LimitError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

# Python, the libraries and the allocator need the rest of a memory limit.
DUCKDB_SHARE = 0.6
# Of a memory limit, Python and its libraries take this much. Some room is granted under any limit.
LIBRARY_BYTES, LEAST_ROOM = 300e6, 64e6
# With less, DuckDB cannot even spill.
_LEAST_FOR_DUCKDB = 200e6

_LIMIT = Sql("SELECT current_setting('memory_limit') AS text, try(parse_formatted_bytes(text))")
_SET_LIMIT = Sql("SET memory_limit = $limit")
# The setting is the whole database's, so threads that lower it take turns.
_lowering = RLock()


def duckdb_bytes(session: Session) -> float:
    return float(session.rows(_LIMIT)[0][1] or inf)


@contextmanager
def room_for(session: Session, needed: float, what: str) -> Iterator[None]:
    """Python needs so many bytes. If its share is too small, DuckDB does with less meanwhile."""
    with _lowering:
        ((before, own),) = session.rows(_LIMIT)
        left = (own or inf) / DUCKDB_SHARE - LIBRARY_BYTES - needed
        if needed > LEAST_ROOM and left < (own or inf):
            if left < _LEAST_FOR_DUCKDB:
                wanted = LIBRARY_BYTES + _LEAST_FOR_DUCKDB + needed
                raise LimitError(
                    f"{what} do not fit in the memory limit. Raise --memory-limit to over "
                    f"{wanted / 1e6:.0f}MB, or take fewer cases with `filter`."
                )
            # A cursor of its own can restore the limit after an error has ended the transaction.
            with Session(session.cursor) as aside:
                aside.run(_SET_LIMIT, limit=f"{left:.0f}B")
                try:
                    yield
                finally:
                    aside.run(_SET_LIMIT, limit=before)
            return
    yield

"""Dividing a memory limit between DuckDB and Python."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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

# DuckDB reports its limit rounded down, as 7.4 GiB. Set to just that, it would dwindle each time.
_SETTING = Sql(
    "SELECT try(parse_formatted_bytes(current_setting('memory_limit'))) AS least, "
    "replace(current_setting('memory_limit'), ' ', '5 ') AS again"
)
_SET = Sql("SET memory_limit = $limit")
# The setting is the whole database's, so threads that lower it take turns.
_lowering = RLock()


def limit_of(session: Session) -> float:
    """The memory limit in bytes, from DuckDB's share of it. A store reads it once, and keeps it."""
    return float(session.row(_SETTING)["least"] or inf) / DUCKDB_SHARE


def setting_of(session: Session) -> str:
    """What sets DuckDB's limit back to what it is now."""
    setting = session.row(_SETTING)
    return str(setting["again"]) if setting["least"] else "none"


def held_bytes(session: Session, per_row: Mapping[str, int]) -> int:
    """From the bytes that Python holds for each row of some tables."""
    terms = (f"{size} * (SELECT count(*) FROM {quote(table)})" for table, size in per_row.items())
    return int(session.column(Sql(f"SELECT {' + '.join(terms)}"))[0]) if per_row else 0


@contextmanager
def room_for(session: Session, needed: float, what: str) -> Iterator[None]:
    """Python needs so many bytes. If its share is too small, DuckDB does with less meanwhile."""
    left = session.memory_limit - LIBRARY_BYTES - needed
    if needed <= LEAST_ROOM or left >= DUCKDB_SHARE * session.memory_limit:
        yield
        return
    if left < _LEAST_FOR_DUCKDB:
        wanted = 1.1 * (LIBRARY_BYTES + _LEAST_FOR_DUCKDB + needed)
        raise LimitError(
            f"The log is too large for {what} within the memory limit. Raise "
            f"--memory-limit to {ceil(wanted / 1e8) / 10}GB, or `filter` it."
        )
    # A cursor of its own can restore the setting after an error has ended the transaction.
    with _lowering, Session(session.cursor) as aside:
        before, lowest = setting_of(aside), min(left, DUCKDB_SHARE * limit_of(aside))
        aside.run(_SET, limit=f"{lowest:.0f}B")
        try:
            yield
        finally:
            aside.run(_SET, limit=before)

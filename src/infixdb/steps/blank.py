"""The empty tables of a new database, made on another core while its log is being read.

Declaring them with all their comments takes a third of a small load. Copying them takes no time.
"""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from infixdb.steps.layout import create_tables
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, literal, quote

_FILLED_BY_A_LOAD = [it for it in tables_in("load") + tables_in("variants") if it.kind == "TABLE"]


@contextmanager
def other_tables_meanwhile(schema: Schema, *, is_new: bool) -> Iterator[None]:
    """The block has the tables that a load fills. All the others follow it."""
    session = schema.session
    blank = _blank(session.log) if is_new else None
    schema.create(_FILLED_BY_A_LOAD)
    yield
    if blank:
        with suppress(OSError), TemporaryDirectory() as folder:
            (path := Path(folder, "blank")).write_bytes(blank.result())
            session.run(
                Sql(
                    f"ATTACH {literal(str(path)).text} AS infixdb_blank (READ_ONLY); "
                    f"COPY FROM DATABASE infixdb_blank TO {quote(session.catalog)} (SCHEMA); "
                    "DETACH infixdb_blank"
                )
            )
    create_tables(Schema(session))


@lru_cache(maxsize=1)
def _blank(log: str) -> Future[bytes]:
    """The file of a database with a log's other tables."""

    def make() -> bytes:
        with TemporaryDirectory() as folder:
            path = Path(folder, "infixdb_blank")
            with duckdb.connect(path) as database, Store.on(database, log).transaction() as session:
                create_tables(schema := Schema(session))
                schema.drop(table.name for table in _FILLED_BY_A_LOAD)
            return path.read_bytes()

    thread = ThreadPoolExecutor(1)
    made = thread.submit(make)
    thread.shutdown(wait=False)
    return made

"""Opening, making and rewriting database files."""

import logging
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from uuid import uuid4

import duckdb

from infixdb.errors import OptionError, StorageError
from infixdb.storage.faults import LOCKED, storage_faults
from infixdb.storage.files import drafts_in, file_faults, put_in_place
from infixdb.storage.memory import DUCKDB_SHARE
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote

logger = logging.getLogger(__name__)

_READER_WAIT_SECONDS = ContextVar("reader_wait_seconds", default=30.0)

# The oldest DuckDB that can open our files. BI drivers lag behind the engine.
STORAGE_VERSION = "v1.4.0"


def connect(
    path: str | PathLike[str] | None,
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> duckdb.DuckDBPyConnection:
    """Connect to a file that exists, or to a new database in memory."""
    target = ":memory:" if path is None else str(Path(path).absolute())
    with storage_faults(str(path)):
        if path is not None:
            _require_duckdb_file(Path(path))
        connection = _once_unread(target, read_only=read_only)
    connection.execute("SET autoinstall_known_extensions = false")
    try:
        if memory_limit is not None:
            connection.execute(
                "SET memory_limit = (parse_formatted_bytes(?) * ?)::BIGINT || 'B'",
                [memory_limit, DUCKDB_SHARE],
            )
        if threads is not None:
            connection.execute("SET threads = ?", [threads])
    except duckdb.Error as error:
        connection.close()
        raise OptionError(f"memory_limit or threads is not valid: {error}") from error
    return connection


@contextmanager
def hardly_waiting() -> Iterator[None]:
    """For a caller that can do without writing."""
    before = _READER_WAIT_SECONDS.set(0.5)
    try:
        yield
    finally:
        _READER_WAIT_SECONDS.reset(before)


def _once_unread(target: str, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    """A writer waits for readers, such as the explorer, which hold a file only for a moment."""
    deadline = time.monotonic() + _READER_WAIT_SECONDS.get()
    while True:
        try:
            return duckdb.connect(target, read_only=read_only)
        except duckdb.IOException as error:
            said = str(error)
            # DuckDB names no holder if that has let go in the meantime.
            is_being_read = "read-only mode" in said or "Conflicting lock" not in said
            if not (LOCKED in said and is_being_read) or time.monotonic() > deadline:
                raise
        logger.info("Waiting for the programs that read the database")
        time.sleep(0.05)


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Give a new database to fill and close, which appears at `path` if the block ends well.

    So no failure has to remove a file that another program may be opening.
    """
    target = path.resolve()
    with ExitStack() as held:
        with file_faults(path), storage_faults(str(path)):
            draft = held.enter_context(drafts_in(target.parent)) / path.name
            duckdb.connect(draft, config={"storage_compatibility_version": STORAGE_VERSION}).close()
        yield draft
        try:
            target.touch(exist_ok=False)
        except FileExistsError:
            raise StorageError(f"Another program has made {path} meanwhile. Try again.") from None
        draft.replace(target)


def rewrite(session: Session, path: Path, version: str) -> None:
    """Copy the session's database and swap the file: its free blocks hold what was dropped."""
    with file_faults(path), drafts_in(path.parent) as drafts:
        draft = drafts / path.name
        database, aside = quote(session.catalog), f"infixdb_{uuid4().hex}"
        session.run(Sql(f"CHECKPOINT {database}"))
        session.run(
            Sql(f"ATTACH {literal(str(draft)).text} AS {aside} (STORAGE_VERSION '{version}')")
        )
        try:
            session.run(Sql(f"COPY FROM DATABASE {database} TO {aside}"))
        finally:
            session.run(Sql(f"DETACH {aside}"))
        put_in_place(draft, path, None)
        # The database in use cannot be detached.
        session.run(Sql(f"ATTACH ':memory:' AS {aside}; USE {aside}; DETACH {database}"))
        session.run(Sql(f"ATTACH {literal(str(path)).text} AS {database}; USE {database}.main"))
        session.run(Sql(f"DETACH {aside}"))


def hide_write_ahead_file(path: Path | None) -> None:
    """Before a write: DuckDB would make it readable for all, whoever may read the database."""
    if path is not None and not (mode := stat.S_IMODE(path.stat().st_mode)) & stat.S_IROTH:
        with suppress(OSError):  # DuckDB will say why.
            Path(f"{path}.wal").touch(mode)


@contextmanager
def hidden_spill_folder(path: Path | None) -> Iterator[None]:
    """Likewise for what DuckDB moves to disk, for as long as a connection is open."""
    with ExitStack() as cleanup:
        if path is not None and not path.stat().st_mode & stat.S_IROTH:
            cleanup.enter_context(suppress(OSError))
            with suppress(OSError):
                Path(f"{path}.tmp").mkdir(0o700)
                cleanup.callback(Path(f"{path}.tmp").rmdir)
        yield


def require_no_transaction(connection: duckdb.DuckDBPyConnection) -> None:
    """Our cursors would not see its changes, and its rollback would not undo ours."""
    first, second = (connection.sql("SELECT txid_current()").fetchall() for _ in range(2))
    if first == second:
        raise StorageError("The connection has an open transaction. Commit or roll it back first.")


def _require_duckdb_file(path: Path) -> None:
    """DuckDB would open a CSV file as a view, and fetch an extension for an SQLite file."""
    # Closing a file ends every lock that this process has on it, DuckDB's too.
    for descriptor in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if descriptor.samefile(path):
                return
    with path.open("rb") as file:
        if file.read(12)[8:] != b"DUCK":
            raise StorageError(
                f"{path} is not a DuckDB database. Name another as DB, or with --db."
            )

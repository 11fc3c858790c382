"""Opening and making database files."""

import logging
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path

import duckdb

from infixdb.errors import OptionError, StorageError
from infixdb.storage.faults import is_in_use, storage_faults
from infixdb.storage.files import drafts_in, file_faults
from infixdb.storage.memory import DUCKDB_SHARE, setting_of
from infixdb.storage.session import Session

logger = logging.getLogger(__name__)

_READER_WAIT_SECONDS = ContextVar("reader_wait_seconds", default=30.0)

# The oldest DuckDB that can open our files. BI drivers lag behind the engine.
STORAGE_VERSION = "v1.4.0"


def connect(
    held: ExitStack,
    path: str | PathLike[str] | None = None,
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> duckdb.DuckDBPyConnection:
    """Connect to a file that exists, or to a new database in memory, until `held` is closed."""
    with storage_faults(str(path)):
        if path is None:
            connection = duckdb.connect()
        else:
            file = Path(path).absolute()
            _require_duckdb_file(file)
            held.enter_context(_hidden_spill_folder(file.resolve()))
            connection = once_unread(file, lambda: duckdb.connect(file, read_only=read_only))
        held.enter_context(connection)
        _configure(held, connection, memory_limit, threads)
    return connection


def _configure(
    held: ExitStack, connection: duckdb.DuckDBPyConnection, memory: str | None, threads: int | None
) -> None:
    """All connections of a process to one file share these settings, so they are put back."""

    def put_back(name: str, value: object) -> None:
        with suppress(duckdb.Error):  # The connection may have been closed or damaged.
            connection.cursor().execute(f"SET {name} = ?", [value])

    def change(name: str, value: object, before: object = None) -> None:
        ((current,),) = connection.execute("SELECT current_setting(?)", [name]).fetchall()
        connection.execute(f"SET {name} = ?", [value])
        held.callback(put_back, name, before or current)

    change("autoinstall_known_extensions", False)
    try:
        if memory is not None:
            ((size,),) = connection.execute("SELECT parse_formatted_bytes(?)", [memory]).fetchall()
            with Session(connection) as session:
                change("memory_limit", f"{size * DUCKDB_SHARE:.0f}B", setting_of(session))
        if threads is not None:
            change("threads", threads)
    except duckdb.Error as error:
        raise OptionError(f"--memory-limit or --threads is not valid: {error}") from error


@contextmanager
def hardly_waiting() -> Iterator[None]:
    """For a caller that can do without writing."""
    before = _READER_WAIT_SECONDS.set(0.5)
    try:
        yield
    finally:
        _READER_WAIT_SECONDS.reset(before)


def once_unread(
    file: Path, open_file: Callable[[], duckdb.DuckDBPyConnection]
) -> duckdb.DuckDBPyConnection:
    """A writer waits for readers, such as the explorer, which hold a file only for a moment."""
    deadline = time.monotonic() + _READER_WAIT_SECONDS.get()
    while True:
        try:
            return open_file()
        except duckdb.IOException as error:
            if not is_in_use(error) or time.monotonic() > deadline:
                raise
        # Only a writer keeps a reader out, and then this raises.
        duckdb.connect(file, read_only=True).close()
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


def hide_write_ahead_file(path: Path | None) -> None:
    """Before a write: DuckDB would make it readable for all, whoever may read the database."""
    if path is not None and not (mode := stat.S_IMODE(path.stat().st_mode)) & stat.S_IROTH:
        with suppress(OSError):  # DuckDB will say why.
            Path(f"{path}.wal").touch(mode)


@contextmanager
def _hidden_spill_folder(path: Path) -> Iterator[None]:
    """Likewise for what DuckDB moves to disk, for as long as a connection is open."""
    with ExitStack() as cleanup:
        if not path.stat().st_mode & stat.S_IROTH:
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
    # A file that cannot be read may be held by DuckDB, which then shares it or says why not.
    with suppress(PermissionError), path.open("rb") as file:
        if file.read(12)[8:] != b"DUCK":
            is_log = path.suffix.lower() not in (".duckdb", ".ddb", ".db")
            raise StorageError(
                f"{path.name} is not a DuckDB database. "
                + ("The database comes first, and then the sources." if is_log else "Name another.")
            )

"""Loading a log, and opening a stored one."""

from collections.abc import Callable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias, cast

import duckdb

from infixdb.errors import StorageError
from infixdb.log import Log
from infixdb.options import Keywords, Options, with_keywords
from infixdb.steps.layout import up_to_date
from infixdb.steps.load_options import AnalyzeOptions, DaskOptions, Limits, LoadOptions
from infixdb.storage.database import connect, creating
from infixdb.storage.faults import storage_faults
from infixdb.storage.store import Store

Database: TypeAlias = str | PathLike[str] | duckdb.DuckDBPyConnection


class Loader(Protocol[Keywords]):
    def __call__(
        self,
        source: object,
        database: Database | None = None,
        name: str = "main",
        *arguments: Keywords.args,
        **options: Keywords.kwargs,
    ) -> Log: ...


def _takes(
    options: Callable[Keywords, Options],
) -> Callable[[Callable[..., Log]], Loader[Keywords]]:
    return lambda function: cast(Loader[Keywords], with_keywords(cast(Any, options), function))


@_takes(LoadOptions)
def load(
    source: object, database: Database | None = None, name: str = "main", *, options: LoadOptions
) -> Log:
    """Load an event log, and work out its activity instances and concurrency variants.

    `source` is a path, a glob or a list of paths, a Polars, pandas or Arrow frame, or a DuckDB
    relation. `database` is a file or an open connection; without one, the log lives in memory.
    The steps that were recorded for an earlier log of this name run again.
    """
    from infixdb.steps import loading

    return _loaded(database, name, options, lambda store: loading.load(store, source, options))


@_takes(DaskOptions)
def load_on_cluster(
    source: object, database: Database | None = None, name: str = "main", *, options: DaskOptions
) -> Log:
    """Like `load`, for Parquet files, with the work on each case done by a Dask cluster.

    The workers write `events`, `activity_instances` and `cases` under `folder`, and the database
    gets views of these files. The sources and `folder` must have the same paths on all machines.
    """
    from infixdb.steps.distributing import distribute

    file = _file_of(database)
    return _loaded(database, name, options, lambda store: distribute(store, source, options, file))


@_takes(AnalyzeOptions)
def analyze(
    source: object, database: Database | None = None, name: str = "main", *, options: AnalyzeOptions
) -> Log:
    """The main job: load a log, mine it, contrast it, learn its rules, and write a report.

    By default a file's log goes to <its stem>.duckdb, with the report beside that. A frame's stays
    in memory, and has a report only if `output` names one.
    """
    from infixdb.analyzing import Analysis

    analysis = Analysis(source, options)
    log = _loaded(database or default_database(source), name, options, analysis.fill)
    with ExitStack() as on_failure:
        analysis.finish(on_failure.enter_context(log))
        on_failure.pop_all()
    return log


def open(
    database: Database,
    name: str = "main",
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> Log:
    """Open a stored log. Several programs can hold a file at once if all open it `read_only`."""
    _require(database)
    with ExitStack() as held, storage_faults(str(database)):
        limits = Limits(memory_limit=memory_limit, threads=threads)
        store = _place(held, database, name, limits, read_only=read_only).opened()
        return Log(up_to_date(store), held.pop_all())


def logs(database: Database) -> list[str]:
    """The names of the logs in a database."""
    _require(database)
    with ExitStack() as held:
        try:
            return _place(held, database, "main", Limits(), read_only=True).logs()
        except StorageError:
            # Within one process, all connections to a file have to be opened alike.
            return _place(held, database, "main", Limits()).logs()


def default_database(source: object) -> str | None:
    """Named after the first file, without .gz, the format's ending, or a glob's wildcards."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    if not isinstance(first, str | PathLike):
        return None
    stem = Path(Path(first).name.removesuffix(".gz")).stem
    stem = stem.translate(dict.fromkeys(map(ord, "*?[]"))).strip("-_. ") or "log"
    # A database that is the source is only to be read.
    is_source = Path(f"{stem}.duckdb").resolve() == Path(first).resolve()
    return f"{stem}_log.duckdb" if is_source else f"{stem}.duckdb"


def _loaded(
    database: Database | None, name: str, limits: Limits, fill: Callable[[Store], object]
) -> Log:
    file = _file_of(database)
    if database is not None and file and not file.exists():
        with creating(Path(cast(str, database))) as draft, ExitStack() as held:
            fill(_place(held, draft, name, limits))
        return open(database, name, memory_limit=limits.memory_limit, threads=limits.threads)
    with ExitStack() as held:
        store = up_to_date(_place(held, database, name, limits))
        fill(store)
        return Log(store, held.pop_all())


def _place(
    held: ExitStack,
    database: Database | None,
    name: str,
    limits: Limits,
    *,
    read_only: bool = False,
) -> Store:
    """`held` is given what has to be closed."""
    if isinstance(database, duckdb.DuckDBPyConnection):
        return Store.on(database, name, is_borrowed=True)
    path = _file_of(database) and database
    connection = connect(
        held, path, read_only=read_only, memory_limit=limits.memory_limit, threads=limits.threads
    )
    return Store.on(connection, name)


def _file_of(database: Database | None) -> Path | None:
    if (
        database is None
        or isinstance(database, duckdb.DuckDBPyConnection)
        or database == ":memory:"
    ):
        return None
    return Path(database).resolve()


def _require(database: Database) -> None:
    if not isinstance(database, duckdb.DuckDBPyConnection) and not Path(database).is_file():
        raise StorageError(f"There is no database {database}. Make one with `infixdb load`.")

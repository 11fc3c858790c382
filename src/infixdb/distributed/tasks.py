"""What workers do. A task only reads and writes whole files, so Dask can run it again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from distributed import get_worker

from infixdb.distributed.shares import Reading
from infixdb.errors import InfixError, LimitError, OptionError, StorageError
from infixdb.readers.cases import Agreement, agreements, cases_from_events
from infixdb.readers.events import store_events
from infixdb.readers.names import clarity
from infixdb.readers.options import ReadOptions
from infixdb.readers.overlaps import Note, remove_repeats
from infixdb.readers.sources import read_source
from infixdb.readers.times import known_zone
from infixdb.storage.database import connect
from infixdb.storage.faults import storage_faults
from infixdb.storage.memory import limit_of
from infixdb.storage.parquet_folder import Folder
from infixdb.storage.schema import columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote, render
from infixdb.storage.widening import widen_like
from infixdb.variants.derive import Ordering, order_instances
from infixdb.version import __version__

# Partitions and fingerprints rest on DuckDB's hash, which may change between its releases.
RELEASES = f"infixdb {__version__} and DuckDB {duckdb.__version__}"
# Dask pauses a worker at 80% of its memory, and DuckDB's limit does not cover all that it uses.
MEMORY_SHARE = 0.6


@dataclass(frozen=True)
class Job:
    folder: Folder
    partitions: int
    options: ReadOptions
    ordering: Ordering
    releases: str = RELEASES


@dataclass(frozen=True)
class Ordered:
    """What one partition adds to the whole, beside the files of its distinct orders."""

    instance_count: int
    notes: list[Note]


def attempt(part: int, task: Callable[..., Any], job: Job, arguments: dict[str, Any]) -> Any:
    """Run a task in an empty log. A user's mistake is returned, or Dask would log a traceback."""
    try:
        if job.releases != RELEASES:
            raise OptionError(f"A worker has {RELEASES}. Install {job.releases} on all of them.")
        if not job.folder.scratch.is_dir():
            raise StorageError(
                f"A worker does not see {job.folder.path.parent}. Choose a --folder that has the "
                "same path on all machines."
            )
        with _empty_log() as session:
            session.run(Sql(f"SET VARIABLE part = {part}"))
            return task(session, job, part, **arguments)
    except InfixError as error:
        return type(error)(str(error))
    except OSError as error:
        return StorageError(f"A worker cannot use {error.filename}: {error.strerror}.")


def split_share(
    session: Session, job: Job, part: int, shares: list[list[Path]], names: dict[Path, str]
) -> Reading:
    """Read some files with all the usual checks, and sort their events into partitions."""
    fixed = len(columns_of(session, "events"))
    zone = known_zone(session, job.options.time_zone)
    source = read_source(session, shares[part], job.options)
    # Workers know a file by its absolute path, and the user by the name that they gave.
    source.names = [names[Path(name)] for name in source.names]
    roles, attributes = store_events(source, job.options, zone)
    # Sorted, so that the reader of one partition skips the row groups of the others.
    split = f"SELECT hash(case_id) % {job.partitions} AS part, events AS event FROM events"
    job.folder.write(session, "split_events", part, Sql(f"{split} ORDER BY part"))
    job.folder.write(session, "rejected_rows", part)

    seeks_lifecycle = job.options.lifecycle is None and not (roles.lifecycle or roles.start)
    words = {
        name: _some_words(session, name)
        for name in attributes.values()
        if seeks_lifecycle and clarity("lifecycle", name) is not None
    }
    return Reading(
        source.names[0],
        len(session.cursor.table("events")),
        source.settled,
        columns_of(session, "events")[fixed:],
        source.notes,
        words,
    )


def measure_partition(
    session: Session, job: Job, part: int, events: Sql, columns: list[str], keys: list[str]
) -> dict[str, Agreement]:
    session.run(Sql(f"CREATE TEMP VIEW events AS {events.text}"))
    return agreements(session, columns, keys)


def order_partition(
    session: Session,
    job: Job,
    part: int,
    events: Sql,
    settings: dict[str, Any],
    compared: list[str] | None,
) -> Ordered:
    """Collect the events of a partition, remove repeats by the `compared` columns, and order."""
    folder, source_column = job.folder, settings["source_column"]
    session.run(Sql(f"CREATE TEMP TABLE events AS {events.text} ORDER BY event_id"))
    cases_from_events(session, settings["case_attributes"])
    notes = [] if compared is None else remove_repeats(session, source_column, compared)
    order_instances(session, job.ordering, settings)
    folder.write(session, "unnumbered_instances", part, Sql("FROM activity_instances"))
    for table in ("events", "source_cases", "pairing_counts"):
        folder.write(session, table, part)
    for table in ("summed_cases", "order_totals", "order_members"):
        # Parquet has no integer of 128 bits.
        rows = Sql(f"SELECT * REPLACE (fingerprint::VARCHAR AS fingerprint) FROM {table}")
        folder.write(session, table, part, rows)
    return Ordered(len(session.cursor.table("activity_instances")), notes)


def finish_partition(session: Session, job: Job, part: int, instances_before: list[int]) -> None:
    """Write the cases and instances with what only the whole log could settle."""
    folder = job.folder
    scans = {table: folder.scan(table, [part]) for table in ("source_cases", "summed_cases")}
    order_ids = folder.scan("order_ids", [0])
    session.run(render("distributed/adopt_order_ids", order_ids=order_ids, **scans))
    widen_like(session, "cases", "source_cases", "")
    session.run("variants/cases")
    folder.write(session, "cases", part)
    numbered = f"SELECT * REPLACE (instance_id + {instances_before[part]} AS instance_id)"
    instances = folder.scan("unnumbered_instances", [part])
    folder.write(session, "activity_instances", part, Sql(f"{numbered} FROM {instances.text}"))


@contextmanager
def _empty_log() -> Iterator[Session]:
    """A database for one of a worker's threads, with that thread's part of its memory."""
    worker = get_worker()
    memory = worker.memory_manager.memory_limit
    limit = f"{int(memory * MEMORY_SHARE / worker.state.nthreads)}B" if memory else None
    with ExitStack() as held, storage_faults(f"of the worker {worker.address}"):
        spill = held.enter_context(TemporaryDirectory(dir=worker.local_directory))
        session = held.enter_context(Session(connect(held, memory_limit=limit, threads=1)))
        session.memory_limit = limit_of(session)
        session.run(Sql("SET temp_directory = $folder"), folder=spill)
        for table in tables_in("load") + tables_in("variants"):
            if table.kind == "TABLE":
                session.run(table.definition)
        try:
            yield session
        except duckdb.OutOfMemoryException as error:
            raise LimitError(
                f"A task does not fit in the memory of the worker {worker.address}. Give the "
                "workers more memory or fewer threads, or raise --partitions."
            ) from error


def _some_words(session: Session, column: str) -> list[str]:
    """Enough of a column's values to tell whether all are lifecycle values, which are fewer."""
    words = f"SELECT DISTINCT lower(trim({quote(column)}::VARCHAR)) FROM events LIMIT 200"
    return [word for (word,) in session.rows(Sql(words)) if word is not None]

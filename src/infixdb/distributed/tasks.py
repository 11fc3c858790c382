"""What workers do. A task only reads and writes whole files, so Dask can run it again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from distributed import get_worker

from infixdb import __version__
from infixdb.distributed.shares import Reading
from infixdb.errors import InfixError, LimitError, OptionError, StorageError
from infixdb.readers.events import read_events
from infixdb.readers.names import clarity
from infixdb.readers.options import ReadOptions
from infixdb.storage.database import connect, storage_faults
from infixdb.storage.parquet_folder import Folder
from infixdb.storage.parquet_views import columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import declared
from infixdb.storage.templates import Slot, Sql, render
from infixdb.variants.derive import Ordering, order_instances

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
    # For each attribute, whether no case has two values. None if it is empty here.
    is_constant: dict[str, bool | None]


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
            return task(session, job, part, **arguments)
    except InfixError as error:
        return type(error)(str(error))
    except OSError as error:
        return StorageError(f"A worker cannot use {error.filename}: {error.strerror}.")


def split_share(session: Session, job: Job, part: int, shares: list[list[Path]]) -> Reading:
    """Read some files with all the usual checks, and sort their events into partitions."""
    fixed = len(columns_of(session, "events"))
    read_events(session, shares[part], job.options)
    split = render("distributed/split_events", partitions=_number(job.partitions))
    job.folder.write(session, "split_events", part, split)
    job.folder.write(session, "rejected_rows", part)

    attributes = columns_of(session, "events")[fixed:]
    roles = session.settings["columns"]
    seeks_lifecycle = job.options.lifecycle is None and not roles.keys() & {"lifecycle", "start"}
    words = {
        name: [
            word for (word,) in session.query(render("distributed/words", column=name)).fetchall()
        ]
        for name, _, _ in attributes
        if seeks_lifecycle and clarity("lifecycle", name) is not None
    }
    notes = session.cursor.table("load_notes").fetchall()
    title = str(shares[part][0])
    return Reading(title, _count(session, "events"), session.settings, attributes, notes, words)


def order_partition(
    session: Session, job: Job, part: int, first: Reading, events_before: list[int], sort_key: Sql
) -> Ordered:
    """Collect the events of a partition from all shares, and order its cases."""
    folder = job.folder
    events = render(
        "distributed/gather_events",
        split=folder.scan("split_events", range(len(events_before))),
        part=_number(part),
        events_before=[_number(count) for count in events_before],
        sort_key=sort_key,
    )
    folder.write(session, "events", part, events)
    _read_cases(session, folder, part, attributes=[])
    order_instances(session, job.ordering, first.settings)
    folder.write(session, "unnumbered_instances", part, Sql("FROM activity_instances"))
    folder.write(session, "pairing_counts", part)
    for table in ("summed_cases", "order_totals", "order_members"):
        folder.write(session, table, part, render("distributed/fingerprinted", table=table))

    is_constant = {}
    if names := [column.name for column in first.attributes]:
        found = session.row(render("readers/constant_columns", columns=[*names]), events=2**62)
        is_constant = dict(zip(names, found.values(), strict=True))
    return Ordered(_count(session, "activity_instances"), is_constant)


def finish_partition(
    session: Session, job: Job, part: int, attributes: list[Slot], instances_before: list[int]
) -> None:
    """Write the cases and instances with what only the whole log could settle."""
    folder = job.folder
    _read_cases(session, folder, part, attributes)
    scans = {
        "summed_cases": folder.scan("summed_cases", [part]),
        "order_ids": folder.scan("order_ids", [0]),
    }
    session.run(render("distributed/adopt_order_ids", **scans))
    session.widen("cases", "source_cases", "")
    session.run("variants/cases")
    folder.write(session, "cases", part)
    instances = render(
        "distributed/number_instances",
        instances=folder.scan("unnumbered_instances", [part]),
        instances_before=_number(instances_before[part]),
    )
    folder.write(session, "activity_instances", part, instances)


@contextmanager
def _empty_log() -> Iterator[Session]:
    """A database for one of a worker's threads, with that thread's part of its memory."""
    worker = get_worker()
    memory = worker.memory_manager.memory_limit
    limit = f"{int(memory * MEMORY_SHARE / worker.state.nthreads)}B" if memory else None
    with (
        TemporaryDirectory(dir=worker.local_directory) as spill,
        connect(None, memory_limit=limit, threads=1) as connection,
        storage_faults(f"of the worker {worker.address}"),
        Session(connection) as session,
    ):
        session.run("distributed/spill_to", folder=spill)
        for table in declared().values():
            if table.step in ("load", "variants") and table.kind == "TABLE":
                session.run(table.definition)
        try:
            yield session
        except duckdb.OutOfMemoryException as error:
            raise LimitError(
                f"A task does not fit in the memory of the worker {worker.address}. Give the "
                "workers more memory or fewer threads, or raise --partitions."
            ) from error


def _read_cases(session: Session, folder: Folder, part: int, attributes: list[Slot]) -> None:
    """Let `events` mean the partition's file, and make `source_cases` of it."""
    session.run(render("distributed/stand_in", table="events", scan=folder.scan("events", [part])))
    session.run(render("readers/cases_from_events", attributes=attributes))


def _count(session: Session, table: str) -> int:
    return len(session.cursor.table(table))


def _number(value: int) -> Sql:
    return Sql(str(value))

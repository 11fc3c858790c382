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
from infixdb.readers.agreements import Agreement, agreements
from infixdb.readers.decisions import Decisions
from infixdb.readers.events import store_events
from infixdb.readers.intake import record_sources, settle_cases
from infixdb.readers.names import clarity
from infixdb.readers.options import ReadOptions
from infixdb.readers.sort_key import rank_sort_keys
from infixdb.readers.sources import file_stamps, read_source
from infixdb.storage.altering import widen_like
from infixdb.storage.database import connect
from infixdb.storage.faults import storage_faults
from infixdb.storage.memory import limit_of
from infixdb.storage.parquet_folder import Folder
from infixdb.storage.schema import columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote, render
from infixdb.variants.derive import Ordering, order_cases
from infixdb.version import __version__

# Partitions and fingerprints rest on DuckDB's hash, which may change between its releases.
RELEASES = f"infixdb {__version__} and DuckDB {duckdb.__version__}"
# Dask pauses a worker at 80% of its memory, and DuckDB's limit does not cover all that it uses.
MEMORY_SHARE = 0.6
# The tables of a partition that the coordinator merges.
AS_THEY_ARE = ("infixdb_slots", "infixdb_pauses", "infixdb_repeats", "source_cases")
WITH_FINGERPRINTS = ("case_summaries", "order_members")


@dataclass(frozen=True)
class Plan:
    folder: Folder
    partitions: int
    options: ReadOptions
    ordering: Ordering
    releases: str = RELEASES


def attempt(part: int, task: Callable[..., Any], plan: Plan, arguments: dict[str, Any]) -> Any:
    """Run a task in an empty log. A user's mistake is returned, or Dask would log a traceback."""
    try:
        if plan.releases != RELEASES:
            raise OptionError(f"A worker has {RELEASES}. Install {plan.releases} on all of them.")
        if not plan.folder.scratch.is_dir():
            raise StorageError(
                f"A worker does not see {plan.folder.path.parent}. Choose a --folder that has the "
                "same path on all machines."
            )
        with _empty_log() as session:
            return task(session, plan, part, **arguments)
    except InfixError as error:
        return type(error)(*error.args)
    except OSError as error:
        return StorageError(f"A worker cannot use {error.filename}: {error.strerror}.")


def split_share(
    session: Session, plan: Plan, part: int, shares: list[list[Path]], names: dict[Path, str]
) -> Reading:
    """Read some files with all the usual checks, and sort their events into partitions."""
    fixed, decisions = len(columns_of(session, "events")), Decisions()
    source = read_source(session, shares[part], plan.options)
    # Workers know a file by its absolute path, and the user by the name that they gave.
    source.names = [names[Path(name)] for name in source.names]
    count = store_events(source, plan.options, decisions, 0)
    record_sources(source, plan.options, decisions, file_stamps(shares[part], plan.options), 0)
    # Sorted, so that the reader of one partition skips the row groups of the others.
    split = f"SELECT hash(case_id) % {plan.partitions} AS part, events AS event FROM events"
    plan.folder.write(session, "split_events", part, Sql(f"{split} ORDER BY part"))
    for table in ("rejected_rows", "infixdb_sources"):
        plan.folder.write(session, table, part)

    seeks_lifecycle = plan.options.lifecycle is None and not {"lifecycle", "start"} & {
        *decisions.columns
    }
    words = {
        name: _some_words(session, it.column)
        for name, it in decisions.attributes.items()
        if seeks_lifecycle and clarity("lifecycle", name) is not None
    }
    attributes = columns_of(session, "events")[fixed:]
    return Reading(source.names[0], count, decisions, attributes, source.notes, words)


def measure_partition(
    session: Session, plan: Plan, part: int, before: list[int], columns: list[str], keys: list[str]
) -> dict[str, Agreement]:
    split = plan.folder.scan("split_events", range(len(before))).text
    events = f"SELECT event.* FROM {split} WHERE part = {part}"
    return agreements(session, columns, keys, Sql(f"({events})"))


def order_partition(
    session: Session, plan: Plan, part: int, before: list[int], decisions: Decisions
) -> tuple[int, int]:
    """Collect the events of a partition, and order its cases. Returns its slots and instances."""
    folder, shares = plan.folder, range(len(before))
    split = folder.scan("split_events", shares)
    session.run(render("distributed/gather_events", split=split), events_before=before, part=part)
    gather_sources(session, folder, before)
    widen_like(session, "infixdb_repeats", "events", "")
    session.rows("readers/begin")
    has_several = session.count("infixdb_sources") > 1
    settle_cases(session, decisions, 0, has_several=has_several, has_traces=False)
    rank_sort_keys(session, decisions)
    order_cases(session, plan.ordering, decisions.settings())
    for table in ("events", "infixdb_instances", *AS_THEY_ARE):
        folder.write(session, table, part)
    for table in WITH_FINGERPRINTS:
        rows = Sql(f"SELECT * REPLACE (fingerprint::VARCHAR AS fingerprint) FROM {table}")
        folder.write(session, table, part, rows)
    slots, instances = map(session.cursor.table, ("infixdb_slots", "infixdb_instances"))
    return len(slots), len(instances)


def gather_sources(session: Session, folder: Folder, events_before: list[int]) -> None:
    sources = folder.scan("infixdb_sources", range(len(events_before)))
    session.run(render("distributed/gather_sources", sources=sources), events_before=events_before)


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
            session.run(table.definition())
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

"""Loading a log on a Dask cluster."""

from contextlib import ExitStack
from importlib.util import find_spec
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infixdb.api import Database, loading
from infixdb.distributed.shares import row_counts
from infixdb.errors import OptionError, SourceError
from infixdb.log import Log
from infixdb.readers.options import ReadOptions
from infixdb.readers.sources import format_of, paths_of, source_identity
from infixdb.storage.parquet_folder import new_folder
from infixdb.storage.parquet_views import create_views
from infixdb.variants.derive import Ordering

if TYPE_CHECKING:
    from distributed import Client

PARTITION_EVENTS = 5_000_000
MAX_PARTITIONS = 10_000


def load_on_cluster(
    source: object,
    database: Database | None = None,
    name: str = "main",
    *,
    client: "Client | str",
    folder: str | PathLike[str],
    partitions: int | None = None,
    back_to_back: str | None = None,
    granularity: str | None = None,
    replace: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
    **read_options: Any,
) -> Log:
    """Like `load`, for Parquet files, with the work on each case done by a Dask cluster.

    `client` is a Dask client or the address of a scheduler. The workers write `events`,
    `activity_instances` and `cases` under `folder`, and the database gets views of these files.
    The sources and `folder` must have the same paths on all machines.
    """
    if find_spec("distributed") is None:
        raise OptionError("Loading on a cluster needs Dask: pip install 'infixdb[dask]'.")
    from infixdb.distributed.coordinator import Coordinator, connected
    from infixdb.distributed.tasks import Job

    options = ReadOptions.of(**read_options)
    ordering = Ordering(back_to_back or Ordering.back_to_back, granularity, options.order_by)
    if partitions is not None and not (
        type(partitions) is int and 0 < partitions <= MAX_PARTITIONS
    ):
        raise OptionError(f"partitions must be from 1 to {MAX_PARTITIONS:,}, not {partitions!r}.")
    given = _parquet_files(source, options)
    paths, identity = [path.absolute() for path in given], source_identity(source)
    limits = {"memory_limit": memory_limit, "threads": threads}
    # The new folder outlives the transaction, so that a failed commit removes it too.
    with (
        connected(client) as cluster,
        ExitStack() as cleanup,
        loading(database, name, {"source": identity}, replace=replace, **limits) as (log, session),
    ):
        files = cleanup.enter_context(new_folder(Path(folder).expanduser().absolute()))
        sizes = row_counts(session, paths)
        slots = sum(cluster.nthreads().values())  # type: ignore[no-untyped-call]
        partitions = partitions or max(ceil(sum(sizes) / PARTITION_EVENTS), slots, 1)
        coordinator = Coordinator(cluster, session, Job(files, partitions, options, ordering))
        place = {"folder": str(files.path), "partitions": partitions}
        with log.store.within(session, "load", source=identity, **vars(options), **place):
            ordered = coordinator.read(paths, list(map(str, given)), sizes)
        with log.store.within(session, "variants", **vars(ordering)):
            coordinator.derive(ordered)
        create_views(session, files, partitions)
    return log


def _parquet_files(source: object, options: ReadOptions) -> list[Path]:
    paths = paths_of(source)
    if paths is None or any((options.source_format or format_of(p)) != "parquet" for p in paths):
        raise SourceError(
            "A cluster loads only Parquet files. Write the log as such, or use `infixdb load`."
        )
    return paths

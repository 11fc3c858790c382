"""Loading a log on a Dask cluster."""

from math import ceil
from pathlib import Path
from typing import Any

from infixdb.distributed.shares import row_counts
from infixdb.errors import OptionError, SourceError
from infixdb.extras import require_extra
from infixdb.readers.options import ReadOptions
from infixdb.readers.sources import format_of, paths_of
from infixdb.steps.load_options import DaskOptions
from infixdb.steps.loading import checked_origin, ordering_of, replace_log
from infixdb.storage.parquet_folder import new_folder
from infixdb.storage.session import Session
from infixdb.storage.store import Store

PARTITION_EVENTS = 5_000_000


def distribute(store: Store, source: object, options: DaskOptions, file: Path | None) -> None:
    """`file` is where a new database will be, which alone may remove the workers' files."""
    require_extra("dask")
    from infixdb.distributed.coordinator import Coordinator, connected
    from infixdb.distributed.tasks import Plan

    if options.key:
        raise OptionError("A cluster cannot compare keys across cases. Give --key to `append`.")
    if options.milestones or options.object_type:
        raise OptionError("A cluster needs a row for each event and case. Use `infixdb load`.")
    reading, ordering = ReadOptions.taken_from(vars(options)), ordering_of(options)
    given, owner = _parquet_files(source, reading), file or store.file()
    paths, origin = [path.absolute() for path in given], checked_origin(store, source, options)

    def fill(session: Session) -> dict[str, Any]:
        sizes = row_counts(session, paths)
        slots = sum(cluster.nthreads().values())  # type: ignore[no-untyped-call]
        partitions = options.partitions or max(ceil(sum(sizes) / PARTITION_EVENTS), slots, 1)
        coordinator = Coordinator(cluster, session, Plan(folder, partitions, reading, ordering))
        decisions = coordinator.load(paths, list(map(str, given)), sizes)
        place = {"folder": str(folder.path), "partitions": partitions}
        return origin | decisions.settings() | place | {"database": owner and str(owner)}

    # The new folder outlives the transaction, so that a failed commit removes it too.
    with (
        connected(options.client) as cluster,
        new_folder(Path(options.folder).expanduser().absolute()) as folder,
    ):
        replace_log(store, fill, ordering)


def _parquet_files(source: object, options: ReadOptions) -> list[Path]:
    paths = paths_of(source)
    if paths is None or any((options.source_format or format_of(p)) != "parquet" for p in paths):
        raise SourceError(
            "A cluster loads only Parquet files. Write the log as such, or use `infixdb load`."
        )
    return paths

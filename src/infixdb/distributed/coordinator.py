"""The three rounds of a load on a cluster, and the merging between them."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from infixdb.distributed import shares, tasks
from infixdb.errors import InfixError, LimitError, OptionError, StorageError
from infixdb.readers.cases import case_attributes
from infixdb.storage.session import Session
from infixdb.storage.templates import render
from infixdb.variants.derive import cut_variants

logger = logging.getLogger(__name__)


@contextmanager
def connected(client: Client | str) -> Iterator[Client]:
    """A client that was passed in stays open."""
    if isinstance(client, Client):
        yield client
        return
    try:
        own = Client(client, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise OptionError(f"No Dask scheduler can be reached at {client}: {error}") from error
    with own:
        yield own


@dataclass(frozen=True)
class Coordinator:
    client: Client
    session: Session
    job: tasks.Job

    def read(self, paths: list[Path], names: list[str], sizes: list[int]) -> list[shares.Reading]:
        """The load step, but for the rows of `events`."""
        session, dealt = self.session, shares.deal(paths, sizes, self.job.partitions)
        readings = self._round("Reading files", tasks.split_share, len(dealt), shares=dealt)
        shares.refuse_disagreement(session, readings, self.job.options)
        for column in readings[0].attributes:
            session.add_column("events", *column)
        for topic, note, count in shares.merged_notes(readings):
            session.run("distributed/add_note", topic=topic, note=note, row_count=count)
        rejected = self.job.folder.scan("rejected_rows", range(len(dealt)))
        merge = render("distributed/merge_rejected", rejected_rows=rejected)
        session.run(merge, paths=list(map(str, paths)), names=names)
        session.settings.update(readings[0].settings)
        return readings

    def derive(self, readings: list[shares.Reading]) -> None:
        """The variants step, but for the rows of `activity_instances` and `cases`."""
        session, folder, count = self.session, self.job.folder, self.job.partitions
        ordered = self._round(
            "Ordering activity instances",
            tasks.order_partition,
            count,
            first=readings[0],
            events_before=_before([reading.event_count for reading in readings]),
            sort_key=shares.sort_key(readings),
        )
        merged = ("order_totals", "order_members", "pairing_counts")
        scans = {table: folder.scan(table, range(count)) for table in merged}
        session.run(render("distributed/merge_orders", **scans))
        cut_variants(session)
        folder.write(session, "order_ids", 0, render("distributed/order_ids"))

        columns = list(ordered[0].is_constant)
        constant = [
            name for name in columns if {p.is_constant[name] for p in ordered} - {None} == {True}
        ]
        attributes = case_attributes(session, columns, constant)
        # `events` is empty here, so this only gives `cases` its columns.
        session.run(render("readers/cases_from_events", attributes=attributes))
        session.widen("cases", "source_cases", "A case attribute from the source.")
        self._round(
            "Writing cases",
            tasks.finish_partition,
            count,
            attributes=attributes,
            instances_before=_before([part.instance_count for part in ordered]),
        )

    def _round(
        self, stage: str, task: Callable[..., Any], count: int, **arguments: Any
    ) -> list[Any]:
        futures = self.client.map(
            tasks.attempt,
            range(count),
            key=f"infixdb-{task.__name__}",
            pure=False,
            task=task,
            job=self.job,
            arguments=arguments,
        )
        results: list[Any] = []
        try:
            for future in futures:
                logger.info("%s: %d of %d tasks done", stage, len(results), count)
                results.append(future.result())
                if isinstance(results[-1], InfixError):
                    raise results[-1]
        except KilledWorker as error:
            raise LimitError(
                "One task ended several workers in a row, most likely for lack of memory. Give "
                "them more, or raise --partitions."
            ) from error
        except CancelledError as error:
            raise StorageError(f"The cluster gave up the load. Start it again. {error}") from error
        finally:
            if self.client.status == "running":
                self.client.cancel(futures)  # type: ignore[no-untyped-call]
        return results


def _before(counts: list[int]) -> list[int]:
    return list(accumulate(counts[:-1], initial=0))

"""The rounds of a load on a cluster, and the merging between them."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from infixdb.distributed import shares, tasks
from infixdb.errors import InfixError, LimitError, OptionError, StorageError
from infixdb.readers.cases import Agreement, cases_from_events, find_case_attributes
from infixdb.readers.events import store_notes
from infixdb.readers.overlaps import Note
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, render
from infixdb.storage.widening import widen, widen_like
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
    # What the reading settled on.
    settings: dict[str, Any] = field(default_factory=dict)

    def read(self, paths: list[Path], names: list[str], sizes: list[int]) -> list[tasks.Ordered]:
        """The load step, but for the rows of `events`. Workers go on to order the cases."""
        session, dealt = self.session, shares.deal(paths, sizes, self.job.partitions)
        named = dict(zip(paths, names, strict=True))
        readings = self._round(
            "Reading files", tasks.split_share, len(dealt), shares=dealt, names=named
        )
        shares.refuse_disagreement(session, readings, self.job.options)
        widen(session, "events", readings[0].attributes)
        rejected = self.job.folder.scan("rejected_rows", range(len(dealt)))
        session.run(Sql(f"INSERT INTO rejected_rows FROM {rejected.text}"))
        self.settings.update(readings[0].settings)

        source_column, *attributes = (column.name for column in readings[0].attributes)
        events, has_several = self._partition_events(readings), len(paths) > 1
        of_cases = self.settings["case_attributes"] = find_case_attributes(
            attributes,
            source_column if has_several else None,
            partial(self._agreements, events),
            self.settings,
        )
        compared = [name for name in attributes if name not in of_cases]
        ordered: list[tasks.Ordered] = self._round(
            "Ordering activity instances",
            tasks.order_partition,
            self.job.partitions,
            events=events,
            settings=self.settings,
            compared=compared if has_several or self.settings["layout"] != "sequence" else None,
        )
        notes: list[Note] = [note for part in (*readings, *ordered) for note in part.notes]
        store_notes(session, shares.merged_notes(notes))
        # `events` is empty here, so this only settles the columns of `cases`.
        cases_from_events(session, of_cases)
        return ordered

    def derive(self, ordered: list[tasks.Ordered]) -> None:
        """The variants step, but for the rows of `activity_instances` and `cases`."""
        session, folder, count = self.session, self.job.folder, self.job.partitions
        merged = ("order_totals", "order_members", "pairing_counts")
        scans = {table: folder.scan(table, range(count)) for table in merged}
        session.run(render("distributed/merge_orders", **scans))
        cut_variants(session)
        orders = "distinct_orders JOIN orders USING (order_id)"
        order_ids = Sql(f"SELECT fingerprint::VARCHAR AS fingerprint, orders.* FROM {orders}")
        folder.write(session, "order_ids", 0, order_ids)
        widen_like(session, "cases", "source_cases", "A case attribute from the source.")
        instances_before = _before([part.instance_count for part in ordered])
        self._round(
            "Writing cases", tasks.finish_partition, count, instances_before=instances_before
        )

    def _partition_events(self, readings: list[shares.Reading]) -> Sql:
        """A query for the events of the partition in the variable `part`."""
        counts = _before([reading.event_count for reading in readings])
        events_before: list[Slot] = [Sql(str(count)) for count in counts]
        return render(
            "distributed/gather_events",
            split=self.job.folder.scan("split_events", range(len(readings))),
            events_before=events_before,
            sort_key=shares.sort_key(readings),
        )

    def _agreements(self, events: Sql, columns: list[str], keys: list[str]) -> dict[str, Agreement]:
        parts = self._round(
            "Finding case attributes",
            tasks.measure_partition,
            self.job.partitions if columns else 0,
            events=events,
            columns=columns,
            keys=keys,
        )
        return {name: max(part[name] for part in parts) for name in columns}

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

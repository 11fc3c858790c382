"""The rounds of a load on a cluster, and the merging between them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from infixdb.distributed import shares, tasks
from infixdb.errors import InfixError, LimitError, OptionError, StorageError
from infixdb.readers.agreements import Agreement, find_case_attributes
from infixdb.readers.decisions import Decisions
from infixdb.readers.intake import store_notes
from infixdb.storage.altering import widen, widen_like
from infixdb.storage.parquet_views import replace_by_view
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, render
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
    plan: tasks.Plan

    def load(self, paths: list[Path], names: list[str], sizes: list[int]) -> Decisions:
        """Fill the tables of the load and its variants."""
        session, dealt = self.session, shares.deal(paths, sizes, self.plan.partitions)
        named = dict(zip(paths, names, strict=True))
        readings = self._round(
            "Reading files", tasks.split_share, len(dealt), shares=dealt, names=named
        )
        decisions = shares.agreed(session, readings, self.plan.options)
        before = _before([reading.event_count for reading in readings])
        widen(session, "events", readings[0].attributes)
        rejected = self.plan.folder.scan("rejected_rows", range(len(dealt)))
        session.run(Sql(f"INSERT INTO rejected_rows FROM {rejected.text}"))
        tasks.gather_sources(session, self.plan.folder, before)

        across = partial(self._agreements, before, ["case_id"])
        within = partial(self._agreements, before, ["case_id", str(decisions.source_column)])
        find_case_attributes(decisions, within, across if len(paths) > 1 else None)
        counts = self._round(
            "Ordering activity instances",
            tasks.order_partition,
            self.plan.partitions,
            before=before,
            decisions=decisions,
        )
        self._merge(*map(_before, zip(*counts, strict=True)))
        store_notes(session, decisions, [note for it in readings for note in it.notes])
        session.run("variants/pairing_notes")
        cut_variants(session)
        return decisions

    def _merge(self, slots_before: list[int], instances_before: list[int]) -> None:
        session, parts = self.session, range(self.plan.partitions)
        scan = partial(self.plan.folder.scan, parts=parts)
        scans = {table: scan(table) for table in tasks.AS_THEY_ARE + tasks.WITH_FINGERPRINTS}
        before = {"slots_before": slots_before, "instances_before": instances_before}
        if session.rows(Sql(f"FROM {(repeats := scans['infixdb_repeats'].text)} LIMIT 1")):
            widen_like(session, "infixdb_repeats", "events", "A column of the source.")
            session.run(Sql(f"INSERT INTO infixdb_repeats BY NAME FROM {repeats}"))
        session.run(render("distributed/merge_partitions", **scans), **before)
        # A view cannot bind values.
        numbers: dict[str, Slot] = {name: [Sql(str(n)) for n in it] for name, it in before.items()}
        instances = render("distributed/instances", files=scan("infixdb_instances"), **numbers)
        replace_by_view(session, "infixdb_instances", instances)
        replace_by_view(session, "events", Sql(f"FROM {scan('events').text}"))

    def _agreements(
        self, before: list[int], keys: list[str], columns: list[str]
    ) -> dict[str, Agreement]:
        parts = self._round(
            "Finding case attributes",
            tasks.measure_partition,
            self.plan.partitions if columns else 0,
            before=before,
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
            plan=self.plan,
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


def _before(counts: Sequence[int]) -> list[int]:
    return list(accumulate(counts[:-1], initial=0))

"""From `events` to instances, orders, variants and cases."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from math import ceil
from typing import Any

from infixdb.errors import LimitError, OptionError
from infixdb.storage.altering import widen_like
from infixdb.storage.schema import CASE_ATTRIBUTE, Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql
from infixdb.trees.tree import MAX_DEPTH

logger = logging.getLogger(__name__)

BATCH_EVENTS = 2_500_000
# The memory to allow for each event of a batch, so that it is ordered without spilling.
BYTES_PER_EVENT = 3_000
# In a shuffled log every batch scans all events, so their number has to be bounded.
MAX_BATCHES = 200

_CUT = ("orders", "order_instances", "variants", "variant_nodes")
_STORED = Sql("""
    SELECT
        (SELECT coalesce(max(slot_id), 0) FROM infixdb_slots) AS slots_before,
        (SELECT coalesce(max(instance_id), 0) FROM infixdb_instances) AS instances_before
""")


@dataclass(frozen=True)
class Ordering:
    """The settings that refine "x ends strictly before y starts"."""

    back_to_back: str = "sequential"
    granularity: str | None = None
    order_by: str | None = None

    def __post_init__(self) -> None:
        if self.granularity is not None and self.order_by is not None:
            raise OptionError(
                "--granularity cannot be combined with --order-by: the one makes ties, and the "
                "other breaks them. Leave one out."
            )

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Ordering":
        return cls(**{it.name: settings[it.name] for it in fields(cls)})


def derive_variants(session: Session, ordering: Ordering, loaded: Mapping[str, Any]) -> None:
    """Order the temporary `source_cases`, as a reader leaves them. Other cases stay as they are."""
    order_cases(session, ordering, loaded)
    cut_variants(session)


def unorder_all(session: Session) -> None:
    Schema(session).empty(it for it in tables_in("variants") if it.name.startswith("infixdb_"))


def order_cases(session: Session, ordering: Ordering, loaded: Mapping[str, Any]) -> None:
    """The work on one case at a time. Leaves the temporary `case_summaries` and `order_members`."""
    if ordering.granularity and loaded["layout"] == "sequence":
        raise OptionError("granularity needs timestamps, and this log has none.")
    if ordering.granularity in ("day", "month"):
        logger.warning("A %s begins at midnight in %s.", ordering.granularity, loaded["time_zone"])
    facts = session.row("variants/begin")
    width = "HUGEINT" if facts["is_far_off"] else "BIGINT"
    session.run(Sql(f"CREATE OR REPLACE TEMP TYPE moment AS {width}"))
    session.run("variants/clock_macros")
    settings = facts | {
        "time_zone": loaded["time_zone"],
        "granularity": ordering.granularity,
        "is_timed": loaded["layout"] != "sequence",
        # Coarser time must never add order.
        "is_strict": ordering.back_to_back == "concurrent" or ordering.granularity is not None,
        "breaks_ties": ordering.order_by is not None or loaded["layout"] == "sequence",
    }
    pairing = "interval" if loaded["layout"] == "intervals" else "paired"
    first = session.row(_STORED)
    for batch in _batches(session, facts["cases"], facts["events"]):
        values = settings | batch | session.row(_STORED)
        session.run("variants/representatives", **values)
        session.run(f"variants/{pairing}_instances")
        if ordering.granularity:
            session.run("variants/coarse_instances", **values)
        session.run("variants/slots", **values)
        session.run("variants/instances", **values)
        session.discard("representatives", "timed_instances", "ranked_instances", "new_slots")
        session.discard("signed_cases")
    session.run("variants/pairing_notes")
    if session.rows(Sql("FROM load_notes WHERE topic = 'suspended'")):
        session.run("variants/pauses", **first)


def cut_variants(session: Session) -> None:
    """The work on the whole log: its orders, its variants, and the rows of `cases`."""
    logger.info("Cutting variant trees")
    session.run("variants/orders")
    Schema(session).empty(it for it in tables_in("variants") if it.name in _CUT)
    session.run("variants/parts")
    session.run("variants/variants")
    depth = session.column(Sql("SELECT coalesce(max(depth), 0) FROM variant_nodes"))[0]
    if depth > MAX_DEPTH:
        raise LimitError(
            f"A variant is nested {depth:,} levels deep, and the limit is {MAX_DEPTH}. Check "
            "the start and end times, or use a coarser --granularity."
        )
    widen_like(session, "cases", "source_cases", CASE_ATTRIBUTE)
    session.run("variants/cases")


def _batches(session: Session, cases: int, events: int) -> Iterator[dict[str, int]]:
    batch_events = min(BATCH_EVENTS, session.memory_limit / BYTES_PER_EVENT)
    size = ceil(cases / min(max(ceil(events / batch_events), 1), MAX_BATCHES))
    spans = [(1, 0, 2**62)]
    if size < cases:
        spans = session.rows("variants/batches", batch_cases=size)
    for first_case, first_event, last_event in spans:
        logger.info(
            "Ordering activity instances: %d%% of the cases done", 100 * first_case // (cases + 1)
        )
        yield {
            "first_case": first_case,
            "last_case": first_case + size - 1,
            "first_event": first_event,
            "last_event": last_event,
        }

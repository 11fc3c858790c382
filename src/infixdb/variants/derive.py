"""From `events` to instances, orders, variants and cases."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

from infixdb.errors import LimitError, OptionError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, read, render
from infixdb.storage.widening import widen_like
from infixdb.trees.tree import MAX_DEPTH

logger = logging.getLogger(__name__)

CASE_ATTRIBUTE = "A case attribute from the source."

BATCH_EVENTS = 750_000
# The memory to allow for each event of a batch, so that it is ordered without spilling.
BYTES_PER_EVENT = 3_000
# In a shuffled log every batch scans all events, so their number has to be bounded.
MAX_BATCHES = 200


@dataclass(frozen=True)
class Ordering:
    """The settings that refine "x ends strictly before y starts"."""

    back_to_back: str = "sequential"
    granularity: str | None = None
    order_by: str | None = None

    def __post_init__(self) -> None:
        if self.granularity is not None and self.order_by is not None:
            raise OptionError(
                "granularity cannot be combined with order_by: the one makes ties, and the other "
                "breaks them. Leave one out."
            )


def derive_variants(session: Session, ordering: Ordering, loaded: dict[str, Any]) -> None:
    """Work from `events` and the temporary table `source_cases`, as a reader leaves them."""
    order_instances(session, ordering, loaded)
    cut_variants(session)
    widen_like(session, "cases", "source_cases", CASE_ATTRIBUTE)
    session.run("variants/cases")


def order_instances(
    session: Session, ordering: Ordering, loaded: dict[str, Any], replaced: str | None = None
) -> None:
    """All the work that concerns one case at a time. Fills `activity_instances`.

    `replaced` has the events that these cases had before, whose share of the notes is taken back.
    """
    if ordering.granularity and loaded["layout"] == "sequence":
        raise OptionError("granularity needs timestamps, and this log has none.")
    if ordering.granularity in ("day", "month"):
        logger.warning("A %s begins at midnight in %s.", ordering.granularity, loaded["time_zone"])
    instances = f"variants/{'interval' if loaded['layout'] == 'intervals' else 'paired'}_instances"
    negated = Sql("UPDATE pairing_counts SET row_count = -row_count")
    for batch in _batches(session):
        if replaced:
            session.run(negated)
            session.run(
                render(instances, events=replaced),
                time_zone=loaded["time_zone"],
                **batch | {"first_event": 0},
            )
            session.run(negated)
        session.run(render(instances, events="events"), time_zone=loaded["time_zone"], **batch)
        if ordering.granularity:
            session.run(
                "variants/coarse_instances",
                granularity=ordering.granularity,
                time_zone=loaded["time_zone"],
            )
        session.run(
            "variants/ranked_instances",
            # Coarser time must never add order.
            is_strict=ordering.back_to_back == "concurrent" or ordering.granularity is not None,
            breaks_ties=ordering.order_by is not None or loaded["layout"] == "sequence",
            instances_before=session.column(Sql("SELECT count(*) FROM activity_instances"))[0],
            **batch,
        )
        session.discard("timed_instances", "sorted_instances")
    if session.column(
        Sql("SELECT 1 FROM pairing_counts WHERE topic = 'suspended' AND row_count > 0")
    ):
        session.run(
            Sql(
                "UPDATE activity_instances "
                "SET active_seconds = suspended.active_seconds, pauses = suspended.pauses "
                f"FROM ({read('variants/suspensions')}) AS suspended "
                "WHERE suspended.instance_id = activity_instances.instance_id"
            )
        )
    session.run("variants/order_totals")


def cut_variants(session: Session) -> None:
    """The rest, from the temporary `order_totals`, `order_members` and `pairing_counts`."""
    logger.info("Cutting variant trees")
    session.run("variants/pairing_notes")
    session.run("variants/variants")
    # Later steps share the session.
    session.discard(
        "order_members", "part_members", "parts", "children", "shapes", "ranked", "trees"
    )
    depth = session.column(Sql("SELECT coalesce(max(depth), 0) FROM variant_nodes"))[0]
    if depth > MAX_DEPTH:
        raise LimitError(
            f"A variant is nested {depth:,} levels deep, and the limit is {MAX_DEPTH}. Check "
            "the start and end times, or use a coarser --granularity."
        )


def _batches(session: Session) -> Iterator[dict[str, int]]:
    cases, events, is_far_off = session.row("variants/begin").values()
    session.run(Sql(f"CREATE TEMP TYPE nanoseconds AS {'HUGEINT' if is_far_off else 'BIGINT'}"))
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

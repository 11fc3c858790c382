"""The step from `events` to instances, orders, variants and cases."""

import logging
from dataclasses import dataclass
from typing import Any

from infixdb.choices import BACK_TO_BACK, GRANULARITIES
from infixdb.errors import LimitError, OptionError, require_choice
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import render
from infixdb.trees.tree import MAX_DEPTH

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ordering:
    """The settings that refine "x ends strictly before y starts"."""

    back_to_back: str = "sequential"
    granularity: str | None = None
    order_by: str | None = None

    def __post_init__(self) -> None:
        require_choice("back_to_back", self.back_to_back, BACK_TO_BACK)
        if self.granularity is not None:
            require_choice("granularity", self.granularity, GRANULARITIES)
            if self.order_by is not None:
                raise OptionError(
                    "granularity cannot be combined with order_by: the one makes ties, and the "
                    "other breaks them. Leave one out."
                )


def derive_variants(
    store: Store, session: Session, ordering: Ordering, loaded: dict[str, Any]
) -> None:
    """Work from `events` and the temporary table `source_cases`, as the load step left them."""
    if ordering.granularity and loaded["layout"] == "sequence":
        raise OptionError("granularity needs timestamps, and this log has none.")
    with store.within(session, "variants", **vars(ordering)):
        session.widen("cases", "source_cases", "A case attribute from the source.")
        logger.info("Ordering activity instances")
        session.run("variants/time_zone", time_zone=loaded["time_zone"])
        session.run("variants/intervals" if loaded["layout"] == "intervals" else "variants/pair")
        session.run(
            "variants/instances",
            # Coarser time must never add order.
            is_strict=ordering.back_to_back == "concurrent" or ordering.granularity is not None,
            granularity=ordering.granularity,
            breaks_ties=ordering.order_by is not None,
        )
        logger.info("Cutting variant trees")
        session.run("variants/variants")
        depth = session.row("variants/depth")["depth"]
        if depth > MAX_DEPTH:
            raise LimitError(
                f"A variant is nested {depth:,} levels deep, and the limit is {MAX_DEPTH}. Check "
                "the start and end times, or use a coarser --granularity."
            )


def derive_again(store: Store, *, back_to_back: str, granularity: str | None) -> None:
    """Order the stored events afresh. A granularity takes the place of the load's `order_by`."""
    loaded = store.require("load")
    ordering = Ordering(back_to_back, granularity, None if granularity else loaded["order_by"])
    with store.transaction() as session:
        session.run(render("variants/stored_cases", cases="cases", chosen="cases"))
        derive_variants(store, session, ordering, loaded)

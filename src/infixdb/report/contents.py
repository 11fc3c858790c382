"""What the report and the explorer say about a log."""

from pathlib import PurePath
from typing import Any

import polars as pl

from infixdb.storage.store import Store

# These notes quote a case id or the value of an attribute.
_QUOTING_TOPICS = ["attribute_type", "globals", "order_by", "repeated_trace_names"]


def title_of(store: Store) -> str:
    """The database's name, or in memory the source's, and that of the log unless it is main."""
    name = store.catalog
    if name == "memory":
        name = PurePath(store.require("load")["source"] or "log").name.split(".")[0]
    return name if store.name == "main" else f"{name}.{store.name}"


def overview(store: Store, *, variants: int, is_private: bool = False) -> dict[str, Any]:
    """Unless it `is_private`, it can be passed on: it has nothing of any one case."""
    hidden = [] if is_private else _QUOTING_TOPICS
    with store.session() as session:
        return {
            "title": title_of(store),
            "totals": session.row("variants/totals"),
            "notes": session.query("report/notes", hidden=hidden).pl().to_dicts(),
            "variants": session.query("report/variants", limit=variants).pl().to_dicts(),
        }


def with_durations(store: Store, patterns: pl.DataFrame) -> list[dict[str, Any]]:
    """The patterns' rows, each with the `median_seconds` of its cases."""
    with store.session() as session:
        session.register(shown_patterns=patterns.select("pattern_id"))
        durations = session.query("report/case_durations").pl()
    return patterns.join(durations, "pattern_id", "left", maintain_order="left").to_dicts()

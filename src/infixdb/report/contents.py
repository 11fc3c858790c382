"""What the report and the explorer say about a log."""

from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import polars as pl

from infixdb.errors import LimitError
from infixdb.exports.redaction import redacted
from infixdb.phrases import open_summary
from infixdb.storage import runs
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql
from infixdb.timing.reasons import explained_waits
from infixdb.variants.stored import totals

MOST_WAITS = 5
FREQUENT_VARIANTS = Sql(
    "SELECT variant_id, case_count, variant FROM variants ORDER BY variant_id LIMIT $limit"
)
_DURATIONS = Sql(
    "SELECT variant_id, duration_seconds FROM cases ANTI JOIN open_case_ids USING (case_id) "
    "WHERE duration_seconds IS NOT NULL ORDER BY duration_seconds"
)
# These notes quote a case id or the value of an attribute.
_QUOTING_TOPICS = ["attribute_type", "globals", "order_by", "repeated_trace_names"]


def title_of(store: Store) -> str:
    """The database's name, or in memory the source's, and that of the log unless it is main."""
    name = store.database
    if name == "memory":
        name = PurePath(store.require("load")["source"] or "log").name.split(".")[0]
    return name if store.name == "main" else f"{name}.{store.name}"


def report_beside(store: Store) -> Path | None:
    """Where `analyze` writes the report. None for a log in memory."""
    file = store.file()
    if file is None:
        return None
    path = file.with_name(Path(f"{title_of(store)}.html").name)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def overview(store: Store, *, variants: int, with_case_data: bool = False) -> dict[str, Any]:
    """Without case data, which is ids and attributes, it can be passed on."""
    with store.session() as session:
        source, hidden = Sql("FROM load_notes"), []
        if not with_case_data:
            source, hidden = redacted(store, "load_notes"), _QUOTING_TOPICS
        notes = Sql(f"SELECT note, row_count FROM ({source.text}) WHERE topic NOT IN $hidden")
        counts = totals(session)
        opened = open_summary(counts["open_cases"], runs.require(session, "load"))
        return {
            "title": title_of(store),
            "totals": counts | {"open_summary": opened},
            "notes": session.query(notes, hidden=hidden).limit(100).pl().to_dicts(),
            "variants": session.query(FREQUENT_VARIANTS, limit=variants).pl().to_dicts(),
        }


def longest_waits(store: Store) -> list[dict[str, Any]]:
    """A log past the limit of the map has none, and the map says why."""
    with store.session() as session, suppress(LimitError):
        return explained_waits(session, MOST_WAITS)
    return []


def with_durations(store: Store, patterns: pl.DataFrame) -> list[dict[str, Any]]:
    """The patterns' rows, each with the `median_seconds` of its closed cases."""
    from infixdb.analysis.incidence import read_incidence
    from infixdb.analysis.medians import medians

    # SQL's median would hold each duration once per pattern.
    with store.session() as session:
        incidence = read_incidence(session, patterns["pattern_id"])
        variants, seconds = (it.to_numpy() for it in session.query(_DURATIONS).pl())
    found = np.full(len(patterns), np.nan)
    if len(seconds):
        alike = np.ones((2, len(patterns), 1))
        found = medians(incidence, variants, 0 * variants, seconds, alike)[0]
    return patterns.with_columns(median_seconds=pl.Series(found, nan_to_null=True)).to_dicts()

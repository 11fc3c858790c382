"""Which tables an export holds when the user names none."""

import logging

from infixdb.exports.catalog import described_tables
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

# What the views are built on. Those hold the same facts in a form that is easier to use.
WORKING_TABLES = (
    "open_case_ids",
    "case_outcomes",
    "case_findings",
    "orders",
    "order_instances",
    "order_conformance",
    "order_violations",
    "order_obligations",
    "order_alignments",
    "order_moves",
    "subtree_nodes",
    "pattern_subtrees",
    "match_sets",
    "pattern_match_sets",
    "pattern_parts",
    "part_matches",
    "pattern_variant_bits",
    "pattern_matches",
    "pattern_variant_occurrences",
    "mined_nodes",
    "rewritten_nodes",
)

# Views that can dwarf the log: the figure in view_sizes.sql that they grow with, and its limit.
_LIMITS = {
    "pattern_variants": ("pattern_variant_count", 10_000_000),
    "pattern_cases": ("pattern_case_count", 10_000_000),
    "pattern_occurrences": ("matched_instance_count", 5_000_000),
    "pattern_timings": ("matched_instance_count", 5_000_000),
    "pattern_extensions": ("pattern_count", 5_000),
}
# Where many times tie, each gap is shared among many pairs. This is how many more waits than
# instances there may be.
_MORE_WAITS = 10_000_000


def default_tables(store: Store) -> list[str]:
    """The results of each step that has run, less the working tables and views that are huge."""
    filled = described_tables(store).filter("is_filled")["name"]
    with store.session() as session:
        has_many_waits = session.row("exports/more_waits")["more_waits"] > _MORE_WAITS
        huge = [it for it in ("waits", "wait_causes") if has_many_waits and it in filled]
        if "patterns" in filled:
            sizes = session.row("exports/view_sizes")
            huge += [view for view, (size, limit) in _LIMITS.items() if sizes[size] > limit]
    if huge:
        logger.warning(
            "Left out for their size: %s. Ask for them with --tables.",
            ", ".join(huge),
        )
    left_out = (*WORKING_TABLES, *huge)
    return [name for name in filled if name not in left_out and not name.startswith("infixdb_")]

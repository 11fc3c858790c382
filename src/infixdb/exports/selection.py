"""Which tables an export holds when the user names none."""

import logging

from infixdb.exports.catalog import described_tables
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

# What the views are built on. Those hold the same facts in a form that is easier to use.
WORKING_TABLES = (
    "open_case_ids",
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

# It has a row per instance, or many where times tie, and activity_relations holds its sums.
_ON_REQUEST = ("waits",)

# Views that can dwarf the log: the figure in view_sizes.sql that they grow with, and its limit.
_LIMITS = {
    "pattern_variants": ("pattern_variant_count", 10_000_000),
    "pattern_cases": ("pattern_case_count", 10_000_000),
    "pattern_occurrences": ("matched_instance_count", 5_000_000),
    "pattern_timings": ("matched_instance_count", 5_000_000),
    "pattern_extensions": ("pattern_count", 5_000),
}


def default_tables(store: Store) -> list[str]:
    """The results of each step that has run, less the working tables and views that are huge."""
    filled = described_tables(store).filter("is_filled")["name"]
    huge = []
    if "patterns" in filled:
        with store.session() as session:
            sizes = session.row("exports/view_sizes")
        huge = [view for view, (size, limit) in _LIMITS.items() if sizes[size] > limit]
    if huge:
        logger.warning(
            "Left out for their size: %s. Mine fewer patterns, or ask for them with --tables.",
            ", ".join(huge),
        )
    left_out = (*WORKING_TABLES, *_ON_REQUEST, *huge)
    return [name for name in filled if name not in left_out and not name.startswith("infixdb_")]

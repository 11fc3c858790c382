"""Panels: many activities that mostly occur side by side, as lab tests do in a log of dates.

Nearly every subset of a panel is a closed pattern, and none of them says anything.
"""

import numpy as np
import polars as pl

from infixdb.mining.variants import Variants
from infixdb.trees.nodes import FIRST_CODE, with_parents

# Fewer activities have too few subsets to crowd out other patterns.
_LEAST_MEMBERS = 6
# Two activities belong together if each has the other beside it this often.
_TOGETHER = 0.4
# A panel shows among the commonest activities and variants, and this bounds the matrix of pairs.
_MOST_ACTIVITIES = 500
_MOST_VARIANTS = 2_000


def panel_activities(variants: Variants) -> list[str]:
    """The members of all panels, but for the commonest of each, which stands for it."""
    nodes = with_parents(variants.nodes.frame.filter(pl.col("tree") < _MOST_VARIANTS))
    blocks = nodes.filter(pl.col("operator") > 1).select("tree", parent_id="node_id")
    leaves = nodes.filter(pl.col("leaf") >= FIRST_CODE).with_columns(
        (pl.col("leaf") - FIRST_CODE) // 2
    )
    counts = leaves.group_by("leaf").len().sort("len", "leaf", descending=[True, False])
    counts = counts.head(_MOST_ACTIVITIES).with_row_index("place")
    members = leaves.join(blocks, ["tree", "parent_id"]).join(counts, "leaf")
    members = members.select("place", block=pl.struct("tree", "parent_id").rank("dense")).unique()
    members = members.filter(pl.len().over("block") >= _LEAST_MEMBERS - 2)
    if members.is_empty():
        return []
    held = np.zeros((members["block"].n_unique(), len(counts)), np.float32)
    held[members["block"].rank("dense").to_numpy() - 1, members["place"].to_numpy()] = 1
    totals = counts["len"].to_numpy()
    is_partner = held.T @ held >= _TOGETHER * np.maximum.outer(totals, totals)
    is_member = is_partner.sum(axis=1) >= _LEAST_MEMBERS
    has_commoner = np.tril(is_partner & is_member, -1).any(axis=1)
    codes = counts["leaf"].filter(is_member & has_commoner)
    return sorted(variants.nodes.activities[code] for code in codes)

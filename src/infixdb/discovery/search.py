"""Choosing among the models that the miner can make, by how the log aligns with each."""

from collections import Counter
from typing import Any

from infixdb.alignments.orders import Orders
from infixdb.discovery.blocks import rooted
from infixdb.discovery.inductive import mined
from infixdb.discovery.variants import parsed
from infixdb.models.process_tree import Block


def discovered(
    variants: list[tuple[int | None, str | None, int, int]],
    orders: Orders,
    noise: float | None,
    top_variants: int | None,
) -> tuple[Block, dict[str, Any]]:
    noise = (0 if top_variants else 0.2) if noise is None else noise
    weighted = Counter({parsed(it[1]): it[2] + it[3] for it in variants[:top_variants]})
    return rooted(mined(weighted, noise)), {"noise": noise, "top_variants": top_variants}

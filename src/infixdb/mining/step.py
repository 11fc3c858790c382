"""The step that mines a stored log, and stores its patterns."""

import logging
from dataclasses import replace
from fractions import Fraction
from math import ceil

import numpy as np
import polars as pl

from infixdb.errors import LimitError
from infixdb.mining import spelling
from infixdb.mining.miner import Mined, Miner
from infixdb.mining.options import DEFAULT_SUPPORT, MiningOptions
from infixdb.mining.variants import Variants
from infixdb.phrases import percent
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.trees.nodes import with_parents
from infixdb.trees.tree import Operator

logger = logging.getLogger(__name__)

READABLE_PATTERNS = 1_000
_RISING_SHARES = [DEFAULT_SUPPORT, *(Fraction(tenths, 10) for tenths in range(1, 11))]
_OPERATOR_NAMES = [operator.name.lower() for operator in Operator]
_OPERATORS = pl.Series("operator", [None, *_OPERATOR_NAMES], pl.Enum(_OPERATOR_NAMES))


def mine(store: Store, options: MiningOptions, *, readable: bool = False) -> pl.DataFrame:
    """With `readable` and no threshold, raise the default one until few patterns are left."""
    with store.step("mine") as session:
        variants = read_variants(session)
        if readable and not options.thresholds:
            options, mined = _readable(variants, options)
        else:
            mined = Miner(variants, options).mine()
        share = None if options.min_count or options.top else float(options.share())
        session.settings.update(vars(options), min_count=mined.min_count, share=share)
        logger.info("Storing %d patterns", len(mined.patterns))
        _store(session, mined, is_rewritten=options.fold_loops or options.start_end)
    return mined.patterns


def read_variants(session: Session) -> Variants:
    return Variants.of(session.query("mining/variants").pl())


def _readable(variants: Variants, options: MiningOptions) -> tuple[MiningOptions, Mined]:
    total = variants.total(options.weight)
    # In a small log several shares mean the same count.
    shares = {ceil(share * total): share for share in reversed(_RISING_SHARES)}
    *rising, last = (replace(options, min_support=float(s)) for s in sorted(shares.values()))
    for tried in rising:
        try:
            few = replace(tried, max_patterns=min(options.max_patterns, READABLE_PATTERNS))
            return tried, Miner(variants, few).mine()
        except LimitError:
            logger.info(
                "Too many patterns at %s, trying a higher support", percent(float(tried.share()))
            )
    return last, Miner(variants, last).mine()


def _store(session: Session, mined: Mined, *, is_rewritten: bool) -> None:
    leaves = mined.leaves.drop("spelling").with_columns(pl.col("activity").cast(pl.Categorical))
    # An operator takes the last row, which says that it is no leaf.
    leaves = leaves.vstack(pl.DataFrame([(None, False, False)], leaves.schema, orient="row"))

    def described(nodes: pl.DataFrame) -> pl.DataFrame:
        leaf = nodes["leaf"].fill_null(len(leaves) - 1)
        return with_parents(nodes).with_columns(_OPERATORS[nodes["operator"]], *leaves[leaf])

    forest, (sizes, units) = mined.forest, mined.matches
    matches = {
        "match_set": np.arange(1, len(sizes) + 1, dtype=np.int32).repeat(sizes),
        "variant_id": (forest.tree + 1).astype(np.int32)[units],
        "node_id": forest.node_id.astype(np.int32)[units],
    }
    nodes = described(spelling.nodes(mined.steps, mined.alphabet))
    session.register(
        found_patterns=mined.patterns,
        found_nodes=nodes.with_columns(mined.kept["pattern_id"][nodes["tree"]]),
        found_match_sets=mined.kept,
        found_matches=pl.DataFrame(matches),
    )
    session.run("mining/store")
    if is_rewritten:
        session.register(found_trees=described(forest.nodes.frame.rename({"node_id": "source_id"})))
        session.run("mining/store_rewritten")

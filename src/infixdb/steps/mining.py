"""The step that mines patterns."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from infixdb.mining.options import MiningOptions
from infixdb.steps.step import step

if TYPE_CHECKING:
    import polars as pl

    from infixdb.mining.mined import Mined
    from infixdb.mining.variants import Variants
    from infixdb.steps.run import Run
    from infixdb.storage.session import Session

logger = logging.getLogger(__name__)

# What the variants and their index take in Python, as measured.
_BYTES_PER_NODE = 220


@step(MiningOptions, reads=["variants"], tables="mine")
def mine(run: "Run", options: MiningOptions) -> "pl.DataFrame":
    """Mine the frequent infix patterns (Martini et al.), with gaps if you ask.

    Fills patterns and the tables that build on it. Give at most one threshold.
    """
    from infixdb.mining.threshold import mined_with
    from infixdb.storage.memory import room_for

    # Not declared with `holds`: the miner has to read the whole limit first, for its own budget.
    variants = variants_to_mine(run.session, options)
    with room_for(run.session, _BYTES_PER_NODE * len(variants.nodes.frame), "`mine`"):
        return store_patterns(run, *mined_with(variants, options))


def variants_to_mine(session: "Session", options: MiningOptions) -> "Variants":
    from infixdb.mining.variants import Variants

    return Variants.read(session, closed_only=options.closed_only)


def store_patterns(run: "Run", options: MiningOptions, mined: "Mined") -> "pl.DataFrame":
    share = None if options.min_count or options.top else float(options.share())
    run.settled.update(vars(options), min_count=mined.min_count, share=share)
    logger.info("Storing %d patterns", len(mined.kept))
    tables = mined.tables(is_rewritten=options.fold_loops or options.start_end)
    # DuckDB writes one table while the next is worked out. It reads a series sooner than a frame.
    with ThreadPoolExecutor(1) as writer:
        inserts = [writer.submit(run.session.insert, name, it.to_struct()) for name, it in tables]
        for insert in inserts:
            insert.result()
    run.settled.update(added_count=len(mined.patterns) - len(mined.kept))
    return mined.patterns

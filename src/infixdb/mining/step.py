"""The step that mines a stored log, and stores its patterns."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from math import ceil

import polars as pl

from infixdb.errors import LimitError
from infixdb.mining.mined import Mined
from infixdb.mining.miner import Miner
from infixdb.mining.options import DEFAULT_SUPPORT, MiningOptions
from infixdb.mining.variants import Variants
from infixdb.phrases import percent
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, quote

logger = logging.getLogger(__name__)

READABLE_PATTERNS = 1_000
_RISING_SHARES = [DEFAULT_SUPPORT, *(Fraction(tenths, 10) for tenths in range(1, 11))]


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
        logger.info("Storing %d patterns", len(mined.kept))
        _store(session, mined.tables(is_rewritten=options.fold_loops or options.start_end))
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


def _store(session: Session, tables: Iterator[tuple[str, pl.DataFrame]]) -> None:
    def insert(table: str, rows: pl.DataFrame) -> None:
        session.register(found_rows=rows)
        session.run(Sql(f"INSERT INTO {quote(table)} BY NAME FROM found_rows"))

    # DuckDB writes one table while Polars works out the next.
    with ThreadPoolExecutor(1) as writer:
        for written in [writer.submit(insert, *table) for table in tables]:
            written.result()

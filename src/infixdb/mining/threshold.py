"""Finding a threshold at which the patterns are few enough to read."""

import logging
from dataclasses import replace
from fractions import Fraction
from math import ceil

from infixdb.errors import LimitError
from infixdb.mining.mined import Mined
from infixdb.mining.miner import Miner
from infixdb.mining.options import DEFAULT_SUPPORT, MiningOptions
from infixdb.mining.variants import Variants
from infixdb.phrases import percent

logger = logging.getLogger(__name__)

READABLE_PATTERNS = 1_000
_RISING_SHARES = [DEFAULT_SUPPORT, *(Fraction(tenths, 10) for tenths in range(1, 11))]


def mined_with(
    variants: Variants, options: MiningOptions, start: Fraction = DEFAULT_SUPPORT
) -> tuple[MiningOptions, Mined]:
    """The patterns, and the options with the threshold that gave them."""
    if options.thresholds or not options.readable:
        return options, Miner(variants, options).mine()
    total = variants.total(options.weight)
    # In a small log several shares mean the same count.
    shares = {ceil(share * total): share for share in reversed([start, *_RISING_SHARES])}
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

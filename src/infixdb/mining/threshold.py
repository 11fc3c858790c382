"""Finding settings at which the patterns are enough to say something, and few enough to read."""

import logging
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil
from typing import TypeAlias

import polars as pl

from infixdb.errors import LimitError
from infixdb.mining.mined import Mined
from infixdb.mining.miner import Miner
from infixdb.mining.options import DEFAULT_SUPPORT, MiningOptions
from infixdb.mining.panels import panel_activities
from infixdb.mining.variants import Variants
from infixdb.phrases import percent

logger = logging.getLogger(__name__)

# The patterns, and the options that gave them.
Found: TypeAlias = tuple[MiningOptions, Mined]

# A person can scroll through so many patterns, and learns little from fewer than so many.
READABLE_PATTERNS = 1_000
ENOUGH_PATTERNS = 10
# Round shares, since the user sees them and may give them again.
_RISING_SHARES = [DEFAULT_SUPPORT, *(Fraction(tenths, 10) for tenths in range(1, 11))]
_FALLING_SHARES = [Fraction(1, parts) for parts in (50, 100, 200, 500, 1000)]
# More patterns than these from a panel would crowd out the others.
_PANEL_PATTERNS = 50
# A message stays a few lines long.
_MOST_NAMED = 30
# Gaps make patterns harder to read, so they are few, and have to explain this many times as much.
_GAPS = 2
_WORTH_GAPS = 2


def mined_with(variants: Variants, options: MiningOptions) -> Found:
    if options.thresholds or not options.readable:
        return options, _as_asked(variants, options)
    found = readable(variants, options)
    has_panels = found[0].skip_activity != options.skip_activity
    # A few variants have no more than a few patterns to give.
    is_few = len(found[1].kept) < min(ENOUGH_PATTERNS, variants.total("variants") // 2)
    if is_few and found[0].share() == DEFAULT_SUPPORT:
        found = _lowered(variants, found)
    if (is_few or has_panels) and not options.max_gaps and options.count != "root":
        with suppress(LimitError):
            logger.info("Trying patterns with gaps")
            gapped = replace(_few(options), max_gaps=_GAPS, skip_activity=found[0].skip_activity)
            with_gaps = readable(variants, gapped)
            if _explained(with_gaps[1]) > _WORTH_GAPS * _explained(found[1]):
                return with_gaps
    return found


def readable(
    variants: Variants, options: MiningOptions, least: Fraction = DEFAULT_SUPPORT
) -> Found:
    """At the lowest of the rising shares that gives few enough, with panels cut down if need be."""
    if not options.skip_activity and (panels := panel_activities(variants)):
        tried = replace(options, min_support=float(least))
        with suppress(LimitError):
            mined = Miner(variants, _few(tried)).mine()
            of_panels = (
                mined.frequent["activities"].list.eval(pl.element().is_in(panels)).list.any()
            )
            if of_panels.sum() <= _PANEL_PATTERNS:
                return tried, mined
        logger.warning("Left out of the patterns, as parts of panels: %s.", _listed(panels))
        options = replace(options, skip_activity=tuple(panels))
    total = variants.total(options.weight)
    # In a small log several shares mean the same count.
    shares = {ceil(share * total): share for share in reversed([least, *_RISING_SHARES])}
    *rising, last = (replace(options, min_support=float(s)) for s in sorted(shares.values()))
    for tried in rising:
        try:
            return tried, Miner(variants, _few(tried)).mine()
        except LimitError:
            logger.info(
                "Too many patterns at %s, trying a higher support", percent(float(tried.share()))
            )
    return last, Miner(variants, last).mine()


def _as_asked(variants: Variants, options: MiningOptions) -> Mined:
    try:
        return Miner(variants, options).mine()
    except LimitError as error:
        panels = [] if options.skip_activity else panel_activities(variants)
        # Skipping all but one activity would leave nothing to mine.
        if not panels or len(panels) >= len(variants.nodes.activities) - 1:
            raise
        # The usual remedies hardly thin out the subsets of a panel.
        raise LimitError(
            f"{str(error).partition('. ')[0]}. Mining stopped, and nothing was stored. Many "
            f"activities occur side by side: {_listed(panels)}. Name them with --skip-activity, "
            "or give no threshold but --readable."
        ) from error


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _lowered(variants: Variants, found: Found) -> Found:
    """Until there are enough, but never to what a single case shows."""
    total = variants.total(found[0].weight)
    with suppress(LimitError):
        for share in _FALLING_SHARES:
            before, lower = found[1], replace(found[0], min_support=float(share))
            if share * total <= 1 and before.min_count > 2:
                lower = replace(lower, min_support=None, min_count=2)
            if len(before.kept) >= ENOUGH_PATTERNS or lower.threshold(total) < 2:
                break
            if len((mined := Miner(variants, _few(lower)).mine()).kept) > len(before.kept):
                found = lower, mined
    return found


def _few(options: MiningOptions) -> MiningOptions:
    return replace(options, max_patterns=min(options.max_patterns, READABLE_PATTERNS))


def _explained(mined: Mined) -> float:
    """How many steps of an average case the most telling patterns cover."""
    steps = mined.frequent["share"] * mined.frequent["activity_count"]
    return float(steps.top_k(ENOUGH_PATTERNS).sum())

"""Changes in how long things take, and in how many cases come. Each has its own course."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from infixdb.analysis.strata import rank_scores
from infixdb.storage.session import Session
from infixdb.timing.waiting import ends_of, time_spent
from infixdb.trends.blocks import Blocks, Changed
from infixdb.trends.shifts import Lasting
from infixdb.variants.stored import activities_of

WHOLE_CASE = "[case]"
# Holidays last up to two weeks, and a steady queue has long busy spells.
_LASTING = Lasting(weeks=3, part=1 / 6, windows=0.9)
# A median or a volume has to change by this factor, and a time by this part of a mean case.
_FACTOR, _NOTICEABLE = 1.25, 0.01
# More or fewer cases change none of them, and users tend to know, so that counts for less.
_VOLUME = 0.2
# The costliest waits and activities are followed, in about so many cases at most.
_MOST_TIMES, _MOST_CASES = 20, 100_000


def changes_of_times(session: Session, blocks: Blocks) -> Iterator[Changed]:
    cases, activities = blocks.cases.with_row_index("place"), activities_of(session)
    cases = cases.gather_every(len(cases) // _MOST_CASES + 1)
    # More rounds of a loop are a change of behaviour, and make no wait longer.
    each = (pl.col("seconds") / pl.col("rounds")).round(3)
    costliest = (
        time_spent(session, activities, cases)
        .group_by("spent_in")
        .agg("place", each, pl.sum("rounds"), total=pl.col("seconds").round().sum())
        .sort("total", "spent_in", descending=True)
        .head(_MOST_TIMES)
        .select("place", "seconds", "rounds", **ends_of(activities))
    )
    whole = cases["place"], cases["seconds"], len(cases), WHOLE_CASE, None
    durations = blocks.cases["seconds"].to_numpy()
    for places, times, rounds, source, target in (*zip(*costliest, strict=True), whole):
        kind, item = ("duration", source) if target is None else ("wait", f"{source} -> {target}")
        places, seconds = places.to_numpy(), times.to_numpy()
        # Ranks, since a few long waits would decide a mean. One varies a third as much as a coin.
        scores = rank_scores(seconds, np.zeros(len(seconds)))
        hits, tries = (
            3 * np.bincount(blocks.of_case[places], it, len(blocks.edges) - 1)[None]
            for it in (scores, None)
        )
        shifts = blocks.shifts(hits, tries, _LASTING, is_blurred=False)
        for begin, end, weight, *sides in blocks.sides(shifts):
            before, after = (seconds[(it.start <= places) & (places < it.stop)] for it in sides)
            if len(before) and len(after):
                medians = float(np.median(before)), float(np.median(after))
                often = rounds / len(cases)
                size = np.ptp(medians) * often / max(durations[it].mean() for it in sides)
                if _differ(*medians) and size >= _NOTICEABLE:
                    yield Changed(begin, end, kind, item, *medians, weight * min(size, 1))


def changes_of_volume(blocks: Blocks) -> Iterator[Changed]:
    """On a clock that runs fast at the times of the week at which many cases start."""
    weeks, phases = np.divmod(blocks.weeks, 1)
    usual = np.sort(phases[blocks.weeks < blocks.weeks[0] + int(np.ptp(blocks.weeks))])
    clock = weeks + np.searchsorted(usual, phases) / len(usual)
    clock = np.append(clock, weeks[-1] + np.searchsorted(usual, phases[-1], "right") / len(usual))
    cases, passed = np.diff(blocks.edges), np.diff(clock[blocks.edges])
    # With so many tries, hits are as rare as Poisson's.
    tries = passed * 1000 * cases.sum() / passed.sum()
    shifts = blocks.shifts(cases[None], tries[None], _LASTING, is_blurred=False)
    for begin, end, weight, *sides in blocks.sides(shifts):
        rates = [(it.stop - it.start) / (clock[it.stop] - clock[it.start]) for it in sides]
        if _differ(*rates):
            size = _VOLUME * weight * np.ptp(rates) / max(rates)
            yield Changed(begin, end, "volume", "cases per week", rates[0], rates[1], size)


def _differ(before: float, after: float) -> bool:
    return max(before, after) > _FACTOR * min(before, after)

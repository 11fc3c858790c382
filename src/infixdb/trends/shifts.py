"""Where any of many series lastingly moves from one level to another, at once or gradually.

This is seeded binary segmentation. Each window is cut into batches, and a
step or a ramp is fitted to their means. What the fit leaves over says how much the series wanders
anyway, since cases in one queue, or of one weekday, are not independent.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from infixdb.analysis.statistics import ratio
from infixdb.trees.ranges import Array

# A squared z-score. Chance gives it once in 60 million tries, and a log has some 100,000.
LEAST_EVIDENCE = 32
# A blurred step has to fit better than a sharp one by this squared z-score, and a ramp twice that.
_BLURRED = 6
# How far into a case the place of a change may be.
_PLACES = (0.1, 0.25, 0.5, 0.75, 1)
# Beside a ramp, the direction is known, so this z-score shows that it goes on.
_GOING_ON = 2
# With more, a batch would be too short to outlast a queue. With fewer, the wander is too unsure.
_BATCHES = 16
# The batches of independent cases have a variance of 1, and seldom show more than this.
_USUAL_WANDER = 1.5
# What is beyond that counts so many times, since it is itself unsure.
_CAUTION = 3
# The shortest window is this part of the log. At its end they go on shrinking, for what is new.
_SHORTEST = 1 / 20
# What is undone within so many weeks, and within the shortest window, was only a blip.
_CLOSE_WEEKS = 2
# In a window, only the series that vary most are fitted.
_FITTED = 12

_ENDS = np.array(list(combinations_with_replacement(range(_BATCHES + 1), 2)))
# One odd batch at the edge is no level.
_ENDS = _ENDS[abs(_ENDS.mean(axis=1) - _BATCHES / 2) <= _BATCHES / 2 - 2]
_WIDTHS = _ENDS[:, 1] - _ENDS[:, 0]
_SHAPES = ((np.arange(_BATCHES)[:, None] + 0.5 - _ENDS[:, 0]) / np.maximum(_WIDTHS, 0.5)).clip(0, 1)


class Shift(NamedTuple):
    """It begins and ends at two edges between blocks. If it is not gradual, it is at its end."""

    begin: int
    end: int
    is_gradual: bool
    series: int
    sign: float


class Lasting(NamedTuple):
    """What it takes for a level to count."""

    # It holds for so many weeks or, in a short log, for this part of the log.
    weeks: float
    part: float
    # It stands out against the wander of this share of all the windows, and not only its own.
    windows: float


@dataclass(frozen=True)
class Shares:
    """Series by the edges of blocks of cases: the `hits` so far, in so many `tries`."""

    hits: Array
    tries: Array
    weeks: Array
    lasting: Lasting
    # Some rising quantiles of how many weeks a case takes. Without them, no step is blurred.
    durations: Array

    def shifts(self) -> list[Shift]:
        """In order. Growth that changes its pace is one shift, and so are two close together."""
        found = self._within(0, len(self.weeks) - 1)
        close = min(_CLOSE_WEEKS, _SHORTEST * np.ptp(self.weeks))
        for at in reversed(range(1, len(found))):
            one, later = found[at - 1 : at + 1]
            ramps = sum(it.end - it.begin for it in (one, later) if it.is_gradual)
            is_growth = one[3:] == later[3:] and later.begin - one.end < ramps
            is_step = not ramps and self._is_same_day(one, later)
            if is_step or is_growth or self.weeks[later.begin] - self.weeks[one.end] < close:
                found[at - 1 : at + 1] = [one._replace(end=later.end, is_gradual=not is_step)]
        return found

    def _is_same_day(self, one: Shift, later: Shift) -> bool:
        """What changes on one day meets earlier cases at their end, and later ones at their start.

        So two steps within a usual case's time are one, unless the later undoes the earlier.
        """
        apart = self.weeks[later.begin] - self.weeks[one.end]
        if (self.durations > apart).sum() <= len(self.durations) / 2:
            return False
        length = later.end - one.begin
        edges = np.array([one.begin - length, one.end, later.end, later.end + length])
        sums = (it[one.series].take(edges, mode="clip") for it in (self.hits, self.tries))
        before, between, after = ratio(*map(np.diff, sums))
        return bool(abs(after - between) < abs(after - before))

    def _within(self, first: int, last: int) -> list[Shift]:
        windows = _windows(first, last, len(self.weeks) - 1)
        if not len(self.hits) or (shift := self._clearest(windows)) is None:
            return []
        before, after = self._within(first, shift.begin), self._within(shift.end, last)
        if shift.is_gradual:
            if not before and self._goes_on(shift, first, shift.begin):
                shift = shift._replace(begin=first)
            if not after and self._goes_on(shift, shift.end, last):
                shift = shift._replace(end=last)
        return [*before, shift, *after]

    def _goes_on(self, shift: Shift, first: int, last: int) -> bool:
        """Whether a ramp's level still drifts its way, though too slowly to show by itself."""
        scores, noise, _ = self._fits(np.array([shift.series]), _batches([(first, last)]))
        return bool((scores / np.sqrt(noise))[0, 0, _WIDTHS.argmax()] * shift.sign > _GOING_ON)

    def _fits(self, rows: Array, edges: Array) -> tuple[Array, Array, Array]:
        """By series, window and shape: the z-score, and the variance that it has without a shift.

        Also which of the `rows` each series is.
        """
        hits, tries = (np.diff(it[rows[:, None, None], edges]) for it in (self.hits, self.tries))
        levels = angle((hits + 3 / 8) / (tries + 3 / 4))  # Anscombe's: the variance is 1 / tries.
        levels -= ratio((tries * levels).sum(axis=2), tries.sum(axis=2))[..., None]
        squares = (tries * levels**2).sum(axis=2)
        chosen = np.argsort(-squares, axis=0, kind="stable")[:_FITTED], np.arange(len(edges))
        levels, tries, squares = levels[chosen], tries[chosen], squares[chosen][..., None]

        spread = tries @ _SHAPES**2 - ratio((tries @ _SHAPES) ** 2, tries.sum(2, keepdims=True))
        filled = (tries > 0).sum(axis=2, keepdims=True)
        scores = ratio((tries * levels) @ _SHAPES, np.sqrt(spread.round(3).clip(0)))
        wander = (squares - scores**2) / np.maximum(filled - 3, 1)
        noise = np.maximum(_CAUTION * (wander - _USUAL_WANDER), 0) + 1
        return scores * (filled > _BATCHES / 2), noise, rows[chosen[0]]

    def _clearest(self, edges: Array) -> Shift | None:
        scores, noise, rows = self._fits(np.arange(len(self.hits)), edges)
        noise = np.maximum(noise, np.quantile(noise.min(axis=2), self.lasting.windows))
        weeks = self.weeks[edges]
        middles = weeks[:, _ENDS].mean(axis=2)
        lasts = np.minimum(middles - weeks[:, :1], weeks[:, -1:] - middles)
        is_lasting = lasts >= min(self.lasting.weeks, self.lasting.part * np.ptp(self.weeks))
        evidence = scores**2 / noise * is_lasting
        if evidence.max() < LEAST_EVIDENCE:
            return None
        place, window, _ = np.unravel_index(evidence.argmax(), evidence.shape)
        row, edges, shape = (
            int(rows[place, window]),
            edges[window],
            abs(scores[place, window]).argmax(),
        )
        dated = self._dated(
            row, edges[0], edges[-1], edges[_ENDS[shape]], noise[place, window, shape]
        )
        return Shift(*dated, row, np.sign(scores[place, window, shape]))

    def _dated(
        self, row: int, first: int, last: int, ramp: Array, noise: float
    ) -> tuple[int, int, bool]:
        """Block by block: the likeliest step, unless a `ramp` is much likelier.

        What changes on one day also meets cases that are under way. That blurs the step, by how
        long they take to reach the place, and the change is at the end of the blur.
        """
        hits, tries = (np.diff(it[row, first : last + 1]) for it in (self.hits, self.tries))
        sides = (np.array([it.cumsum(), it.sum() - it.cumsum()])[:, :-1] for it in (hits, tries))
        step = first + 1 + int(_likelihood(*sides).sum(axis=0).argmax())
        blocks = np.arange(first, last)
        shapes = {**dict(self._blurred(step, blocks)), (step, step, False): 1.0 * (blocks >= step)}
        if ramp[0] < ramp[1]:
            shapes[ramp[0], ramp[1], True] = np.interp(blocks + 0.5, ramp, [0, 1])
        centred = np.array([it - np.average(it, weights=tries) for it in shapes.values()])
        slopes = ratio(centred @ hits, centred**2 @ tries)
        fitted = (hits.sum() / tries.sum() + centred * slopes[:, None]).clip(1e-6, 1 - 1e-6)
        fits = 2 * _likelihood(hits, tries, fitted).sum(axis=1) / noise
        costs = [_BLURRED * (int(begin < end) + is_gradual) for begin, end, is_gradual in shapes]
        return [*shapes][int((fits - costs).argmax())]

    def _blurred(self, step: int, blocks: Array) -> Iterator[tuple[tuple[int, int, bool], Array]]:
        """For some days after a step: the share of each block's cases that a change then meets."""
        for delays in np.outer(_PLACES, self.durations):
            for day in self.weeks[step] + delays:
                ends = np.searchsorted(self.weeks, [day - delays[-1], day])
                begin, end = ends.clip(blocks[1], blocks[-1])
                met = np.searchsorted(-delays[::-1], self.weeks[blocks] - day, "right")
                yield (begin, end, False), met / len(delays)


def _likelihood(hits: Array, tries: Array, shares: Array | None = None) -> Array:
    """As a logarithm. By default the shares are those seen."""
    shares = ratio(hits, tries).clip(0, 1) if shares is None else shares
    return np.asarray(xlogy(hits, shares) + xlogy((tries - hits).round(9).clip(0), 1 - shares))


@lru_cache(maxsize=8)
def _windows(first: int, last: int, blocks: int) -> Array:
    """The edges of their batches. Each series starts with the same ones."""
    windows: list[tuple[float, float]] = [(first, last)]
    length = (last - first) / 2**0.5
    while length >= _BATCHES:
        count = round(3 * (last - first) / length) - 2
        if length >= blocks * _SHORTEST:
            windows += [(it, it + length) for it in np.linspace(first, last - length, count)]
        elif last == blocks:
            windows.append((last - length, last))
        length /= 2**0.5
    return _batches(windows)


def _batches(windows: list[tuple[float, float]]) -> Array:
    """The edges of the batches of each."""
    firsts, lasts = np.transpose(windows)
    return np.asarray(np.linspace(firsts, lasts, _BATCHES + 1, axis=1).round(), int)


def angle(share: Array) -> Array:
    """A difference of two is Cohen's h, for which 0% and 1% are as far apart as 50% and 60%."""
    return np.asarray(2 * np.arcsin(np.sqrt(share.clip(0, 1))))

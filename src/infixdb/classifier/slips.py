"""Slips: copies of the training cases with one thing gone wrong.

They show what a rule is good for, and how often noise would break it if it were true.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infixdb.classifier.cases import END, FIRST, START, Cases, Flags, Ints


def _missing(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    return cases.rows(np.delete(np.arange(len(cases.case)), at))


def _moved(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    gaps = cases.start[cases.activity == END][cases.case[at]] // 2
    cases.start[at] = cases.end[at] = 2 * random.integers(1, gaps) + 1
    return cases


def _repeated(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    return _moved(*_doubled(cases, at), random)


def _stuttered(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    cases, copies = _doubled(cases, at)
    cases.start[copies] = cases.end[copies] = cases.end[copies] + 1
    return cases


def _overlapped(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    at = at[cases.activity[at + 1] != END]
    cases.start[at + 1], cases.end[at + 1] = cases.start[at], cases.end[at]
    return cases


def _inserted(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    cases, copies = _doubled(cases, at)
    return _replaced(_moved(cases, copies, random), copies, random)


def _replaced(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    cases.activity[at] = random.integers(FIRST, cases.width, len(at))
    return cases


def _swapped(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    at = at[cases.activity[at + 1] != END]
    cases.activity[at], cases.activity[at + 1] = cases.activity[at + 1], cases.activity[at]
    return cases


def _cut_off(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    # The first step stays: a log shows no case of which nothing was recorded.
    first = np.flatnonzero(cases.activity == START)[cases.case[at]] + 1
    cut = np.zeros(len(cases), int)
    cut[cases.case[at]] = np.maximum(cases.start[at] - 1, cases.start[first])
    return cases.rows((cases.start <= cut[cases.case]) | (cases.activity < FIRST))


def _cut_near_end(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    starts, ends = (np.flatnonzero(cases.activity == edge)[cases.case[at]] for edge in (START, END))
    return _cut_off(cases, random.integers(np.maximum(ends - _TAIL, starts + 1), ends), random)


def _skipped(cases: Cases, at: Ints, random: np.random.Generator) -> Cases:
    """A whole stretch is missing, as a round of a loop. Its steps cannot vouch for each other."""
    starts, ends = (np.flatnonzero(cases.activity == edge)[cases.case[at]] for edge in (START, END))
    edges = np.zeros(len(cases.case), int)
    other = random.integers(starts + 1, ends)
    edges[np.minimum(at, other)], edges[np.maximum(at, other) + 1] = 1, -1
    return cases.rows(edges.cumsum() == 0)


def _doubled(cases: Cases, at: Ints) -> tuple[Cases, Ints]:
    rows = np.insert(np.arange(len(cases.case)), at, at)
    return cases.rows(rows), at + np.arange(len(at))


class Slip(NamedTuple):
    # Given one instance of each case; it may change the cases that it is given.
    make: Callable[[Cases, Ints, np.random.Generator], Cases]
    copies: int  # How many slips of this kind each case gets.
    suspected: float  # The share of cases taken to have it, until the log shows otherwise.


SLIPS = (
    Slip(_missing, 3, 0.1),
    Slip(_moved, 3, 0.05),
    Slip(_repeated, 2, 0.1),
    Slip(_stuttered, 1, 0.05),
    Slip(_overlapped, 1, 0.02),
    Slip(_inserted, 1, 0.02),
    Slip(_swapped, 1, 0.02),
    Slip(_replaced, 1, 0.02),
    Slip(_skipped, 1, 0.02),
    Slip(_cut_off, 1, 0.1),
    Slip(_cut_near_end, 1, 0.1),
)
# A log that is smaller on both counts gets more slips of each case.
_ENOUGH_CASES = 1000
_ENOUGH_CELLS = 1_000_000
# A case that is cut near its end lacks up to so many instances.
_TAIL = 4


@dataclass(frozen=True)
class Trial:
    """The training cases, and after them their slips, kind by kind."""

    cases: Cases
    kind: Ints  # Per case: 0 for a real one, and otherwise its place in SLIPS, from 1.
    original: Ints  # Per case: the real case that it was made from, or is.
    copies: Ints  # Per kind: how many were made of each real case.

    @classmethod
    def of(cls, real: Cases, sample_size: int) -> "Trial":
        random = np.random.default_rng(0)
        rounds = max(1, min(_ENOUGH_CASES // sample_size, _ENOUGH_CELLS // real.cells))
        copies = np.array([slip.copies for slip in SLIPS]) * rounds
        parts = [real]
        for slip, count in zip(SLIPS, copies, strict=True):
            cases = Cases.joined([real] * count)
            starts, ends = (np.flatnonzero(cases.activity == edge) for edge in (START, END))
            filled = starts + 1 < ends
            at = random.integers(starts[filled] + 1, ends[filled])
            parts.append(slip.make(cases, at, random))
        kind = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return cls(Cases.joined(parts), kind, np.arange(len(kind)) % len(real), np.r_[1, copies])

    @property
    def real_count(self) -> int:
        return int(np.searchsorted(self.kind, 1))

    def only(self, kept: Flags) -> "Trial":
        """These cases. With a slip, its original has to be among them."""
        original = (np.cumsum(kept) - 1)[self.original[kept]]
        return Trial(self.cases.only(kept), self.kind[kept], original, self.copies)

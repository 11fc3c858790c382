"""From sets of matches to the frequent steps that can follow them, and the matches after each.

Only steps that occur are ever formed, which subsumes the paper's pruning by activity relations.
This is the inner loop, so it indexes plain arrays: a frame costs more per call than these do.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from infixdb.mining.alphabet import Alphabet, Fitting
from infixdb.mining.budget import Budget
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array, starts_run

# How many extended matches are in memory at once.
BATCH = 2**20

Columns: TypeAlias = dict[str, Array]


class Matches(NamedTuple):
    """Some sets of matches, one after the other, as the units at which the matches end."""

    sizes: Array
    units: Array

    def only(self, is_kept: Array) -> "Matches":
        return Matches(self.sizes[is_kept], self.units[is_kept.repeat(self.sizes)])

    @property
    def starts(self) -> Array:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @classmethod
    def joined(cls, parts: list["Matches"]) -> "Matches":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class Origins(NamedTuple):
    """Where the walks behind each set of matches stand."""

    depth: Array
    breadth: Array
    is_free: Array
    least_change: Array


class _Moves(NamedTuple):
    origin: Array
    depth_change: Array
    unit: Array
    form: Array


class Extender:
    """Its results are some steps, and for each of them a set of matches.

    A step has `origin`, `depth_change`, `label`, the totals of `Support`, and in `low` and `high`
    the 128-bit sum of its units' random numbers, by which equal sets of matches are known.
    """

    def __init__(self, support: Support, alphabet: Alphabet, budget: Budget) -> None:
        self.forest, self.support, self.budget = support.forest, support, budget
        self.fitting = alphabet.fitting
        self.random = np.random.default_rng(0).integers(
            2**64, size=(2, len(self.forest)), dtype="u8"
        )
        # Origin, depth change, label and unit are packed in one integer, so one sort groups them.
        self.steepest = int(self.forest.depth.max(initial=0))
        self.unit_bits, self.label_bits, self.change_bits = (
            count.bit_length()
            for count in (len(self.forest), len(alphabet.labels), self.steepest + 2)
        )

    def begin(self) -> tuple[Columns, Matches]:
        """The first steps, which may stand anywhere."""
        units, nothing = np.arange(len(self.forest)), np.zeros(1, np.int64)
        moves = _Moves(np.zeros_like(units), np.zeros_like(units), units, self.forest.form)
        return self._steps(Origins(*[nothing] * 4), moves)

    def extend(self, origins: Origins, matches: Matches) -> tuple[Columns, Matches]:
        origin, depth = np.arange(len(matches.sizes)).repeat(matches.sizes), self.forest.depth
        source, target = self.forest.moves(matches.units, origins.is_free.take(origin))
        origin = origin.take(source)
        depth_change = depth.take(target) - depth.take(matches.units).take(source)
        allowed = np.flatnonzero(depth_change >= origins.least_change.take(origin))
        origin, depth_change, target = (
            column.take(allowed) for column in (origin, depth_change, target)
        )
        return self._steps(
            origins, _Moves(origin, depth_change, target, self.forest.form.take(target))
        )

    def _steps(self, origins: Origins, moves: _Moves) -> tuple[Columns, Matches]:
        steps, matches = [], []
        for batch, fitting in self._batches(moves, len(origins.depth)):
            frequent, after = self._frequent(origins, batch, fitting)
            steps.append(frequent)
            matches.append(after)
            self.budget.check_formed(sum(len(sizes) for sizes, _ in matches))
            self.budget.check_matches(sum(len(units) for _, units in matches))
        columns = {name: np.concatenate([part[name] for part in steps]) for name in steps[0]}
        return columns, Matches.joined(matches)

    def _batches(self, moves: _Moves, origins: int) -> Iterator[tuple[_Moves, Fitting]]:
        """Split the work by origins, and that of one origin by labels."""
        tries = self.fitting.counts.take(moves.form)
        self.budget.spend_tries(total := int(tries.sum()))
        # Counting each origin as this many tries keeps a batch's origins within the spare bits.
        least = max(BATCH >> (63 - self.unit_bits - self.label_bits - self.change_bits), 1)
        if total + least * origins <= BATCH:
            yield moves, self.fitting
            return
        batch = ((np.bincount(moves.origin, tries).astype(np.int64) + least).cumsum() // BATCH)[
            moves.origin
        ]
        order = batch.argsort(kind="stable")
        for rows in np.split(order, np.flatnonzero(starts_run(batch[order]))[1:]):
            for part in self.fitting.split(int(tries[rows].sum()) // (2 * BATCH) + 1):
                yield _Moves(*(column[rows] for column in moves)), part

    def _frequent(
        self, origins: Origins, moves: _Moves, fitting: Fitting
    ) -> tuple[Columns, Matches]:
        first_origin = moves.origin.min(initial=len(origins.depth))
        move = (
            ((moves.origin - first_origin) << self.change_bits) + moves.depth_change + self.steepest
        )
        unlabelled = (move << self.label_bits + self.unit_bits) + moves.unit
        tried = np.concatenate(
            [
                unlabelled.take(rows) + (labels << self.unit_bits)
                for rows, labels in fitting.pairs(moves.form)
            ]
        )
        tried.sort()

        code, units = _split(tried, self.unit_bits)
        starts = np.flatnonzero(starts_run(code))
        matches = Matches(np.diff(starts, append=len(units)), units)
        move, label = _split(code[starts], self.label_bits)
        origin, depth_change = _split(move, self.change_bits)
        origin, depth_change = origin + first_origin, depth_change - self.steepest
        roots = None
        if self.support.counts_roots:
            depth = origins.depth[origin] + depth_change
            has_root_sequence = origins.breadth[origin] + (depth == 0) > 1
            roots = self.forest.ancestors(units, (depth + has_root_sequence).repeat(matches.sizes))
        steps = {
            "origin": origin,
            "depth_change": depth_change,
            "label": label,
        }
        steps |= self.support.totals(starts, units, roots)

        is_frequent = steps["support"] >= self.support.min_count
        matches = matches.only(is_frequent)
        low, high = (
            np.add.reduceat(half.take(matches.units), matches.starts) for half in self.random
        )
        columns = {name: column[is_frequent] for name, column in steps.items()}
        return columns | {"low": low, "high": high}, matches


def _split(numbers: Array, low_bits: int) -> tuple[Array, Array]:
    return numbers >> low_bits, numbers & (2**low_bits - 1)

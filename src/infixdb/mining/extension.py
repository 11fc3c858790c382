"""From sets of matches to the frequent steps that can follow them, and the matches after each.

Only steps that occur are ever formed, which subsumes the paper's pruning by activity relations.
This is the inner loop, so it indexes plain arrays: a frame costs more per call than these do.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from infixdb.mining.alphabet import NO_LABEL, Alphabet
from infixdb.mining.budget import Budget
from infixdb.mining.forest import NO_UNIT
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array, batches, run_starts, starts_of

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
        return starts_of(self.sizes)

    @classmethod
    def joined(cls, parts: list["Matches"]) -> "Matches":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class Origins(NamedTuple):
    """Where the walks behind each set of matches stand."""

    depth: Array
    breadth: Array
    is_free: Array
    least_change: Array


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
        self.origin_shift = self.unit_bits + self.label_bits + self.change_bits
        forest, depth = self.forest, self.forest.depth
        # With a last 0, for NO_UNIT.
        fits = np.append(self.fitting.counts.take(forest.form), 0)
        self.tries = 1 + fits.take(forest.on) + fits.take(forest.down)
        moves_on = self._packed(depth.take(forest.on) - depth, forest.on)
        self.moves_on = np.where(fits.take(forest.on), moves_on, NO_UNIT)

    def begin(self) -> tuple[Columns, Matches]:
        """The first steps, which may stand anywhere."""
        origins = Origins(*[np.zeros(1, np.int64)] * 4)
        return self._steps(origins, [(0, self._packed(0, np.arange(len(self.forest))))])

    def extend(self, origins: Origins, matches: Matches) -> tuple[Columns, Matches]:
        return self._steps(origins, self._moves(origins, matches))

    def _packed(self, depth_change: Array | int, unit: Array | int) -> Array:
        change = depth_change + self.steepest << self.label_bits
        return np.asarray((change - NO_LABEL << self.unit_bits) + unit)

    def _moves(self, origins: Origins, matches: Matches) -> Iterator[tuple[int, Array]]:
        """In batches of origins: the first of those, and the packed moves of their matches."""
        starts, depth = matches.starts, self.forest.depth
        tries = np.add.reduceat(self.tries.take(matches.units), starts)
        # Counting each origin as this many tries keeps a batch's origins within the spare bits.
        for sets in batches(tries + (BATCH >> 62 - self.origin_shift), BATCH):
            sizes = matches.sizes[sets]
            units = matches.units[starts[sets.start] :][: sizes.sum()].astype(np.int64)
            origin = (np.arange(len(sizes)) << self.origin_shift).repeat(sizes)
            on = self.moves_on.take(units)
            allowed = on >= self._packed(origins.least_change[sets], 0).repeat(sizes)
            source, inner = self.forest.moves_inward(units, origins.is_free[sets].repeat(sizes))
            inward = self._packed(depth.take(inner) - depth.take(units.take(source)), inner)
            yield sets.start, np.concatenate([(origin + on)[allowed], origin.take(source) + inward])

    def _steps(
        self, origins: Origins, moves: Iterable[tuple[int, Array]]
    ) -> tuple[Columns, Matches]:
        steps, matches = [], []
        for first_origin, batch in moves:
            forms = self.forest.form.take(batch & 2**self.unit_bits - 1)
            self.budget.spend_tries(tries := int(self.fitting.counts.take(forms).sum()))
            # The work of one large origin is split by labels.
            for fitting in self.fitting.split(tries // (2 * BATCH) + 1):
                tried = fitting.labelled(batch, forms, self.unit_bits)
                frequent, after = self._frequent(origins, first_origin, tried)
                steps.append(frequent)
                matches.append(after)
                self.budget.check_formed(sum(len(sizes) for sizes, _ in matches))
                self.budget.check_matches(sum(len(units) for _, units in matches))
        columns = {name: np.concatenate([part[name] for part in steps]) for name in steps[0]}
        return columns, Matches.joined(matches)

    def _frequent(
        self, origins: Origins, first_origin: int, tried: Array
    ) -> tuple[Columns, Matches]:
        tried.sort()
        code, units = _split(tried, self.unit_bits)
        starts = run_starts(code)
        matches = Matches(np.diff(starts, append=len(units)), units)
        move, label = _split(code[starts], self.label_bits)
        origin, depth_change = _split(move, self.change_bits)
        origin, depth_change, label = (
            origin + first_origin,
            depth_change - self.steepest,
            label + NO_LABEL,
        )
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

        is_frequent = (steps["support"] >= self.support.min_count) & (label != NO_LABEL)
        matches = matches.only(is_frequent)
        low, high = (
            np.add.reduceat(half.take(matches.units), matches.starts) for half in self.random
        )
        columns = {name: column[is_frequent] for name, column in steps.items()}
        return columns | {"low": low, "high": high}, Matches(
            matches.sizes, matches.units.astype(np.int32)
        )


def _split(numbers: Array, low_bits: int) -> tuple[Array, Array]:
    return numbers >> low_bits, numbers & (2**low_bits - 1)

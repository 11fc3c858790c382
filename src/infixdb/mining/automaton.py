"""The frequent patterns with gaps, as the paths of an automaton that reads parts.

What can follow a pattern depends only on its earliest end in each variant. Those ends are its
*state*. A state has a *move* for each part that keeps it frequent, worked out when first needed.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import count, islice

import numpy as np

from infixdb.mining.budget import Budget
from infixdb.mining.extension import BATCH
from infixdb.mining.parts import NO_PART, Parts
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array, batches, ranges_of, runs_of, starts_of, starts_run

NO_STATE = -1
# What the budget takes for one match and one try, in bytes of states and in comparisons of ends.
_BYTES_PER_MATCH, _ENDS_PER_TRY = 8, 24
_CACHED_POSITIONS = 2**26
_WORD = 64


class Automaton:
    """State 0 is that of the empty pattern.

    A variant of n units has the positions 0 to n, and n + 1 for a pattern that does not match.
    """

    def __init__(self, parts: Parts, support: Support, budget: Budget) -> None:
        self._parts, self._budget, self._min_count = parts, budget, support.min_count
        self._tree = tree = support.forest.tree
        # Empty variants fill the last word of a bit set.
        self._width = -(-len(support.weights) // _WORD) * _WORD
        lengths = np.bincount(tree, minlength=self._width)
        self._type = np.min_scalar_type(lengths.max() + 1)
        self._nowhere = (lengths + 1).astype(self._type)
        self._offsets = starts_of(lengths + 2)
        self._weights = Weights(support.weights)

        self._hold(2 * len(parts))
        # A part can follow the ends that are below `_too_late`. Alone, it has the `_first_ends`.
        self._too_late = np.zeros((len(parts), self._width), self._type)
        self._first_ends = self._too_late + self._nowhere
        for batch in batches(parts.match_counts, BATCH // 16):
            part, variant, first, end = self._positions(np.arange(batch.start, batch.stop))
            rows = np.flatnonzero(starts_run(part) | starts_run(variant))
            cell, offset = (part[rows], variant[rows]), self._offsets[variant[rows]]
            self._too_late[cell] = np.maximum.reduceat(first, rows) - offset + 1
            self._first_ends[cell] = np.minimum.reduceat(end, rows) - offset
        cached = _CACHED_POSITIONS // (len(tree) + 2 * self._width)
        self._next_ends = lru_cache(cached)(self._ends_by_position)

        self._states = [np.zeros(self._width, self._type).tobytes()]
        self._numbers: dict[bytes, int] = defaultdict(count(1).__next__)
        self.support = np.zeros(1, np.int64)
        # Moves are sorted by the row of their state, then by part. Row 0 offers every part.
        # A state tries only the parts in the row of the state that it was first reached from.
        self._row, self._tried_row = np.full(1, NO_STATE), np.zeros(1, np.int64)
        self._row_starts = np.array([0, len(parts)])
        self._moves, self._targets = np.arange(len(parts)), np.full(len(parts), NO_STATE)

    def explore(self, depth: int) -> None:
        """Work out the moves of all paths up to that length."""
        for length in range(depth):
            if not len(waiting := np.flatnonzero(self._row == NO_STATE)):
                return
            self._budget.check_steps(length)
            self._rows(waiting)

    def moves(self, states: Array) -> tuple[Array, Array, Array]:
        """Each move from one of `states`: the place of that one, the part, and the next state."""
        place, move = self._moves_in(self._rows(states))
        return place, self._moves[move] % len(self._parts), self._targets[move]

    def after(self, states: Array, parts: Array) -> Array:
        """The state that each part leads to, or NO_STATE."""
        wanted = self._rows(states) * len(self._parts) + parts
        move = self._moves[:-1].searchsorted(wanted)
        return np.where(self._moves[move] == wanted, self._targets[move], NO_STATE)

    def largest_parts(self, states: Array, targets: Array) -> Array:
        """The last of the parts that lead from each state to its target, or NO_PART."""
        distinct, inverse = np.unique(states, return_inverse=True)
        place, part, reached = self.moves(distinct)
        ways = np.append(-1, place * len(self.support) + reached)
        order, wanted = ways.argsort(kind="stable"), inverse * len(self.support) + targets
        last = order[ways[order].searchsorted(wanted, "right") - 1]
        return np.where(ways[last] == wanted, np.append(NO_PART, part)[last], NO_PART)

    def variants(self, states: Array) -> Array:
        """For each state, a bit for each variant in which it matches."""
        found = np.empty((len(states), self._width // 8), np.uint8)
        for batch in batches(np.full(len(states), self._width), BATCH):
            found[batch] = np.packbits(self._ends_of(states[batch]) != self._nowhere, axis=1)
        return found

    def _rows(self, states: Array) -> Array:
        if len(waiting := np.unique(states[self._row[states] == NO_STATE])):
            tries = np.diff(self._row_starts)[self._tried_row[waiting]]
            self._budget.spend_tries(int(tries.sum()) * self._width // _ENDS_PER_TRY)
            for batch in batches(tries + self._width, 4 * BATCH):
                self._add_moves(waiting[batch])
        return np.asarray(self._row[states])

    def _moves_in(self, rows: Array) -> tuple[Array, Array]:
        starts = self._row_starts[rows]
        return ranges_of(starts, self._row_starts[rows + 1] - starts)

    def _add_moves(self, states: Array) -> None:
        ends = self._ends_of(states)
        source, move = self._moves_in(self._tried_row[states])
        part, support = self._moves[move] % len(self._parts), np.empty_like(move)
        for batch in batches(np.full(len(move), self._width), BATCH // 2):
            follows = ends.take(source[batch], 0) < self._too_late.take(part[batch], 0)
            support[batch] = self._weights.totals(np.packbits(follows).reshape(len(follows), -1))
        is_frequent = support >= self._min_count
        source, part, support = source[is_frequent], part[is_frequent], support[is_frequent]
        self._budget.check_formed(len(self._moves) + len(part))

        if states[0]:
            targets = self._reached(ends, source, part)
        else:  # The empty pattern gets its moves before there is any other state.
            targets = np.array(self._numbered(self._first_ends[part]))

        self._row[states] = len(self._row_starts) - 1 + np.arange(len(states))
        row = self._row[states][source]
        counts = np.bincount(source, minlength=len(states))
        self._row_starts = np.append(self._row_starts, len(self._moves) + counts.cumsum())
        self._moves = np.append(self._moves, row * len(self._parts) + part)
        self._targets = np.append(self._targets, targets)
        numbers, first = np.unique(targets, return_index=True)
        first = first[numbers >= len(self.support)]
        self.support = np.append(self.support, support[first])
        self._tried_row = np.append(self._tried_row, row[first])
        self._row = np.append(self._row, np.full(len(first), NO_STATE))

    def _reached(self, ends: Array, source: Array, part: Array) -> Array:
        """The state after each part, from that row of `ends`."""
        targets, order = np.empty_like(part), part.argsort(kind="stable")
        for same in (order[run] for run in runs_of(part[order])):
            next_ends = self._next_ends(int(part[same[0]]))
            for batch in batches(np.full(len(same), self._width), BATCH // 8):
                positions = ends.take(source[same[batch]], 0) + self._offsets
                targets[same[batch]] = self._numbered(next_ends.take(positions))
        return targets

    def _numbered(self, ends: Array) -> list[int]:
        states = ends.view(f"V{ends[0].nbytes}").ravel().tolist()
        numbers = list(map(self._numbers.__getitem__, states))
        added = len(self._numbers) + 1 - len(self._states)
        self._states += reversed([*islice(reversed(self._numbers), added)])
        self._hold(added)
        self._budget.check_candidates(len(self._states))
        return numbers

    def _hold(self, states: int) -> None:
        matches = states * self._width * self._type.itemsize // _BYTES_PER_MATCH
        self._budget.check_matches(matches)
        self._budget.hold(matches=matches)

    def _ends_of(self, states: Array) -> Array:
        joined = b"".join(map(self._states.__getitem__, states.tolist()))
        return np.frombuffer(joined, self._type).reshape(-1, self._width)

    def _positions(self, parts: Array) -> tuple[Array, Array, Array, Array]:
        """Of each of their occurrences: the part, the variant, and where it starts and ends."""
        part, first, end, _ = self._parts.occurrences(parts)
        variant = self._tree.take(first)
        return part, variant, first + 2 * variant, end + 2 * variant

    def _ends_by_position(self, part: int) -> Array:
        """For each position of each variant, the earliest end of the part from there on."""
        *_, own, ends = self._positions(np.array([part]))
        nowhere = self._offsets + self._nowhere
        firsts, ends = np.append(own, nowhere), np.append(ends, nowhere)
        order = firsts.argsort(kind="stable")
        is_last = order >= len(own)
        ends = np.minimum.accumulate(ends[order[::-1]])[::-1]
        ends = ends - self._offsets[starts_of(is_last)]
        return np.asarray(ends.astype(self._type).repeat(np.diff(firsts[order], prepend=-1)))


class Weights:
    """Sums the weights of the variants in bit sets, one binary digit at a time."""

    def __init__(self, weights: Array) -> None:
        weights = np.pad(weights, (0, -len(weights) % _WORD))
        # The heavy variants come first, so the high digits take few words.
        self._digits = [
            np.trim_zeros(np.packbits(weights >> digit & 1).view(np.uint64), "b")
            for digit in range(int(weights.max()).bit_length())
        ]

    def totals(self, bit_sets: Array) -> Array:
        words, totals = bit_sets.view(np.uint64), np.zeros(len(bit_sets), np.int64)
        for digit, marked in enumerate(self._digits):
            counts = np.bitwise_count(words[:, : len(marked)] & marked)
            totals += counts.sum(axis=1, dtype=np.int64) << digit
        return totals

"""Growing all frequent walks, a step at a time.

A walk is known by its parent and its last step, and a match by the unit at which it ends. Walks
that differ only in the leaves of blocks have one *shape*. If they also match in the same places,
they are *equivalent*: they share one set of matches, and only the widest of them can be closed.
"""

import logging
from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet, OversizeError
from infixdb.mining.budget import Budget
from infixdb.mining.extension import Columns, Extender, Matches, Origins
from infixdb.mining.support import Support
from infixdb.trees.ranges import Array, numbers_in, ranges_of

logger = logging.getLogger(__name__)

NOWHERE = 2**30

depth, depth_change, breadth = map(pl.col, ("depth", "depth_change", "breadth"))
free_depth, incomplete_depth = pl.col("free_depth"), pl.col("incomplete_depth")
size, needs_child, is_valid = map(pl.col, ("size", "needs_child", "is_valid"))

# What is known of a walk, before its first step.
_BEGINNING = {
    "walk": pl.lit(None, pl.UInt32),
    "base": pl.lit(None, pl.UInt32),  # the longest valid pattern that the walk extends
    "shape": pl.lit(0, pl.UInt32),
    "length": pl.lit(0, pl.UInt32),  # the number of steps
    "size": pl.lit(0, pl.Int32),
    "depth": pl.lit(0, pl.Int32),  # of the last unit, below the first
    "breadth": pl.lit(0, pl.Int32),  # the number of units at depth 0
    "free_depth": pl.lit(0, pl.Int32),  # down to here, each sequence has only its first child
    "incomplete_depth": pl.lit(NOWHERE, pl.Int32),  # of the first inner sequence with one child
    "starts_flat": pl.lit(True),  # the first unit has no operator child
    "is_valid": pl.lit(False),
}

_reached = depth + depth_change
_moves_on = (depth_change <= 0) & (breadth > 0)
_enters_sequence = depth_change == 2
_enters_root_sequence = (_reached == 0) & (breadth == 1)
_shape_with_move = pl.col("shape").cast(pl.Int64) * 2**10 + depth_change
_shape_with_step = _shape_with_move * 2**28 + pl.col("label_shape")

_AFTER_STEP = {
    "parent": pl.col("walk"),
    "base": pl.when(is_valid).then("walk").otherwise("base"),
    "shape": _shape_with_step.rank("dense"),
    "length": pl.col("length") + 1,
    "size": size + pl.col("label_size") + (_enters_sequence | _enters_root_sequence),
    "depth": _reached,
    "breadth": breadth + (_reached == 0),
    "free_depth": pl.when(_moves_on)
    .then(pl.min_horizontal(free_depth, _reached - 2))
    .when(_enters_sequence & (free_depth == depth))
    .then(_reached)
    .otherwise(free_depth),
    "incomplete_depth": pl.when(_enters_sequence)
    .then(pl.min_horizontal(incomplete_depth, _reached))
    .when(_moves_on & (incomplete_depth >= _reached))
    .then(NOWHERE)
    .otherwise(incomplete_depth),
    "starts_flat": pl.col("starts_flat") & ((breadth != 1) | (depth_change <= 0)),
}

_IS_VALID = (incomplete_depth == NOWHERE) & ~needs_child & (size > 1)
_EQUIVALENCE_CLASS = ["shape", "low", "high"]
_STANDING = {
    "is_valid": _IS_VALID,
    "representative": pl.col("step").min().over(*_EQUIVALENCE_CLASS, "needs_child"),
    # Unfinished walks compete only if they extend one pattern: `closure` has to see it extended.
    "is_widest": size == size.max().over(*_EQUIVALENCE_CLASS, pl.when(~_IS_VALID).then("base")),
    "is_free": free_depth == depth,
    # The paper's tree pruning: a walk never leaves an operator that has just one child.
    "least_change": pl.when(needs_child)
    .then(1)
    .otherwise(pl.max_horizontal(free_depth, 0) - depth),
    "is_plain_sequence": _IS_VALID & pl.col("starts_flat") & (depth == 0) & (breadth > 1),
}
# On most levels, planning would take longer than it saves.
_AS_WRITTEN = pl.QueryOptFlags.none()


class Grown(NamedTuple):
    walks: pl.DataFrame  # a walk's row is its number, and `match_set` is one of `matches`
    matches: Matches


class Growth:
    """With `only_closed`, a walk is not extended if nothing that starts with it can be closed."""

    def __init__(
        self,
        support: Support,
        alphabet: Alphabet,
        budget: Budget,
        *,
        only_closed: bool,
        max_size: int | None,
        has_gaps: bool,
    ) -> None:
        self.forest, self.extender = support.forest, Extender(support, alphabet, budget)
        needed = alphabet.labels.select("label_size", "label_shape", "needs_child")
        self.labels = {column.name: column.to_numpy() for column in needed}
        self.budget, self.only_closed, self.max_size = budget, only_closed, max_size
        # Then the unit before a sequence may be no part of its pattern.
        self.keeps_tails = has_gaps or bool(support.skipped)

    def grow(self) -> Grown:
        levels: list[pl.DataFrame] = []
        found: list[Matches] = []
        walks = match_sets = patterns = 0
        level, (steps, matches) = pl.DataFrame().select(**_BEGINNING), self.extender.begin()
        parents = origin = np.zeros(1, np.int64)
        while True:
            level = self._longer(level, parents, origin, steps)
            is_extended = self._is_extended(level, matches)
            representative = level["representative"].to_numpy()
            parents = np.flatnonzero(is_extended)
            # One of the extended walks stands for all that share its matches.
            leaders = np.full(len(matches.sizes), -1)
            leaders[representative[parents]] = parents
            is_used = leaders >= 0
            origin, matches = (is_used.cumsum() - 1)[representative], matches.only(is_used)
            level.hstack(
                [
                    pl.Series("walk", np.arange(walks, walks + len(level), dtype=np.uint32)),
                    pl.Series("match_set", origin + match_sets),
                    pl.Series("is_extended", is_extended),
                ],
                in_place=True,
            )

            levels.append(level)
            found.append(Matches(matches.sizes, matches.units.astype(np.uint32)))
            walks, match_sets = walks + len(level), match_sets + len(matches.sizes)
            patterns += int(level["is_valid"].to_numpy()[parents].sum())
            self.budget.hold_matches(len(matches.units))
            self.budget.check_candidates(patterns)
            if not len(parents):
                return Grown(pl.concat(levels, rechunk=True), Matches.joined(found))
            self.budget.check_steps(len(levels))
            logger.info("Mining: %d patterns of up to %d steps", patterns, len(levels))
            standing = (level[name].to_numpy()[leaders[is_used]] for name in Origins._fields)
            steps, matches = self.extender.extend(Origins(*standing), matches)

    def _longer(
        self, level: pl.DataFrame, parents: Array, origin: Array, steps: Columns
    ) -> pl.DataFrame:
        """Each of the `parents` among the walks with each step that can follow its matches."""
        walks_per_origin = np.bincount(origin[parents])
        counts = walks_per_origin[steps["origin"]]
        self.budget.check_formed(int(counts.sum()))
        starts = walks_per_origin.cumsum() - walks_per_origin
        step, place = ranges_of(starts[steps["origin"]], counts)
        parent = pl.Series(parents[origin[parents].argsort()][place])
        label = steps["label"][step]
        columns = [
            *(level[name][parent] for name in _BEGINNING),
            *(pl.Series(name, column[step]) for name, column in steps.items()),
            *(pl.Series(name, column[label]) for name, column in self.labels.items()),
            pl.Series("step", step),
        ]
        walks = pl.LazyFrame(columns).with_columns(**_AFTER_STEP)
        if self.max_size and not self.only_closed:
            walks = walks.filter(size <= self.max_size)
        return (
            walks.with_columns(**_STANDING)
            .drop("walk")
            .collect(engine="in-memory", optimizations=_AS_WRITTEN)
        )

    def _is_extended(self, level: pl.DataFrame, matches: Matches) -> Array:
        if not self.only_closed:
            return np.ones(len(level), bool)
        if self.max_size and (level["size"] > self.max_size).any():
            raise OversizeError
        is_extended = level["is_widest"].to_numpy(writable=True)
        if self.keeps_tails:
            return is_extended
        # If a sequence has the same unit before it wherever it matches, putting that unit in front
        # enlarges it, and all that extends it, at no loss. Before a gap, another part may need it.
        tested = np.flatnonzero(is_extended & level["is_plain_sequence"].to_numpy())
        step = level["step"].to_numpy()[tested]
        sizes = matches.sizes[step]
        units = matches.units[numbers_in(matches.starts[step], sizes)]
        before = self.forest.forms_before(units, level["breadth"].to_numpy()[tested].repeat(sizes))
        least, most = (
            end.reduceat(before, sizes.cumsum() - sizes) for end in (np.minimum, np.maximum)
        )
        is_extended[tested[(least == most) & (least >= 0)]] = False
        return is_extended

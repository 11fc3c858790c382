"""Growing all frequent walks, a step at a time.

A walk is known by its parent and its last step, and a match by the unit at which it ends. Walks
that differ only in the leaves of blocks have one *shape*. If they also match in the same places,
they are *twins*: they share one set of matches, and only the widest of them can be closed.
"""

import logging
from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet, OversizeError
from infixdb.mining.budget import Budget
from infixdb.mining.extension import Extended, Extender
from infixdb.mining.support import Support

logger = logging.getLogger(__name__)

NOWHERE = 2**30
# Many twins times many steps may not fit in memory. Some of these walks are unfinished or too large.
_FORMED_PER_KEPT = 8

depth, rise, breadth, lone, short = map(pl.col, ("depth", "rise", "breadth", "lone", "short"))
size, needs_child, is_valid = map(pl.col, ("size", "needs_child", "is_valid"))

# What is known of a walk, before its first step.
_BEGINNING = {
    "walk": pl.lit(None, pl.UInt32),
    "base": pl.lit(None, pl.UInt32),  # the longest valid pattern that the walk extends
    "origin": pl.lit(0, pl.UInt32),  # its set of matches, among those of its length
    "shape": pl.lit(0, pl.UInt32),
    "length": pl.lit(0, pl.UInt32),  # the number of steps
    "size": pl.lit(0, pl.Int32),
    "depth": pl.lit(0, pl.Int32),  # of the last unit, below the first
    "breadth": pl.lit(0, pl.Int32),  # the number of units at depth 0
    "lone": pl.lit(0, pl.Int32),  # down to this depth, each sequence has only its first child
    "short": pl.lit(NOWHERE, pl.Int32),  # the depth of the first inner sequence with one child
    "starts_flat": pl.lit(True),  # the first unit has no operator child
    "is_valid": pl.lit(False),
}

_reached = depth + rise
_moves_on = (rise <= 0) & (breadth > 0)
_enters_sequence = rise == 2
_enters_root_sequence = (_reached == 0) & (breadth == 1)

_AFTER_STEP = {
    "parent": pl.col("walk"),
    "base": pl.when(is_valid).then("walk").otherwise("base"),
    "shape": ((pl.col("shape").cast(pl.Int64) * 2**10 + rise) * 2**28 + pl.col("label_shape")).rank(
        "dense"
    ),
    "length": pl.col("length") + 1,
    "size": size + pl.col("label_size") + (_enters_sequence | _enters_root_sequence),
    "depth": _reached,
    "breadth": breadth + (_reached == 0),
    "lone": pl.when(_moves_on)
    .then(pl.min_horizontal(lone, _reached - 2))
    .when(_enters_sequence & (lone == depth))
    .then(_reached)
    .otherwise(lone),
    "short": pl.when(_enters_sequence)
    .then(pl.min_horizontal(short, _reached))
    .when(_moves_on & (short >= _reached))
    .then(NOWHERE)
    .otherwise(short),
    "starts_flat": pl.col("starts_flat") & ((breadth != 1) | (rise <= 0)),
}

_IS_VALID = (short == NOWHERE) & ~needs_child & (size > 1)
_TWINS = ["shape", "low", "high"]
# Unfinished twins compete only if they extend the same pattern: `closure` has to see it extended.
_IS_WIDEST = size == size.max().over(*_TWINS, pl.when(~_IS_VALID).then("base"))
# The paper's tree pruning: a walk never leaves an operator that has just one child.
_LEAST_RISE = pl.when(needs_child).then(1).otherwise(pl.max_horizontal(lone, 0) - depth)
# If a sequence has the same unit before it wherever it matches, putting that unit in front enlarges
# it, and all that extends it, at no loss.
_MAY_BE_PRECEDED = is_valid & pl.col("starts_flat") & (depth == 0) & (breadth > 1)


class Grown(NamedTuple):
    walks: pl.DataFrame  # a walk's row is its number
    matches: pl.DataFrame  # `match_set` and `unit`, sorted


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
    ) -> None:
        self.forest, self.extender = support.forest, Extender(support, alphabet, budget)
        self.labels = alphabet.labels.select("label_size", "label_shape", "needs_child")
        self.budget, self.only_closed, self.max_size = budget, only_closed, max_size
        # A set of matches is known by the 128-bit sum of its units' random numbers.
        random = np.random.default_rng(0).integers(2**64, size=(2, len(self.forest)), dtype="u8")
        self.low, self.high = map(pl.Series, random)
        self.walks_so_far = self.steps_so_far = self.patterns_so_far = 0

    def grow(self) -> Grown:
        levels: list[pl.DataFrame] = []
        found: list[pl.DataFrame] = []
        parents = origins = pl.DataFrame().select(**_BEGINNING)
        moves = pl.select(unit=pl.int_range(len(self.forest), dtype=pl.UInt32))
        moves = moves.with_columns(origin=pl.lit(0, pl.UInt32), rise=0)
        while not parents.is_empty():
            self.budget.check_steps(len(levels))
            extended = self.extender.extend(origins, moves)
            level = self._level(parents, extended)
            parents = level.filter(level["is_extended"])
            origins, matches = _origins(parents, extended)
            moves = self._moves(origins, matches)

            levels.append(level)
            match_sets = matches["step"] + self.steps_so_far
            found.append(pl.DataFrame({"match_set": match_sets, "unit": matches["unit"]}))
            self.walks_so_far += len(level)
            self.steps_so_far += len(extended.steps)
            self.patterns_so_far += int(parents["is_valid"].sum())
            self.budget.hold_matches(len(matches))
            self.budget.check_candidates(self.patterns_so_far)
            logger.info("Mining: %d patterns of up to %d steps", self.patterns_so_far, len(levels))
        return Grown(pl.concat(levels, rechunk=True), pl.concat(found))

    def _level(self, parents: pl.DataFrame, extended: Extended) -> pl.DataFrame:
        """The walks that are one step longer than `parents`."""
        steps, matches = extended
        unit = matches["unit"]
        sums = (
            pl.LazyFrame({"step": matches["step"], "low": self.low[unit], "high": self.high[unit]})
            .set_sorted("step")
            .group_by("step", maintain_order=True)
            .sum()
            .collect(engine="in-memory")
        )
        steps = steps.hstack(sums).hstack(self.labels[steps["label"]])
        if not self.only_closed and len(parents) * len(steps) > self.budget.candidates:
            twins = parents.group_by("origin").len().join(steps.select("origin"), "origin")
            self.budget.check_candidates(int(twins["len"].cast(pl.Int64).sum()) // _FORMED_PER_KEPT)
        walks = parents.lazy().select(list(_BEGINNING)).join(steps.lazy(), "origin")
        walks = walks.with_columns(**_AFTER_STEP)
        if self.max_size and not self.only_closed:
            walks = walks.filter(size <= self.max_size)
        origin = pl.col("step").min().over(*_TWINS, "needs_child")
        level = (
            walks.with_columns(is_valid=_IS_VALID, is_widest=_IS_WIDEST, origin=origin)
            .with_columns(
                walk=pl.int_range(pl.len(), dtype=pl.UInt32) + self.walks_so_far,
                match_set=pl.col("origin") + self.steps_so_far,
                is_extended=pl.col("is_widest") if self.only_closed else pl.lit(True),
                least_rise=_LEAST_RISE,
                may_be_preceded=_MAY_BE_PRECEDED,
            )
            .collect(engine="in-memory")
        )
        if not self.only_closed:
            return level
        if self.max_size and (level["size"] > self.max_size).any():
            raise OversizeError
        return level.with_columns(level["is_extended"] & ~self._is_preceded(level, extended))

    def _is_preceded(self, level: pl.DataFrame, extended: Extended) -> pl.Series:
        steps, matches = extended
        tested = level.filter(level["may_be_preceded"] & level["is_widest"])
        breadths = pl.zeros(len(steps), pl.Int32, eager=True).scatter(
            tested["step"], tested["breadth"]
        )
        distance = breadths[matches["step"]]
        step, unit, distance = (c.filter(distance > 0) for c in (*matches, distance))
        before = self.forest.forms_before(unit, distance)
        differs = (before < 0) | (before.ne_missing(before.shift()) & step.eq_missing(step.shift()))
        return (breadths > 0).scatter(step.filter(differs), False)[level["step"]]

    def _moves(self, origins: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
        origin, unit = matches
        is_free = origins["lone"] == origins["depth"]
        source, target = self.forest.moves(unit, is_free[origin])
        origin, rise = origin[source], self.forest.depth[target] - self.forest.depth[unit[source]]
        is_allowed = rise >= origins["least_rise"][origin]
        moves = {"origin": origin, "rise": rise, "unit": target}
        return pl.DataFrame({name: column.filter(is_allowed) for name, column in moves.items()})


def _origins(parents: pl.DataFrame, extended: Extended) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For each step, one of the parents that have its matches, if any; and those matches."""
    steps, matches = extended
    rows = pl.int_range(len(parents), dtype=pl.UInt32, eager=True)
    leaders = rows.clear(len(steps)).scatter(parents["origin"], rows)
    origins = parents.select("depth", "breadth", "lone", "least_rise")[leaders]
    return origins, matches.filter(leaders.is_not_null()[matches["step"]])

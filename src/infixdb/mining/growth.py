"""Growing all frequent walks, a step at a time.

A walk is known by its parent and its last step, and a match by the unit at which it ends. Only
steps that occur are ever formed, which subsumes the paper's pruning by activity relations.
"""

import logging
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet, OversizeError
from infixdb.mining.budget import Budget
from infixdb.mining.support import Support
from infixdb.trees.nodes import LEAF

logger = logging.getLogger(__name__)

# How many extended matches are in memory at once.
BATCH = 2_000_000
NOWHERE = 2**30

depth, rise, breadth, lone, short = map(pl.col, ("depth", "rise", "breadth", "lone", "short"))

# Where a walk stands, and how it begins.
_BEGINNING = {
    "walk": pl.lit(None, pl.UInt32),
    "base": pl.lit(None, pl.UInt32),  # the longest valid pattern that the walk extends
    "shape": pl.lit(0, pl.UInt32),  # equal for walks that differ only in the leaves of blocks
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
_breadth = breadth + (_reached == 0)

# The paper's tree pruning: a walk never leaves an operator that has just one child.
_IS_ALLOWED = (rise > 0) | ((_reached >= 0) & (lone <= _reached) & ~pl.col("needs_child"))

_AFTER_STEP = {
    "parent": pl.col("walk"),
    "length": pl.col("length") + 1,
    "base": pl.when("is_valid").then("walk").otherwise("base"),
    "size": pl.col("size")
    + pl.col("label_size")
    + _enters_sequence
    + ((_reached == 0) & (breadth == 1)),
    "depth": _reached,
    "breadth": _breadth,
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
_IS_VALID = (short == NOWHERE) & ~pl.col("needs_child") & (pl.col("size") > 1)

# Walks with one shape and the same matches. Unfinished ones are compared only if they extend the
# same pattern, since `closure` has to see whether that pattern can be extended.
_TWINS = ["shape", "low", "high", pl.when(~pl.col("is_valid")).then("base")]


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
        self.forest, self.support, self.alphabet, self.budget = (
            support.forest,
            support,
            alphabet,
            budget,
        )
        self.only_closed, self.max_size = only_closed, max_size
        units = pl.int_range(len(self.forest), dtype=pl.UInt32, eager=True)
        # A set of matches is known by the 128-bit sum of its units' random numbers.
        random = np.random.default_rng(0).integers(2**64, size=(2, len(units)), dtype=np.uint64)
        self.low, self.high = map(pl.Series, random)
        self.first_moves = pl.DataFrame({"unit": units}).with_columns(
            index=pl.lit(0, pl.UInt32), rise=pl.lit(0, pl.Int32), distance=pl.lit(0, pl.Int32)
        )
        self.formed = self.valid = self.matches = 0

    def walks(self) -> pl.DataFrame:
        """Every walk, with `units`, the ends of its matches. Its row is its number."""
        levels: list[pl.DataFrame] = []
        parents, moves = pl.select(**_BEGINNING), self.first_moves
        while not levels or not parents.is_empty():
            self.budget.check_steps(len(levels))
            level = self._next_level(parents, moves)
            levels.append(level)
            logger.info("Mining: %d patterns so far, of up to %d steps", self.valid, len(levels))
            parents = level.filter("is_extended")
            moves = self._moves(parents)
        return pl.concat(levels)

    def _moves(self, parents: pl.DataFrame) -> pl.DataFrame:
        matches = parents.select(
            "depth",
            "lone",
            "breadth",
            "needs_child",
            index=pl.int_range(pl.len(), dtype=pl.UInt32),
            unit="units",
            is_free=lone == depth,
        ).explode("unit")
        moves = self.forest.moves(matches).filter(_IS_ALLOWED)
        return moves.select("index", "unit", "rise", distance=_reached + (_breadth > 1))

    def _next_level(self, parents: pl.DataFrame, moves: pl.DataFrame) -> pl.DataFrame:
        batches, held = [], self.matches
        for batch, fitting in self._batches(moves, self.alphabet.fitting):
            batches.append(self._frequent_steps(batch, fitting))
            held += int(batches[-1]["units"].list.len().sum())
            self.budget.check_matches(held)
        steps = pl.concat(batches)
        labels = self.alphabet.labels.select("label_size", "label_shape", "needs_child")
        level = (
            steps.hstack(parents.select(list(_BEGINNING))[steps["index"]])
            .hstack(labels[steps["label"]])
            .lazy()
            .with_columns(**_AFTER_STEP)
            .with_columns(
                is_valid=_IS_VALID,
                shape=pl.struct("shape", "rise", "label_shape").rank("dense"),
            )
            .collect(engine="in-memory")
        )
        if self.max_size:
            if self.only_closed and (level["size"] > self.max_size).any():
                raise OversizeError
            level = level.filter(pl.col("size") <= self.max_size)
        level = level.with_columns(
            walk=pl.int_range(self.formed, self.formed + pl.len(), dtype=pl.UInt32),
            is_widest=pl.col("size") == pl.col("size").max().over(_TWINS),
        )
        level = level.with_columns(is_extended=pl.lit(True))
        if self.only_closed:
            level = level.with_columns(
                is_extended=level["is_widest"] & ~self._has_fixed_predecessor(level)
            ).with_columns(units=pl.when("is_extended").then("units"))
        self.formed += len(level)
        self.valid += int((level["is_valid"] & level["is_extended"]).sum())
        self.matches += int(level["units"].list.len().sum())
        self.budget.check_candidates(self.valid)
        return level

    def _batches(
        self, moves: pl.DataFrame, fitting: pl.Series
    ) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
        """Split the work by parents, and that of one parent by labels."""
        tries = int(fitting.list.len().cast(pl.Int64)[self.forest.form[moves["unit"]]].sum())
        self.budget.spend_tries(tries)
        if tries <= BATCH:
            yield moves, fitting
            return
        sized = moves.with_columns(
            tries=fitting.list.len().cast(pl.Int64)[self.forest.form[moves["unit"]]]
        )
        totals = sized.group_by("index").agg(pl.col("tries").sum()).sort("index")
        totals = totals.select("index", batch=pl.col("tries").cum_sum() // BATCH)
        for batch in sized.join(totals, "index", maintain_order="left").partition_by("batch"):
            parts = int(batch["tries"].sum()) // (2 * BATCH) + 1
            for part in range(parts):
                yield batch, fitting.list.filter(pl.element() % parts == part)

    def _frequent_steps(self, moves: pl.DataFrame, fitting: pl.Series) -> pl.DataFrame:
        unit = moves["unit"]
        tries = moves.select(
            "index",
            "rise",
            "unit",
            label=fitting[self.forest.form[unit]],
            counted=self.support.counted(unit, moves["distance"]),
            weight=self.support.weight(unit),
            low=self.low[unit],
            high=self.high[unit],
        )
        step = ["index", "rise", "label"]
        return (
            tries.lazy()
            .explode("label", empty_as_null=False)
            .with_columns(pl.col("weight") * pl.struct(*step, "counted").is_first_distinct())
            .group_by(step)
            .agg(pl.col("low", "high").sum(), support=pl.col("weight").sum(), units="unit")
            .filter(pl.col("support") >= self.support.min_count)
            .collect(engine="in-memory")
        )

    def _has_fixed_predecessor(self, level: pl.DataFrame) -> pl.Series:
        """True for a sequence that has the same unit before it wherever it matches.

        Putting that unit in front would enlarge it, and all its extensions, at no loss.
        """
        places, predecessors = self._siblings
        is_tested = pl.col("is_valid") & pl.col("starts_flat") & (depth == 0) & (breadth > 1)
        matches = level.filter(is_tested).select("walk", "breadth", "units").explode("units")
        first = places[matches["units"]] + 1 - matches["breadth"]
        before = pl.col("before")
        fixed = (
            matches.select("walk", before=predecessors[first])
            .group_by("walk")
            .agg(is_fixed=(before.min() == before.max()) & (before.min() >= 0))
            .filter("is_fixed")
        )
        return level["walk"].is_in(fixed["walk"].implode())

    @cached_property
    def _siblings(self) -> tuple[pl.Series, pl.Series]:
        """Each unit's place in a list that has siblings side by side; by place, the form before."""
        forest = self.forest
        forms = forest.forms.select(
            (pl.col("operator") == LEAF) | (pl.col("leaves").list.len() > 1)
        )
        unit = pl.col("unit")
        is_sibling = (pl.col("on").shift() == unit) & (depth.shift() == depth)
        listed = (
            pl.DataFrame(
                [
                    forest.depth,
                    forest.on,
                    forest.form,
                    forms.to_series()[forest.form].rename("stands_alone"),
                ]
            )
            .with_row_index("unit")
            .sort("depth", maintain_order=True)
            .select(
                "unit",
                before=pl.when(is_sibling & pl.col("stands_alone").shift())
                .then(pl.col("form").shift().cast(pl.Int64))
                .otherwise(-1),
            )
        )
        return listed["unit"].arg_sort(), listed["before"]

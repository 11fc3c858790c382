"""From sets of matches to the frequent steps that can follow them, and the matches after each.

Only steps that occur are ever formed, which subsumes the paper's pruning by activity relations.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from infixdb.mining.alphabet import Alphabet, Fitting
from infixdb.mining.budget import Budget
from infixdb.mining.support import Support
from infixdb.trees.ranges import unroll

# How many extended matches are in memory at once.
BATCH = 2_000_000


class Extended(NamedTuple):
    steps: pl.DataFrame  # `origin`, `rise`, `label`, and the totals of `Support`
    matches: pl.DataFrame  # `step`, as a row of `steps`, and `unit`; sorted


class Extender:
    def __init__(self, support: Support, alphabet: Alphabet, budget: Budget) -> None:
        self.forest, self.support, self.alphabet = support.forest, support, alphabet
        self.budget = budget
        self.steepest = int(self.forest.depth.to_numpy().max(initial=0))

    def extend(self, origins: pl.DataFrame, moves: pl.DataFrame) -> Extended:
        """`moves` has `origin`, `rise` and `unit`. `origins` has each one's `depth` and `breadth`."""
        steps: list[pl.DataFrame] = []
        matches: list[pl.DataFrame] = []
        for batch, fitting in self._batches(moves):
            found = self._frequent(origins, batch, fitting)
            if steps:
                found.matches.replace_column(0, found.matches["step"] + sum(map(len, steps)))
            steps.append(found.steps)
            matches.append(found.matches)
            self.budget.check_matches(sum(map(len, matches)))
        return Extended(pl.concat(steps, rechunk=True), pl.concat(matches, rechunk=True))

    def _batches(self, moves: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Fitting]]:
        """Split the work by origins, and that of one origin by labels."""
        fitting = self.alphabet.fitting
        tries = fitting.counts[self.forest.form[moves["unit"]]].cast(pl.Int64)
        total = int(tries.sum())
        self.budget.spend_tries(total)
        if total <= BATCH:
            yield moves, fitting
            return
        moves = moves.with_columns(tries=tries)
        sizes = moves.group_by("origin").agg(pl.col("tries").sum()).sort("origin")
        batches = sizes.select("origin", batch=pl.col("tries").cum_sum() // BATCH)
        for batch in moves.join(batches, "origin").partition_by("batch"):
            for part in fitting.split(int(batch["tries"].sum()) // (2 * BATCH) + 1):
                yield batch, part

    def _frequent(self, origins: pl.DataFrame, moves: pl.DataFrame, fitting: Fitting) -> Extended:
        # A step and the unit that it reaches are the digits of one number, so one sort groups them.
        rises, labels, units = (
            self.steepest + 3,
            len(self.alphabet.labels) or 1,
            len(self.forest) or 1,
        )
        digits = pl.Int64 if len(origins) * rises * labels * units < 2**63 else pl.Int128
        move = moves["origin"].cast(digits) * rises + (moves["rise"] + self.steepest).cast(digits)
        unlabelled = move * (labels * units) + moves["unit"].cast(digits)
        form = self.forest.form[moves["unit"]]
        owner, fit = unroll(fitting.starts[form], fitting.counts[form])
        tried = (unlabelled[owner] + fitting.labels[fit].cast(digits) * units).sort()

        code = tried // units
        unit = (tried - code * units).cast(pl.UInt32)
        step = code.rle_id()
        code = code.filter(step.ne_missing(step.shift()))
        move = code // labels
        steps = pl.DataFrame(
            {
                "origin": (move // rises).cast(pl.UInt32),
                "rise": (move % rises - self.steepest).cast(pl.Int32),
                "label": (code % labels).cast(pl.UInt32),
            }
        )
        root = self._roots(origins, steps, step, unit) if self.support.counts_roots else None
        steps = steps.hstack(self.support.totals(step, unit, root))

        is_frequent = steps["support"] >= self.support.min_count
        is_kept = is_frequent[step]
        renumbered = (is_frequent.cum_sum() - 1)[step.filter(is_kept)]
        matches = pl.DataFrame({"step": renumbered, "unit": unit.filter(is_kept)})
        return Extended(steps.filter(is_frequent), matches)

    def _roots(
        self, origins: pl.DataFrame, steps: pl.DataFrame, step: pl.Series, unit: pl.Series
    ) -> pl.Series:
        depth = origins["depth"][steps["origin"]] + steps["rise"]
        has_root_sequence = origins["breadth"][steps["origin"]] + (depth == 0) > 1
        return self.forest.ancestors(unit, (depth + has_root_sequence)[step])

"""The Valid Tree Miner (Algorithm 1): all frequent walks grow a step at a time.

A walk is known by its parent and its last step. Walks of one shape that match in the same places
have the same future, so they share a *match set*, which is extended only once. They differ only in
the leaves of blocks, so only the widest of them can be closed.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import polars as pl
from polars import col

from infixdb.mining.alphabet import Alphabet, OversizeError
from infixdb.mining.budget import Budget
from infixdb.mining.extension import Extender
from infixdb.mining.infixes import FrequentInfixes
from infixdb.mining.lookup import Lookup
from infixdb.mining.support import Support

logger = logging.getLogger(__name__)

step, size = col("step"), col("size")

_SAME_SHAPE = col("shape"), col("depth_change")
_SAME_MATCHES = *_SAME_SHAPE, col("needs_child"), col("prefix")
_IS_FLAT_SEQUENCE = col("is_valid") & col("starts_flat") & (col("depth") == 0) & (col("length") > 1)
_GROWN = size + col("added_size")
_EMPTY_WALK = pl.select(parent=pl.lit(None, pl.UInt32), origin=pl.lit(0, pl.UInt32), size=0)
_OF_LAST_STEP = (
    *("step", "parent", "match_set", "label", "depth", "depth_change", "size"),
    *("length", "breadth", "is_valid", "support", "case_count", "variant_count"),
)


@dataclass(frozen=True)
class InfixGrowth:
    support: Support
    alphabet: Alphabet
    budget: Budget
    max_size: int | None

    def all_walks(self) -> FrequentInfixes:
        """Each walk of a match set takes each step that follows that set."""
        parents, origin_count, walk_count, pattern_count = _EMPTY_WALK, 1, 0, 0
        found, listed, matches = [], [], []
        # The narrowest walk of a set can go on the longest within max_size.
        for steps, origins in self._levels(step.min_by(size), drops_tails=False):
            taken = steps["origin", "step", "match_set", "added_size", "is_valid"]
            following = Lookup(taken, "origin", origin_count)
            self.budget.check_formed(int(following.counts(parents).sum()))
            walks = following.join(parents).with_columns_seq(_GROWN)
            walks = walks.filter(size <= self.max_size) if self.max_size else walks
            walks = walks.with_row_index("walk", walk_count)
            walk_count, origin_count = walk_count + len(walks), len(origins)
            pattern_count += int(walks["is_valid"].sum())
            self.budget.hold(walks=len(walks))
            self.budget.check_candidates(pattern_count)
            found.append(steps[_OF_LAST_STEP])
            listed.append(walks["step", "parent", "size"])
            matches.append(origins["match_set", "match_count", "prefix"])
            origin = origins["step"].to_numpy().searchsorted(walks["match_set"].to_numpy())
            parents = walks.select_seq("size", parent="walk", origin=origin)
        paths = pl.concat(listed)
        walks = pl.concat(found, rechunk=True)[paths["step"]].with_columns(*paths, is_extended=True)
        walks = walks.drop("step").with_row_index("walk").with_columns(successor="walk")
        return FrequentInfixes(walks, pl.concat(matches), self.support, self.alphabet, self.budget)

    def widest_walks(self, *, drops_tails: bool) -> FrequentInfixes:
        """For closed patterns. One walk of each match set is extended, so each step is one walk.

        A *tail* is a flat sequence that has the same unit before it wherever it matches. Putting
        that unit in front enlarges it, and all that extends it, at no loss.
        """
        found, matches, pattern_count = [], [], 0
        for steps, origins in self._levels(step.max_by(size), drops_tails=drops_tails):
            pattern_count += int(origins["is_valid"].sum())
            self.budget.hold(walks=len(steps))
            self.budget.check_candidates(pattern_count)
            found.append(steps[_OF_LAST_STEP])
            matches.append(origins["match_set", "match_count", "prefix"])
        walks, sets = pl.concat(found, rechunk=True).rename({"step": "walk"}), pl.concat(matches)
        is_extended = col("walk").is_in(sets["match_set"].implode())
        walks = walks.with_columns(is_extended=is_extended, successor="match_set")
        return FrequentInfixes(walks, sets, self.support, self.alphabet, self.budget)

    def _levels(
        self, leader: pl.Expr, *, drops_tails: bool
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """For each length: the frequent steps, and the `leader` of each set that is extended."""
        equal = {"shape": step.first().over(_SAME_SHAPE), "match_set": leader.over(_SAME_MATCHES)}
        extender = Extender(self.support, self.alphabet, self.budget, drops_tails=drops_tails)
        is_origin = step == col("match_set")
        if drops_tails:
            is_origin &= ~(_IS_FLAT_SEQUENCE & col("has_one_form_before"))
        steps, step_count = extender.first_steps(), 0
        for length in count(1):
            if self.max_size and (steps["size"] > self.max_size).any():
                if self.alphabet.only_closed:
                    raise OversizeError
                steps = steps.filter(size <= self.max_size)
            steps = steps.with_row_index("step", step_count).with_columns_seq(**equal)
            origins = steps.filter(is_origin)
            self.budget.hold(matches=int(origins["match_count"].sum()))
            yield steps, origins
            if origins.is_empty():
                return
            self.budget.check_steps(length)
            step_count += len(steps)
            logger.info("Mining: patterns of %d steps", length + 1)
            steps = extender.next_steps(origins)

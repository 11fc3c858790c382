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
from infixdb.trees.ranges import Array, numbers_in, ranges_of, ranks, starts_of

logger = logging.getLogger(__name__)

NOWHERE = 2**30
NO_WALK = -1

# What equivalent walks have in common, before the first step.
_BEGINNING = {
    "shape": 0,
    "depth": 0,  # of the last unit, below the first
    "breadth": 0,  # the number of units at depth 0
    "free_depth": 0,  # down to here, each sequence has only its first child
    "incomplete_depth": NOWHERE,  # of the first inner sequence with one child
    "starts_flat": True,  # the first unit has no operator child
}
_EMPTY_WALK = {
    "walk": NO_WALK,
    "base": NO_WALK,  # the longest valid pattern that the walk extends
    "head": NO_WALK,  # the walk before its last unit at depth 0
    "subtree": 0,  # a number for what follows the head; walks of one length share it
    "size": 0,
    "is_valid": False,
}
_OF_LAST_STEP = ("label", "depth", "depth_change", "breadth", "is_valid")
_TOTALS = ("support", "case_count", "variant_count")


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
        levels: list[Columns] = []
        found: list[Matches] = []
        listed = match_sets = patterns = 0
        origins, parents = (
            {name: np.array([value]) for name, value in it.items()}
            for it in (_BEGINNING, _EMPTY_WALK)
        )
        origin, (steps, matches) = np.zeros(1, np.int64), self.extender.begin()
        while True:
            steps |= self._standing(_rows(origins, steps["origin"]), steps)
            step, walks = self._longer(parents, origin, steps, listed)
            is_extended = self._is_extended(step, walks, steps, matches)
            # One step stands for all that lead to the same matches, and can go on alike.
            kind = 2 * steps["equivalence"] + steps["needs_child"]
            leaders = np.empty(2 * len(kind), np.int64)
            leaders[kind] = np.arange(len(kind))
            leader, is_used = leaders[kind][step], np.zeros(len(kind), bool)
            is_used[leader[is_extended]] = True
            origin, matches = (is_used.cumsum() - 1)[leader], matches.only(is_used)

            walks |= {"match_set": origin + match_sets, "is_extended": is_extended}
            walks["length"] = np.full(len(step), len(levels) + 1)
            levels.append(
                {n: it if it.dtype == bool else it.astype(np.int32) for n, it in walks.items()}
                | {name: steps[name][step] for name in _TOTALS}
            )
            found.append(matches)
            listed, match_sets = listed + len(step), match_sets + len(matches.sizes)
            patterns += int((walks["is_valid"] & is_extended).sum())
            self.budget.hold(matches=len(matches.units), walks=len(step))
            self.budget.check_candidates(patterns)
            if not is_extended.any():
                names = list(levels[0])
                columns = {name: np.concatenate([it.pop(name) for it in levels]) for name in names}
                return Grown(pl.DataFrame(columns), Matches.joined(found))
            self.budget.check_steps(len(levels))
            logger.info("Mining: %d patterns of up to %d steps", patterns, len(levels))
            parents = {name: walks[name][is_extended] for name in _EMPTY_WALK}
            origin, origins = origin[is_extended], _rows(steps, np.flatnonzero(is_used))
            steps, matches = self.extender.extend(
                Origins(*(origins[name] for name in Origins._fields)), matches
            )

    def _standing(self, before: Columns, steps: Columns) -> Columns:
        """Where each step leaves the walks that take it."""
        change, label = steps["depth_change"], _rows(self.labels, steps["label"])
        depth, free, incomplete = (before[it] for it in ("depth", "free_depth", "incomplete_depth"))
        reached, needs_child = depth + change, label["needs_child"]
        breadth = before["breadth"] + (reached == 0)
        moves_on, enters = (change <= 0) & (before["breadth"] > 0), change == 2
        free = np.where(enters & (free == depth), reached, free)
        free = np.where(moves_on, np.minimum(free, reached - 2), free)
        incomplete = np.where(enters, np.minimum(incomplete, reached), incomplete)
        incomplete[moves_on & (incomplete >= reached)] = NOWHERE
        is_leaf = (before["breadth"] == 0) & (label["label_size"] == 1)
        shape = ranks((before["shape"] * 2**10 + change) * 2**28 + label["label_shape"])
        return {
            "shape": shape,
            "depth": reached,
            "breadth": breadth,
            "free_depth": free,
            "incomplete_depth": incomplete,
            "starts_flat": before["starts_flat"] & ((before["breadth"] != 1) | (change <= 0)),
            "added": label["label_size"] + (enters | (reached == 0) & (breadth == 2)),
            "needs_child": needs_child,
            "is_valid": (incomplete == NOWHERE) & ~needs_child & ~is_leaf,
            "equivalence": ranks(shape, steps["low"], steps["high"]),
            "is_free": free == reached,
            # The paper's tree pruning: a walk never leaves an operator that has just one child.
            "least_change": np.where(needs_child, 1, np.maximum(free, 0) - reached),
        }

    def _longer(
        self, parents: Columns, origin: Array, steps: Columns, listed: int
    ) -> tuple[Array, Columns]:
        """Each parent with each step that can follow its matches: that step, and the new walk."""
        walks_per_origin = np.bincount(origin)
        counts = walks_per_origin[steps["origin"]]
        self.budget.check_formed(int(counts.sum()))
        starts = starts_of(walks_per_origin)
        step, place = ranges_of(starts[steps["origin"]], counts)
        place = origin.argsort()[place]
        size = parents["size"][place] + steps["added"][step]
        if self.max_size and (size > self.max_size).any():
            if self.only_closed:
                raise OversizeError
            step, place, size = (column[size <= self.max_size] for column in (step, place, size))
        parent, walks = _rows(parents, place), {name: steps[name][step] for name in _OF_LAST_STEP}
        base = np.where(parent["is_valid"], parent["walk"], parent["base"])

        # Unfinished walks compete only if they extend one pattern: `closure` must see it extended.
        classes = ranks((steps["equivalence"][step] << 32) + (base + 1) * ~walks["is_valid"])
        widest = np.zeros_like(size)
        np.maximum.at(widest, classes, size)

        subtree, nested = walks["label"].copy(), np.flatnonzero(walks["depth"])
        last = ranks((steps["depth"] << 32) + steps["label"], steps["depth_change"])[step[nested]]
        first_number = len(self.labels["label_size"]) + listed
        subtree[nested] = first_number + ranks((parent["subtree"][nested] << 32) + last)
        return step, walks | {
            "walk": np.arange(listed, listed + len(step)),
            "parent": parent["walk"],
            "base": base,
            "head": np.where(walks["depth"], parent["head"], parent["walk"]),
            "subtree": subtree,
            "size": size,
            "is_widest": size == widest[classes],
        }

    def _is_extended(self, step: Array, walks: Columns, steps: Columns, matches: Matches) -> Array:
        if not self.only_closed:
            return np.ones(len(step), bool)
        if self.keeps_tails:
            return walks["is_widest"]
        # If a sequence has the same unit before it wherever it matches, putting that unit in front
        # enlarges it, and all that extends it, at no loss. Before a gap, another part may need it.
        is_tail = steps["is_valid"] & steps["starts_flat"] & (steps["depth"] == 0)
        is_tail &= (steps["breadth"] > 1) & (
            np.bincount(step, walks["is_widest"], len(is_tail)) > 0
        )
        sizes = matches.sizes[is_tail]
        units = matches.units[numbers_in(matches.starts[is_tail], sizes)]
        before = self.forest.forms_before(units, steps["breadth"][is_tail].repeat(sizes))
        least, most = (end.reduceat(before, starts_of(sizes)) for end in (np.minimum, np.maximum))
        is_tail[is_tail.copy()] = (least == most) & (least >= 0)
        return np.asarray(walks["is_widest"] & ~is_tail[step])


def _rows(columns: Columns, rows: Array) -> Columns:
    return {name: column.take(rows) for name, column in columns.items()}

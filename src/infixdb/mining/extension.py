"""The rightmost extensions of sets of matches, with the matches and the support of each.

A match is known by where it ends, as in the paper's rightmost occurrences (Definition 3.5).
Only extensions that occur are formed, so none has to be pruned by the relations of activities.
The expressions stand outside the functions, since those may run thousands of times.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl
from polars import col

from infixdb.mining import budget as limits
from infixdb.mining.alphabet import Alphabet
from infixdb.mining.budget import Budget
from infixdb.mining.lookup import Lookup
from infixdb.mining.support import Support, matches_of
from infixdb.trees.ranges import batches

# Where a walk stands before its first step. Walks that share a set of matches stand alike.
_BEGINNING = pl.select(
    length=0,  # in steps
    shape=0,  # a number that is equal for walks of one length with the same depths
    size=0,  # in nodes
    depth=0,  # of the last unit, below the first
    breadth=0,  # how many units are at depth 0
    starts_flat=True,  # whether the first unit has no operator child
    incomplete_depth=pl.lit(None, pl.Int32),  # of the first inner sequence that has one child
    least_depth=0,  # of the next unit
)
_STANDING = tuple(_BEGINNING.columns)

depth, change, incomplete = col("depth"), col("depth_change"), col("incomplete_depth")

_STEP = col("origin"), change, col("label")
_MATCHES = col("target").sort().alias("prefix"), pl.len().cast(pl.Int64).alias("match_count")
_HAS_ONE_FORM_BEFORE = (
    (col("before").min() == col("before").max()) & (col("before").min() >= 0)
).alias("has_one_form_before")

_REACHED = depth + change
_opens_sequence = change == 2
_is_free = depth == 2 * col("length")  # Every move so far was down or in.
_incomplete = pl.when(incomplete < depth).then(incomplete).when(_opens_sequence).then(depth)
_added_size = col("label_size") + (_opens_sequence | (depth == 0) & (col("breadth") == 1))
# Where it stands after a step, from where it stood and the depth that it reached.
_AFTER_STEP = {
    "length": col("length") + 1,
    "size": col("size") + _added_size,
    "added_size": _added_size,
    "breadth": col("breadth") + (depth == 0),
    "starts_flat": col("starts_flat") & ((col("length") != 1) | (depth == 0)),
    "incomplete_depth": _incomplete,
    "is_free": _is_free,
    # A sequence that is entered at its left end is left at its right end, with all its children.
    # One that is entered freely has to get its second child first.
    "least_depth": pl.when(_is_free)
    .then(depth)
    .when(change <= 0)
    .then(pl.min_horizontal("least_depth", (depth - 2).clip(0)))
    .otherwise("least_depth"),
    # Tree pruning (Algorithm 2): no step leaves an operator that has only one child.
    "is_feasible": (depth >= col("least_depth")) & ((change > 0) | ~col("must_descend")),
    # Definition 4.2. A single leaf is no pattern either.
    "is_valid": _incomplete.is_null()
    & ~col("needs_child")
    & (col("length") + col("label_size") > 1),
}


class Extender:
    """Finds frequent *steps*: one more unit, by a `depth_change`, with a `label`.

    A step's row has the step that it follows (`parent`), where it leaves a walk, each `prefix` at
    which it matches, and the support of those.
    """

    def __init__(
        self, support: Support, alphabet: Alphabet, budget: Budget, *, drops_tails: bool
    ) -> None:
        self._forest, self._prefixes = forest, prefixes = support.forest, support.prefixes
        self._support, self._budget, self._drops_tails = support, budget, drops_tails
        self._labels = alphabet.labels["label_size", "needs_child"]
        self._figures = [*_MATCHES, _HAS_ONE_FORM_BEFORE] if drops_tails else _MATCHES

        self._fits, self._fitting = alphabet.fits, Lookup(alphabet.fits, "form", len(forest.forms))
        # Each prefix as the `target` of a move, and each move from one prefix to another.
        self._targets = pl.DataFrame({"form": forest.form[prefixes.example]}).with_row_index(
            "target"
        )
        moves = forest.moves_to(prefixes.example)
        moves = moves.with_columns(
            self._targets["form"][moves["target"]], prefix=prefixes.of_unit[moves["source"]]
        )
        self._moves = Lookup(moves.drop("source"), "prefix", len(prefixes))

    def first_steps(self) -> pl.DataFrame:
        moves = self._targets.with_columns(origin=pl.lit(0, pl.UInt32), depth_change=0)
        start = _BEGINNING.with_columns(parent=pl.lit(None, pl.UInt32), must_descend=False)
        return self._frequent(start, [moves])

    def next_steps(self, origins: pl.DataFrame) -> pl.DataFrame:
        """Those that follow some steps. Their `origin` is a row of these."""
        last = [origins["step"].alias("parent"), origins["needs_child"].alias("must_descend")]
        return self._frequent(origins[_STANDING].hstack(last), self._moves_from(origins))

    def _moves_from(self, origins: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Each match with each move from it, in batches of origins."""
        matches, counts = matches_of(origins, "origin"), origins["match_count"].to_numpy()
        for rows in batches(counts, limits.BATCH):
            moves = self._moves.join(matches.slice(counts[: rows.start].sum(), counts[rows].sum()))
            # Only a walk that is free may move in.
            is_allowed = origins["is_free"][moves["origin"]] | ~moves["skips_units"]
            moves = moves["origin", "depth_change", "target", "form"]
            yield moves if is_allowed.all() else moves.filter(is_allowed)

    def _labelled(self, moves: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Each move with each label that fits its target, in batches of labels."""
        self._budget.spend_tries(tries := int(self._fitting.counts(moves).sum()))
        if tries <= limits.BATCH:
            yield self._fitting.join(moves)
            return
        batch = col("label") % (tries // limits.BATCH + 1)
        for _, fits in self._fits.group_by(batch, maintain_order=True):
            yield Lookup(fits, "form", len(self._forest.forms)).join(moves)

    def _frequent(self, origins: pl.DataFrame, moves: Iterable[pl.DataFrame]) -> pl.DataFrame:
        found, step_count, match_count = [], 0, 0
        for tried in chain.from_iterable(map(self._labelled, moves)):
            if self._drops_tails:
                tried = tried.hstack([self._forms_before(origins, tried)])
            steps = tried.group_by(_STEP, maintain_order=True).agg(self._figures)
            steps = self._support.frequent(steps, origins)
            steps = steps.hstack(origins[steps["origin"]]).hstack(self._labels[steps["label"]])
            steps = steps.with_columns_seq(_REACHED).with_columns_seq(**_AFTER_STEP)
            is_feasible = steps["is_feasible"]
            found.append(steps := steps if is_feasible.all() else steps.filter(is_feasible))
            step_count += len(steps)
            match_count += int(steps["match_count"].sum())
            self._budget.check_formed(step_count)
            self._budget.check_matches(match_count)
        return pl.concat(found, rechunk=True)

    def _forms_before(self, origins: pl.DataFrame, tried: pl.DataFrame) -> pl.Series:
        """Before each match, supposing that the move adds a child to its root sequence."""
        units = self._prefixes.example.take(tried["target"].to_numpy())
        breadths = origins["breadth"][tried["origin"]].to_numpy()
        return pl.Series("before", self._forest.forms_before(units, breadths))

"""The labels that a frequent pattern's steps can carry, and the forms that each one fits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from infixdb.mining.budget import Budget
from infixdb.mining.multisets import Bags
from infixdb.mining.support import Support
from infixdb.trees.nodes import LEAF, operator
from infixdb.trees.ranges import Array
from infixdb.trees.tree import Operator


class OversizeError(Exception):
    """A closed pattern is larger than max_size, so patterns with fewer leaves are closed too."""


class Fitting:
    """For each form, the range of `labels` that fit it."""

    def __init__(self, forms: Array, labels: Array, form_count: int) -> None:
        self._pairs = forms, labels
        self.labels = labels[forms.argsort()]
        self.counts = np.bincount(forms, minlength=form_count)
        self.starts = self.counts.cumsum() - self.counts

    def split(self, parts: int) -> Iterator["Fitting"]:
        forms, labels = self._pairs
        if parts == 1:
            yield self
            return
        part_of = labels % parts
        for part in range(parts):
            chosen = part_of == part
            yield Fitting(forms[chosen], labels[chosen], len(self.counts))


@dataclass(frozen=True)
class Alphabet:
    labels: pl.DataFrame  # operator, leaves, and what `growth` needs of them, by label
    fitting: Fitting


def alphabet_of(
    support: Support, budget: Budget, *, only_closed: bool, max_size: int | None
) -> Alphabet:
    """With `only_closed`, just the multisets that are intersections of those in the log."""
    forest = support.forest
    form_operators = forest.forms["operator"].to_numpy()
    single = np.flatnonzero(form_operators == LEAF).reshape(-1, 1)
    operators, multisets, fitted = [LEAF] * len(single), single.tolist(), list(single)
    matches = 0
    for block in (Operator.CONCURRENT, Operator.FALL_THROUGH):
        form = np.flatnonzero(form_operators == block)
        if not len(form):
            continue
        forms = forest.forms[form]
        bags = Bags(forms["leaves"].to_list(), support.transactions(form), support.min_count)
        has_child = forms["has_child"].to_numpy()
        found = bags.closed(budget) if only_closed else bags.frequent(max_size and max_size - 1)
        for leaves, holders in found:
            if max_size and len(leaves) >= max_size:
                raise OversizeError
            members = bags.members(holders)
            # One leaf is valid only beside an operator child.
            fitted.append(form[members if len(leaves) > 1 else members[has_child[members]]])
            operators.append(block)
            multisets.append(leaves)
            matches += len(members)
            budget.check_candidates(len(multisets) - len(single))
            budget.check_matches(matches)

    return _alphabet(operators, multisets, fitted, len(forest.forms))


def _alphabet(
    operators: list[int], multisets: list[list[int]], fitted: list[Array], form_count: int
) -> Alphabet:
    leaves, size = pl.col("leaves"), pl.col("leaves").list.len().cast(pl.Int32)
    labels = pl.DataFrame(
        {"operator": operators, "leaves": multisets},
        {"operator": pl.UInt8, "leaves": pl.List(pl.UInt32)},
    ).with_columns(
        label_size=size + (operator != LEAF),
        needs_child=(operator != LEAF) & (size == 1),
        # Labels of one shape differ only in the leaves of a block.
        label_shape=pl.when(operator == LEAF).then(leaves.list.first() + 4).otherwise(operator),
    )
    fitted_forms = np.concatenate(fitted)
    fitting_labels = np.repeat(np.arange(len(fitted)), list(map(len, fitted)))
    return Alphabet(labels, Fitting(fitted_forms, fitting_labels, form_count))

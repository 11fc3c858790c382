"""The labels that a frequent pattern's steps can carry, and the forms that each one fits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from infixdb.mining.budget import BYTES_PER_CANDIDATE, Budget
from infixdb.mining.multisets import Bags
from infixdb.mining.supersets import bit_set
from infixdb.mining.support import Support
from infixdb.trees.nodes import LEAF, operator
from infixdb.trees.ranges import Array, ranges_of, starts_of
from infixdb.trees.tree import Operator

NO_LABEL = -1
# The memory that a label's bit set takes counts against the budget too.
_BITS_PER_MATCH = 128
_BYTES_PER_FIT = 64


class OversizeError(Exception):
    """A closed pattern is larger than max_size, so patterns with fewer leaves are closed too."""


class Fitting:
    """For each form, the range of `labels` that fit it."""

    def __init__(self, forms: Array, labels: Array, form_count: int) -> None:
        self._pairs = forms, labels
        self.labels = labels[forms.argsort()]
        self.counts = np.bincount(forms, minlength=form_count)
        self.starts = starts_of(self.counts)
        self._has_several = self.counts > 1
        self._first = np.where(self.counts, np.append(self.labels, 0)[self.starts], NO_LABEL)

    def labelled(self, numbers: Array, forms: Array, shift: int) -> Array:
        """Each number plus each label that fits its form, shifted. With none, plus NO_LABEL."""
        # Most forms have one label, which needs no unrolling.
        several = np.flatnonzero(self._has_several.take(forms))
        wide = forms.take(several)
        owner, fit = ranges_of(self.starts.take(wide) + 1, self.counts.take(wide) - 1)
        others = numbers.take(several).take(owner) + (self.labels.take(fit) << shift)
        return np.concatenate([numbers + (self._first.take(forms) << shift), others])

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
    single = np.flatnonzero(form_operators == LEAF)
    operators, multisets = [LEAF] * len(single), single.reshape(-1, 1).tolist()
    shown = single[~np.isin(single, list(support.skipped))]
    forms, labels, fits = [shown], [shown], 0
    for block in (Operator.CONCURRENT, Operator.FALL_THROUGH):
        form = np.flatnonzero(form_operators == block)
        if not len(form):
            continue
        blocks = forest.forms[form]
        held = blocks["leaves"].to_list()
        if support.skipped:
            held = [[leaf for leaf in bag if leaf not in support.skipped] for bag in held]
        bags = Bags(held, support.transactions(form), support.min_count)
        every_bag, parents = 2 ** len(form) - 1, bit_set(blocks["has_child"].arg_true(), len(form))
        found = bags.closed(budget) if only_closed else bags.frequent(max_size and max_size - 1)
        fitted = []
        for leaves, holders in found:
            if max_size and len(leaves) >= max_size:
                raise OversizeError
            # One leaf is valid only beside an operator child.
            fitted.append(holders & (every_bag if len(leaves) > 1 else parents))
            multisets.append(leaves)
            fits += fitted[-1].bit_count()
            budget.check_candidates(len(multisets) - len(single))
            budget.check_matches(fits + len(fitted) * len(form) // _BITS_PER_MATCH)
            budget.check_bytes(_BYTES_PER_FIT * fits + BYTES_PER_CANDIDATE * len(multisets))
        label, member = bags.members(fitted)
        forms.append(form[member])
        labels.append(label + len(operators))
        operators += [block] * len(fitted)
    fitting = Fitting(np.concatenate(forms), np.concatenate(labels), len(forest.forms))
    return Alphabet(_labels(operators, multisets), fitting)


def _labels(operators: list[int], multisets: list[list[int]]) -> pl.DataFrame:
    leaves, size = pl.col("leaves"), pl.col("leaves").list.len().cast(pl.Int32)
    return pl.DataFrame(
        {"operator": operators, "leaves": multisets},
        {"operator": pl.UInt8, "leaves": pl.List(pl.UInt32)},
    ).with_columns(
        label_size=size + (operator != LEAF),
        needs_child=(operator != LEAF) & (size == 1),
        # Labels of one shape differ only in the leaves of a block.
        label_shape=pl.when(operator == LEAF).then(leaves.list.first() + 4).otherwise(operator),
    )

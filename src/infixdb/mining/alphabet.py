"""The labels that a frequent pattern's steps can carry, and the forms that each one fits."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from infixdb.mining.budget import BITS_PER_MATCH, BYTES_PER_CANDIDATE, BYTES_PER_FIT, Budget
from infixdb.mining.multisets import Bags
from infixdb.mining.supersets import bit_set
from infixdb.mining.support import Support
from infixdb.trees.nodes import LEAF, operator
from infixdb.trees.tree import Operator


class OversizeError(Exception):
    """A closed pattern is larger than max_size, so patterns with fewer leaves are closed too."""


@dataclass(frozen=True)
class Alphabet:
    labels: pl.DataFrame  # operator, leaves, and what follows from them, by label
    fits: pl.DataFrame  # each `form` with each `label` that fits it
    only_closed: bool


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
            budget.check_matches(fits + len(fitted) * len(form) // BITS_PER_MATCH)
            budget.check_bytes(BYTES_PER_FIT * fits + BYTES_PER_CANDIDATE * len(multisets))
        label, member = bags.members(fitted)
        forms.append(form[member])
        labels.append(label + len(operators))
        operators += [block] * len(fitted)
    pairs = pl.DataFrame({"form": np.concatenate(forms), "label": np.concatenate(labels)})
    return Alphabet(_labels(operators, multisets), pairs.cast(pl.UInt32), only_closed)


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

"""Variants that start alike have the same matches that far, so the miner visits those only once."""

from functools import cached_property

import numpy as np
import polars as pl

from infixdb.mining.forest import Forest
from infixdb.mining.lookup import Lookup
from infixdb.mining.walks import lists_of
from infixdb.trees.ranges import Array, ranges_of, starts_of


class VariantPrefixes:
    """The distinct beginnings of the variants. A prefix stands for its last unit in each of them.

    With the variants sorted, a prefix is in those from `first_variant` to before `stop_variant`.
    Prefixes are numbered in that order too, the shorter ones first.
    """

    def __init__(self, forest: Forest, case_counts: Array) -> None:
        lengths = np.bincount(forest.tree)
        tokens = forest.form * (forest.depth.max(initial=0) + 1) + forest.depth
        # Any order by beginnings will do, and that of bytes is the quickest.
        octets = lists_of(tokens.itemsize * lengths, pl.Series(tokens.view(np.uint8)))
        order = octets.cast(pl.Binary).arg_sort().to_numpy()
        variant, units = ranges_of(starts_of(lengths)[order], lengths[order])
        lengths, tokens, row = lengths[order], tokens.take(units), np.arange(len(units))
        offset, above = row - starts_of(lengths).take(variant), np.append(0, lengths).take(variant)
        # A unit ends a new prefix from where its variant first differs from the one above.
        differs = (offset >= above) | (tokens != tokens.take(row - above))
        is_new = np.maximum.accumulate(row * differs) >= row - offset

        # Otherwise it has the prefix of the last new unit with its offset.
        listed = offset.astype(np.min_scalar_type(lengths.max(initial=0))).argsort(kind="stable")
        runs = np.flatnonzero(is_new.take(listed))
        numbers = (is_new.cumsum() - 1).take(listed.take(runs))
        self.of_unit = np.empty(len(units), np.uint32)
        self.of_unit[units.take(listed)] = numbers.repeat(np.diff(runs, append=len(units)))
        self.example = units[is_new]

        first = variant[is_new]
        stop = first + np.bincount(self.of_unit)
        # A variant has no cases if all of them are open, and only closed ones count.
        cases, variants = (
            np.append(0, it[order].cumsum()) for it in (case_counts, case_counts > 0)
        )
        self.frame = pl.DataFrame(
            {
                "first_variant": first.astype(np.uint32),
                "stop_variant": stop.astype(np.uint32),
                "case_count": cases[stop] - cases[first],
                "variant_count": variants[stop] - variants[first],
            }
        )

    def __len__(self) -> int:
        return len(self.example)

    @cached_property
    def units(self) -> Lookup:
        """Each `unit` that a `prefix` stands for."""
        units = pl.DataFrame({"prefix": self.of_unit}).with_row_index("unit")
        return Lookup(units, "prefix", len(self))

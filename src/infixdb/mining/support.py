"""The four definitions of support: by cases or by variants, per transaction or per root."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from infixdb.mining.forest import Forest


@dataclass(frozen=True)
class Support:
    forest: Forest
    weights: pl.Series  # by tree
    counts_roots: bool
    min_count: int

    def counted(self, units: pl.Series, root_distances: pl.Series) -> pl.Series:
        """For matches that end at these units, what is counted once: the tree, or the root."""
        if self.counts_roots:
            return self.forest.ancestors(units, root_distances)
        return self.forest.tree[units]

    def weight(self, units: pl.Series) -> pl.Series:
        return self.weights[self.forest.tree[units]]

    def transactions(self, forms: pl.DataFrame) -> Iterable[tuple[Sequence[int], int]]:
        """Each set of these forms (by row) that is counted as one, with its total weight."""
        units = pl.DataFrame([self.forest.form, self.forest.tree]).with_row_index("unit")
        return (
            units.lazy()
            .join(forms.lazy().select("form").with_row_index("bag"), "form")
            .group_by("unit" if self.counts_roots else "tree")
            .agg("bag", weight=pl.col("tree").first())
            .group_by(pl.col("bag").list.unique().list.sort())
            .agg(pl.lit(self.weights).gather("weight").sum().alias("weight"))
            # Heavy ones first keeps the bit sets of the weights' high digits short.
            .sort("weight", descending=True)
            .collect(engine="in-memory")
            .iter_rows()
        )

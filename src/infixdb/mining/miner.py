"""From variants to the frequent patterns that the options ask for."""

from dataclasses import dataclass

import polars as pl

from infixdb.errors import LimitError
from infixdb.mining import spelling
from infixdb.mining.alphabet import Alphabet, OversizeError, alphabet_of
from infixdb.mining.budget import Budget
from infixdb.mining.closure import rival_supports
from infixdb.mining.forest import Forest
from infixdb.mining.growth import Growth
from infixdb.mining.options import MiningOptions
from infixdb.mining.steps import steps_of
from infixdb.mining.support import Support
from infixdb.mining.variants import Variants

support, rival = pl.col("support"), pl.col("rival")


@dataclass(frozen=True)
class Mined:
    min_count: int
    forest: Forest
    leaves: pl.DataFrame  # by leaf code
    patterns: pl.DataFrame  # the rows of `patterns`
    nodes: pl.DataFrame  # in preorder, with `pattern_id`
    matches: pl.DataFrame  # `pattern_id`, and the `unit` at which a match ends


class Miner:
    def __init__(self, variants: Variants, options: MiningOptions) -> None:
        self.variants, self.options = variants, options
        nodes = variants.nodes.rewritten(fold_loops=options.fold_loops, start_end=options.start_end)
        self.forest = Forest(nodes)
        by_cases = options.weight == "cases"
        self.weights = variants.case_counts if by_cases else variants.case_counts * 0 + 1
        self.total = variants.cases if by_cases else len(self.weights)

    def mine(self) -> Mined:
        if self.options.top:
            min_count, walks, alphabet = self._top(self.options.top)
        else:
            min_count = self.options.threshold(self.total)
            walks, alphabet = self._search(min_count)
        kept = walks.filter(self._is_kept(min_count))
        self._budget().check_kept(len(kept))
        return self._tabulate(kept, steps_of(walks, kept["walk"]), alphabet, min_count)

    def _budget(self) -> Budget:
        return Budget(self.options.max_patterns, len(self.forest))

    def _search(self, min_count: int) -> tuple[pl.DataFrame, Alphabet]:
        options = self.options
        counting = Support(self.forest, self.weights, options.count == "root", min_count)

        def grow(*, only_closed: bool) -> tuple[pl.DataFrame, Alphabet]:
            budget, max_size = self._budget(), options.max_size
            alphabet = alphabet_of(
                self.forest, counting, budget, only_closed=only_closed, max_size=max_size
            )
            walks = Growth(
                counting, alphabet, budget, only_closed=only_closed, max_size=max_size
            ).walks()
            return walks.with_columns(rival=rival_supports(walks, alphabet)), alphabet

        try:
            return grow(only_closed=options.keep != "all")
        except OversizeError:
            return grow(only_closed=False)

    def _is_kept(self, min_count: int) -> pl.Expr:
        flags = {"all": pl.lit(True), "closed": rival < support, "maximal": rival < min_count}
        return pl.col("is_valid") & (support >= min_count) & flags[self.options.keep]

    def _top(self, wanted: int) -> tuple[int, pl.DataFrame, Alphabet]:
        """Lower the threshold until enough patterns are kept. One search serves all higher ones."""
        too_high, too_low = max(self.total, 1) + 1, 0
        while True:
            min_count = (too_high + too_low) // 2
            try:
                walks, alphabet = self._search(min_count)
            except LimitError:
                if min_count + 1 == too_high:
                    raise
                too_low = min_count
                continue
            highest = self._highest_threshold(walks, min_count, wanted)
            if highest or min_count == 1:
                return highest or 1, walks, alphabet
            too_high, too_low = min_count, min(too_low, min_count - 2 if min_count > 2 else 0)

    def _highest_threshold(self, walks: pl.DataFrame, least: int, wanted: int) -> int | None:
        # As the threshold falls, a pattern comes in at its support. A maximal one goes again at
        # that of its rival.
        is_maximal = self.options.keep == "maximal"
        counted = walks.filter("is_valid", (rival < support) | (self.options.keep == "all"))
        changes = pl.concat(
            [
                counted.select(threshold=support, change=1),
                counted.select(threshold=rival, change=-int(is_maximal)),
            ]
        )
        threshold = pl.col("threshold")
        totals = (
            changes.group_by("threshold")
            .agg(pl.col("change").sum())
            .sort("threshold", descending=True)
        )
        enough = totals.filter(pl.col("change").cum_sum() >= wanted, threshold >= least)
        return None if enough.is_empty() else int(enough["threshold"][0])

    def _tabulate(
        self, kept: pl.DataFrame, steps: pl.DataFrame, alphabet: Alphabet, min_count: int
    ) -> Mined:
        variants = self.variants
        leaves = spelling.leaf_table(variants.nodes.activities, variants.spellings)
        nodes = spelling.nodes(steps, alphabet)
        matches = kept.select(unit="units").with_row_index("tree").explode("unit")
        variant = self.forest.tree[matches["unit"]]
        is_new = (pl.col("variant") != pl.col("variant").shift()) | (
            pl.col("tree") != pl.col("tree").shift()
        )
        counts = (
            matches.lazy()
            .with_columns(variant=variant, cases=variants.case_counts[variant])
            .filter(is_new.fill_null(True))
            .group_by("tree", maintain_order=True)
            .agg(case_count=pl.col("cases").sum(), variant_count=pl.len().cast(pl.Int64))
            .drop("tree")
            .collect(engine="in-memory")
        )
        patterns = (
            kept.select("support", "size", "rival", pattern=spelling.texts(steps, alphabet, leaves))
            .hstack(counts)
            .hstack(spelling.summaries(nodes, leaves))
            .with_row_index("tree")
            .sort("support", "pattern", descending=[True, False])
            .select(
                "tree",
                pl.int_range(1, pl.len() + 1, dtype=pl.Int32).alias("pattern_id"),
                "pattern",
                "support",
                (support / self.total).alias("share"),
                "case_count",
                "variant_count",
                "size",
                "activities",
                "activity_count",
                "kind",
                is_closed=rival < support,
                is_maximal=rival < min_count,
            )
        )
        pattern_id = patterns["pattern_id"][patterns["tree"].arg_sort()]
        return Mined(
            min_count,
            self.forest,
            leaves,
            patterns.drop("tree"),
            nodes.with_columns(pattern_id[nodes["tree"]]),
            matches.select(pattern_id[matches["tree"]], "unit"),
        )

"""From variants to the frequent patterns that the options ask for."""

import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import LimitError
from infixdb.mining.alphabet import OversizeError, alphabet_of
from infixdb.mining.budget import MAX_STEPS, Budget
from infixdb.mining.forest import Forest
from infixdb.mining.gaps import GapGrowth, GapSearch
from infixdb.mining.growth import Growth
from infixdb.mining.included import Included
from infixdb.mining.mined import Mined, MinedInfixes, Search
from infixdb.mining.mined_gaps import MinedWithGaps
from infixdb.mining.options import MiningOptions
from infixdb.mining.parts import Parts
from infixdb.mining.support import Support
from infixdb.mining.variants import Variants
from infixdb.trees.nodes import FIRST_CODE

support, larger_support = pl.col("support"), pl.col("larger_support")

_BYTES_PER_PATTERN, _BYTES_PER_NODE, _BYTES_PER_STORED_MATCH = 250, 10, 20
_COPIES_OF_TEXT = 3


class Miner:
    def __init__(self, variants: Variants, options: MiningOptions) -> None:
        self.variants, self.options = variants, options
        nodes = variants.nodes.rewritten(fold_loops=options.fold_loops, start_end=options.start_end)
        self.forest = Forest(nodes)
        self.total = variants.total(options.weight)
        self.has_gaps = options.max_gaps != 0
        require_known("skip_activity", options.skip_activity, nodes.activities)
        codes = (FIRST_CODE + 2 * nodes.activities.index(it) for it in options.skip_activity)
        self.skipped = frozenset(code + is_loop for code in codes for is_loop in (0, 1))
        self.included = Included(variants, self._support(0), options)

    def mine(self) -> Mined:
        if self.options.top:
            min_count, search = self._top(self.options.top)
        else:
            min_count = self.options.threshold(self.total)
            search = self._search(min_count)
        is_kept = search.walks["is_valid"] & (search.walks["support"] >= min_count)
        if self.options.keep != "all":
            bound = search.walks["support"] if self.options.keep == "closed" else min_count
            is_kept &= pl.Series(search.larger_supports) < bound
        kept = search.walks.filter(is_kept)
        search.budget.check_kept(len(kept))
        search.budget.check_bytes(self._table_bytes(kept, search))
        found = self.variants, self.forest, kept, min_count, self.options.weight, self.included
        if isinstance(search, GapSearch):
            return MinedWithGaps(*found, search)
        return MinedInfixes(*found, search)

    def _table_bytes(self, kept: pl.DataFrame, search: Search | GapSearch) -> float:
        """About what it takes to spell and store these patterns."""
        letters = self.variants.leaves["spelling"].str.len_bytes().to_numpy()
        letters = letters.take(self.forest.nodes.frame["leaf"].drop_nulls().to_numpy())
        per_node = _BYTES_PER_NODE + _COPIES_OF_TEXT * letters.sum() / max(len(letters), 1)
        total = _BYTES_PER_PATTERN * len(kept) + per_node * kept["size"].to_numpy().sum()
        if isinstance(search, GapSearch):
            return float(total + _COPIES_OF_TEXT * len(kept) * len(self.variants.case_counts) / 8)
        matches = search.matches.sizes[kept["match_set"].unique().to_numpy()].sum()
        return float(total + _BYTES_PER_STORED_MATCH * matches)

    def _support(self, min_count: int) -> Support:
        return Support(
            self.forest,
            self.variants.case_counts.to_numpy(),
            weighs_cases=self.options.weight == "cases",
            counts_roots=self.options.count == "root",
            min_count=min_count,
            skipped=self.skipped,
        )

    def _search(self, min_count: int) -> Search | GapSearch:
        options, max_size = self.options, self.options.max_size
        counting = self._support(min_count)
        if not max_size and not self.skipped:
            Budget.check_steps(counting.long_stretch(MAX_STEPS + 1))

        def search(*, only_closed: bool) -> Search | GapSearch:
            budget = Budget(
                options.max_patterns,
                len(self.forest),
                self.variants.room,
                has_gaps=self.has_gaps,
            )
            alphabet = alphabet_of(counting, budget, only_closed=only_closed, max_size=max_size)
            grown = Growth(
                counting,
                alphabet,
                budget,
                only_closed=only_closed,
                max_size=max_size,
                has_gaps=self.has_gaps,
            ).grow()
            if self.has_gaps and len(
                parts := Parts(grown, counting, alphabet, self.variants.leaves)
            ):
                return GapGrowth(
                    parts,
                    counting,
                    budget,
                    only_closed=only_closed,
                    max_size=max_size,
                    max_gaps=options.max_gaps,
                ).grow()
            return Search(*grown, alphabet, budget)

        try:
            return search(only_closed=options.keep != "all")
        except OversizeError:
            return search(only_closed=False)

    def _top(self, wanted: int) -> tuple[int, Search | GapSearch]:
        """Halve the threshold until enough patterns are kept. A search serves all higher ones."""
        too_high, too_low = max(self.total, 1) + 1, 0
        while True:
            min_count = (too_high + too_low) // 2
            try:
                search = self._search(min_count)
            except LimitError:
                if min_count + 1 == too_high:
                    raise
                too_low = min_count
                continue
            highest = self._highest_threshold(search, min_count, wanted)
            if highest or min_count == 1:
                return highest or 1, search
            # If the next lower threshold was refused, it is tried again, and refused for good.
            too_high, too_low = min_count, min(too_low, min_count - 2)

    def _highest_threshold(self, search: Search | GapSearch, least: int, wanted: int) -> int | None:
        # As the threshold falls, a pattern comes in at its support. A maximal one goes again at
        # that of a larger pattern.
        is_maximal = self.options.keep == "maximal"
        walks = search.walks.with_columns(larger_support=search.larger_supports)
        counted = walks.filter(
            "is_valid", (larger_support < support) | (self.options.keep == "all")
        )
        changes = pl.concat(
            [
                counted.select(threshold=support, change=1),
                counted.select(threshold=larger_support, change=-int(is_maximal)),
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

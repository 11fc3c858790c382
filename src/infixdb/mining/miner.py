"""From variants to the frequent patterns that the options ask for."""

import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import LimitError
from infixdb.mining import budget as limits
from infixdb.mining.alphabet import OversizeError, alphabet_of
from infixdb.mining.budget import Budget
from infixdb.mining.forest import Forest
from infixdb.mining.gaps import GapGrowth
from infixdb.mining.growth import InfixGrowth
from infixdb.mining.included import included_patterns
from infixdb.mining.listing import Frequent
from infixdb.mining.mined import Mined
from infixdb.mining.options import MiningOptions
from infixdb.mining.parts import Parts
from infixdb.mining.prefixes import VariantPrefixes
from infixdb.mining.support import Support
from infixdb.mining.variants import Variants
from infixdb.trees.nodes import FIRST_CODE

support, larger_support = pl.col("support"), pl.col("larger_support")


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
        self.included = included_patterns(options, nodes.activities)
        self.prefixes = VariantPrefixes(self.forest, variants.case_counts.to_numpy())

    def mine(self) -> Mined:
        if self.options.top:
            min_count, found = self._top(self.options.top)
        else:
            min_count = self.options.threshold(self.total)
            found = self._search(min_count)
        is_kept = found.walks["is_valid"] & (found.walks["support"] >= min_count)
        if self.options.keep != "all":
            bound = found.walks["support"] if self.options.keep == "closed" else min_count
            is_kept &= pl.Series(found.larger_supports) < bound
        kept = found.walks.filter(is_kept)
        found.budget.check_kept(len(kept))
        found.budget.check_bytes(self._text_bytes(kept) + found.match_bytes(kept))
        return Mined(self.variants, found, kept, min_count, self.included)

    def _text_bytes(self, kept: pl.DataFrame) -> float:
        """About what it takes to spell and store these patterns."""
        codes = self.forest.nodes.frame["leaf"].drop_nulls()
        letters = self.variants.leaves["spelling"].str.len_bytes()[codes].to_numpy()
        per_leaf = limits.COPIES_WHEN_STORED * letters.sum() / max(len(letters), 1)
        nodes = (limits.BYTES_PER_STORED_NODE + per_leaf) * kept["size"].to_numpy().sum()
        return float(limits.BYTES_PER_STORED_PATTERN * len(kept) + nodes)

    def _search(self, min_count: int) -> Frequent:
        options = self.options
        counting = Support(
            self.forest,
            self.prefixes,
            self.variants.case_counts.to_numpy(),
            weighs_cases=options.weight == "cases",
            counts_roots=options.count == "root",
            min_count=min_count,
            skipped=self.skipped,
        )
        if not options.max_size and not self.skipped:
            Budget.check_steps(counting.long_stretch(limits.MAX_STEPS + 1))
        try:
            return self._grown(counting, only_closed=options.keep != "all")
        except OversizeError:
            return self._grown(counting, only_closed=False)

    def _grown(self, counting: Support, *, only_closed: bool) -> Frequent:
        options, has_gaps = self.options, self.has_gaps
        budget = Budget(
            options.max_patterns, len(self.forest), self.variants.room, has_gaps=has_gaps
        )
        alphabet = alphabet_of(counting, budget, only_closed=only_closed, max_size=options.max_size)
        growth = InfixGrowth(counting, alphabet, budget, options.max_size)
        if only_closed:
            # The unit before a tail is no use if it is skipped, or if another part may need it.
            infixes = growth.widest_walks(drops_tails=not has_gaps and not self.skipped)
        else:
            infixes = growth.all_walks()
        if has_gaps and len(parts := Parts(infixes)):
            return GapGrowth(infixes, parts, options.max_size, options.max_gaps).grow()
        return infixes

    def _top(self, wanted: int) -> tuple[int, Frequent]:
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

    def _highest_threshold(self, search: Frequent, least: int, wanted: int) -> int | None:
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

"""The kept patterns as the rows of the pattern tables. Each is worked out when it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from polars import col

from infixdb.mining.included import Included, Pattern
from infixdb.mining.listing import Frequent, Listing, Table
from infixdb.mining.spelling import Subtrees
from infixdb.mining.variants import Variants
from infixdb.trees.nodes import with_parents
from infixdb.trees.tree import Operator

_OPERATOR_NAMES = [operator.name.lower() for operator in Operator]
_OPERATORS = pl.Series("operator", [None, *_OPERATOR_NAMES], pl.Enum(_OPERATOR_NAMES))
# A pattern has one of these, and the other is null.
_STORED_AS = pl.Schema({"match_set_id": pl.UInt32, "variant_bits": pl.Binary}).to_frame()

support, larger_support = col("support"), col("larger_support")
has_parts, subtree_count = col("variant_bits").is_not_null(), col("subtrees").list.len()


@dataclass(frozen=True)
class Mined:
    variants: Variants
    found: Frequent
    kept: pl.DataFrame  # some of the walks that were found
    min_count: int
    included: Sequence[Pattern]

    @cached_property
    def patterns(self) -> pl.DataFrame:
        ranked, weight = self._ranked, "cases" if self.found.support.weighs_cases else "variants"
        # Not the support, which may count several roots in one case.
        share = col("case_count" if weight == "cases" else "variant_count") / self.variants.total(
            weight
        )
        return ranked.select(
            "pattern_id",
            "pattern",
            "support",
            share.alias("share"),
            "case_count",
            "variant_count",
            "size",
            *self._subtrees.figures(ranked["subtrees"]),
            is_closed=larger_support < support,
            is_maximal=larger_support < self.min_count,
            gap_count=(subtree_count.cast(pl.Int32) - 1) * has_parts,
            is_included="is_included",
        )

    @property
    def frequent(self) -> pl.DataFrame:
        """Without the patterns that are only included."""
        return self.patterns.drop_nulls("is_closed")

    def tables(self, *, is_rewritten: bool) -> Iterator[Table]:
        """The name and the rows of each table. Those that are ready soonest come first."""
        yield from self.found.match_tables(self.kept)
        if is_rewritten:
            yield "rewritten_nodes", self._rewritten_nodes()
        nodes = self._described(self._subtrees.nodes).with_columns(subtree_id=col("tree") + 1)
        yield "subtree_nodes", nodes.drop("tree", "leaf", "reverse_position")
        ranked = self._ranked
        owners = ranked.select("pattern_id", has_parent=~has_parts & (subtree_count > 1))
        yield "pattern_subtrees", (placed := self._subtrees.placed(ranked["subtrees"], owners))
        yield "pattern_match_sets", ranked["pattern_id", "match_set_id"].drop_nulls()
        if len(bits := ranked["pattern_id", "variant_bits"].drop_nulls()):
            yield "pattern_variant_bits", bits
            parts = placed.select("pattern_id", part_number="position", part_id="subtree_id")
            yield (
                "pattern_parts",
                parts.filter(col("pattern_id").is_in(bits["pattern_id"].implode())),
            )
        if self.included:
            yield "part_matches", self._included.part_matches()
        yield "patterns", self.patterns

    @cached_property
    def _listing(self) -> Listing:
        return self.found.listing(self.kept)

    @cached_property
    def _included(self) -> Included:
        return Included(self.included, self.found.support, self._listing.nodes["tree"].n_unique())

    @cached_property
    def _subtrees(self) -> Subtrees:
        nodes = self._listing.nodes
        if self.included:
            nodes = pl.concat([nodes, self._included.nodes[*nodes.columns]], rechunk=True)
        return Subtrees(nodes, self.variants.leaves)

    @cached_property
    def _ranked(self) -> pl.DataFrame:
        patterns = self._spelled(self._listing.patterns).with_columns(is_included=False)
        if self.included:
            own = self._spelled(self._included.patterns())
            both = pl.concat([patterns, own], how="diagonal").unique("pattern", keep="first")
            patterns = both.with_columns(is_included=col("pattern").is_in(own["pattern"].implode()))
        # Comparing texts is slow, and this compares only those of one support.
        ties = patterns.with_row_index().group_by("support").agg(col("index").sort_by("pattern"))
        order = ties.sort("support", descending=True)["index"].explode(empty_as_null=False)
        ranked = pl.concat([patterns[order], _STORED_AS], how="diagonal")
        return ranked.with_columns(pattern_id=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))

    def _spelled(self, patterns: pl.DataFrame) -> pl.DataFrame:
        texts = self._subtrees.texts(patterns["subtrees"], are_parts="variant_bits" in patterns)
        return patterns.hstack([texts])

    def _rewritten_nodes(self) -> pl.DataFrame:
        nodes = self.found.support.forest.nodes.frame.rename({"node_id": "variant_node_id"})
        return self._described(with_parents(nodes)).select(
            col("tree").alias("variant_id") + 1,
            "node_id",
            "parent_id",
            "reverse_position",
            "activity",
            "is_loop",
            "variant_node_id",
            "run",
        )

    def _described(self, nodes: pl.DataFrame) -> pl.DataFrame:
        leaves = self.variants.leaves.drop("spelling")[nodes["leaf"]].fill_null(False)
        return nodes.with_columns(_OPERATORS[nodes["operator"]], *leaves)

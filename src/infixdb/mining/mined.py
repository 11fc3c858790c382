"""The kept walks as the rows of the pattern tables. Each is worked out when it is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl

from infixdb.mining import spelling
from infixdb.mining.alphabet import Alphabet
from infixdb.mining.extension import Matches
from infixdb.mining.forest import Forest
from infixdb.mining.included import Included
from infixdb.mining.variants import Variants
from infixdb.mining.walks import steps_of
from infixdb.trees.nodes import with_parents
from infixdb.trees.ranges import Array
from infixdb.trees.tree import Operator

Table: TypeAlias = tuple[str, pl.DataFrame]

support, larger_support = pl.col("support"), pl.col("larger_support")

_OPERATOR_NAMES = [operator.name.lower() for operator in Operator]
_OPERATORS = pl.Series("operator", [None, *_OPERATOR_NAMES], pl.Enum(_OPERATOR_NAMES))


@dataclass(frozen=True)
class Search:
    walks: pl.DataFrame  # with `larger_support`
    matches: Matches
    alphabet: Alphabet


@dataclass(frozen=True)
class Mined(ABC):
    variants: Variants
    forest: Forest
    kept: pl.DataFrame  # some of the search's walks; a walk's place here is its `tree`
    min_count: int
    weight: str
    included: Included

    @property
    def patterns(self) -> pl.DataFrame:
        return self._ranked.drop("tree")

    @property
    def frequent(self) -> pl.DataFrame:
        """Without the patterns that are only included."""
        return self.patterns.drop_nulls("is_closed")

    def tables(self, *, is_rewritten: bool) -> Iterator[Table]:
        """The name and the rows of each table."""
        yield from self._early_tables()
        yield "patterns", self.patterns
        ids = self._ranked["pattern_id"][self._ranked["tree"].arg_sort()]
        yield from self._tables_by_id(ids[: len(self.kept)])
        if len(ids) > len(self.kept):
            yield from self._included_tables()
        if is_rewritten:
            yield "rewritten_nodes", self._rewritten_nodes()

    @property
    def _part_count(self) -> int:
        return 0

    @abstractmethod
    def _figures(self) -> pl.DataFrame:
        """`kept`, with the columns of `patterns` that describe and count a pattern."""

    @abstractmethod
    def _early_tables(self) -> Iterator[Table]:
        """Those that can be stored while the patterns are being spelled."""

    @abstractmethod
    def _tables_by_id(self, ids: pl.Series) -> Iterator[Table]:
        """The others, given the pattern_id of each kept walk."""

    @cached_property
    def _ranked(self) -> pl.DataFrame:
        # Not the support, which may count several roots in one case.
        matching = pl.col("case_count" if self.weight == "cases" else "variant_count")
        figures, texts = self._figures(), list(self.included.patterns)
        mined = figures.filter(pl.col("pattern").is_in(texts))["pattern"]
        if added := sorted(set(texts) - set(mined)):
            figures = pl.concat([figures, self.included.figures(added)], how="diagonal_relaxed")
        return (
            figures.lazy()
            .with_row_index("tree")
            .sort("support", "pattern", descending=[True, False])
            .select(
                "tree",
                pl.int_range(1, pl.len() + 1, dtype=pl.Int32).alias("pattern_id"),
                "pattern",
                "support",
                (matching / self.variants.total(self.weight)).alias("share"),
                "case_count",
                "variant_count",
                "size",
                "activities",
                "activity_count",
                "kind",
                is_closed=larger_support < support,
                is_maximal=larger_support < self.min_count,
                gap_count="gap_count",
                is_included=pl.col("pattern").is_in(texts),
            )
            .collect(engine="in-memory")
        )

    def _included_tables(self) -> Iterator[Table]:
        """Of the included patterns that were not mined."""
        added = self._ranked.filter(pl.col("tree") >= len(self.kept))
        ids = dict(added.select("pattern", "pattern_id").rows())
        yield from self.included.tables(ids, self._part_count + 1)
        yield "pattern_hosts", self.included.hosts(ids, self.patterns)
        nodes = self._described(self.included.nodes(ids)).with_columns(
            pl.col("node_id", "parent_id") + pl.col("before"),
            position=pl.when(pl.col("depth") > 0).then("position").otherwise("part_number"),
        )
        yield "pattern_nodes", nodes.drop("part_number", "before", "leaf", "reverse_position")

    def _rewritten_nodes(self) -> pl.DataFrame:
        nodes = self._described(self.forest.nodes.frame.rename({"node_id": "variant_node_id"}))
        return nodes.select(
            pl.col("tree").alias("variant_id") + 1,
            "node_id",
            "parent_id",
            "reverse_position",
            "activity",
            "is_loop",
            "variant_node_id",
            "run",
        )

    def _described(self, nodes: pl.DataFrame) -> pl.DataFrame:
        leaves = self.variants.leaves.drop("spelling").cast({"activity": pl.Categorical})
        # An operator takes the last row, which says that it is no leaf.
        leaves = leaves.vstack(pl.DataFrame([(None, False, False)], leaves.schema, orient="row"))
        leaf = nodes["leaf"].fill_null(len(leaves) - 1)
        return with_parents(nodes).with_columns(_OPERATORS[nodes["operator"]], *leaves[leaf])


@dataclass(frozen=True)
class MinedInfixes(Mined):
    search: Search

    def _figures(self) -> pl.DataFrame:
        described = spelling.described(self._steps, self.search.alphabet, self.variants.leaves)
        counts = self.kept.select("support", "case_count", "variant_count", "size", larger_support)
        return counts.with_columns(*described, gap_count=pl.lit(0, pl.Int32))

    def _early_tables(self) -> Iterator[Table]:
        sizes, units = self.search.matches.only(self._is_used)
        matches = {
            "match_set_id": np.arange(1, len(sizes) + 1, dtype=np.int32).repeat(sizes),
            "variant_id": (self.forest.tree + 1).astype(np.int32).take(units),
            "last_node_id": self.forest.node_id.astype(np.int32).take(units),
        }
        yield "match_sets", pl.DataFrame(matches)

    def _tables_by_id(self, ids: pl.Series) -> Iterator[Table]:
        sets = pl.Series("match_set_id", self._is_used.cumsum()[self.kept["match_set"].to_numpy()])
        yield "pattern_match_sets", pl.DataFrame([ids, sets])
        nodes = self._described(spelling.nodes(self._steps, self.search.alphabet))
        nodes = nodes.with_columns(ids[nodes["tree"]])
        yield "pattern_nodes", nodes.drop("tree", "leaf", "reverse_position")

    @cached_property
    def _steps(self) -> pl.DataFrame:
        return steps_of(self.search.walks, self.kept["walk"])

    @cached_property
    def _is_used(self) -> Array:
        is_used = np.zeros(len(self.search.matches.sizes), bool)
        is_used[self.kept["match_set"].to_numpy()] = True
        return is_used

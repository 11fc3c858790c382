"""The kept walks as the rows of the pattern tables. Each is worked out when it is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np
import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.mining.budget import Budget
from infixdb.mining.closure import larger_supports
from infixdb.mining.extension import Matches
from infixdb.mining.forest import Forest
from infixdb.mining.included import Included
from infixdb.mining.spelling import Subtrees
from infixdb.mining.variants import Variants
from infixdb.mining.walks import Paths, Steps
from infixdb.trees.nodes import with_parents
from infixdb.trees.ranges import Array
from infixdb.trees.tree import Operator

Table: TypeAlias = tuple[str, pl.DataFrame]

support, larger_support = pl.col("support"), pl.col("larger_support")

_OPERATOR_NAMES = [operator.name.lower() for operator in Operator]
_OPERATORS = pl.Series("operator", [None, *_OPERATOR_NAMES], pl.Enum(_OPERATOR_NAMES))


@dataclass(frozen=True)
class Search:
    walks: pl.DataFrame
    matches: Matches
    alphabet: Alphabet
    budget: Budget

    @cached_property
    def larger_supports(self) -> Array:
        """Where all patterns are kept, their matches can be stored before this is known."""
        return larger_supports(self.walks, self.alphabet, self.budget)


@dataclass(frozen=True)
class Mined(ABC):
    variants: Variants
    forest: Forest
    kept: pl.DataFrame  # some of the search's walks; a walk's place here is its `tree`
    min_count: int
    weight: str
    included: Included

    joint: ClassVar[str]  # between the subtrees of a pattern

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
        paths, subtrees = self._layout
        yield "subtree_nodes", self._subtree_nodes(subtrees.nodes)
        yield "patterns", self.patterns
        ids = np.empty(len(self._ranked), np.int32)
        ids[self._ranked["tree"].to_numpy()] = self._ranked["pattern_id"].to_numpy()
        placed = _placed(ids[: len(self.kept)], paths, subtrees.nodes, self.joint == " -> ")
        yield "pattern_subtrees", placed
        yield from self._tables_by_id(pl.Series("pattern_id", ids[: len(self.kept)]), placed)
        if len(ids) > len(self.kept):
            yield from self._included_tables(len(subtrees.texts))
        if is_rewritten:
            yield "rewritten_nodes", self._rewritten_nodes()

    @cached_property
    @abstractmethod
    def _layout(self) -> tuple[Paths, Subtrees]:
        """Each kept walk as a path of subtrees."""

    @abstractmethod
    def _counted(self) -> pl.DataFrame:
        """`kept`, with `case_count`, `variant_count`, `larger_support` and `gap_count`."""

    @abstractmethod
    def _early_tables(self) -> Iterator[Table]:
        """Those that can be stored while the patterns are being spelled."""

    @abstractmethod
    def _tables_by_id(self, ids: pl.Series, placed: pl.DataFrame) -> Iterator[Table]:
        """The others, given the pattern_id of each kept walk, and `pattern_subtrees`."""

    @cached_property
    def _ranked(self) -> pl.DataFrame:
        # Not the support, which may count several roots in one case.
        matching = pl.col("case_count" if self.weight == "cases" else "variant_count")
        (paths, subtrees), texts = self._layout, list(self.included.patterns)
        figures = self._counted().with_columns(
            pattern=subtrees.joined(paths, self.joint),
            **subtrees.described(paths, self.variants.leaves),
        )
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

    def _included_tables(self, before: int) -> Iterator[Table]:
        """Of the included patterns that were not mined. Their parts come after so many subtrees."""
        added = self._ranked.filter(pl.col("tree") >= len(self.kept))
        ids = dict(added.select("pattern", "pattern_id").rows())
        yield from self.included.tables(ids, before + 1)
        paths, nodes = self.included.parts(ids)
        placed = _placed(added["pattern_id"].to_numpy(), paths, nodes, False)
        for name, rows in (
            ("pattern_subtrees", placed),
            ("subtree_nodes", self._subtree_nodes(nodes)),
        ):
            yield name, rows.with_columns(pl.col("subtree_id") + before)

    def _subtree_nodes(self, nodes: pl.DataFrame) -> pl.DataFrame:
        nodes = self._described(nodes).with_columns(subtree_id=nodes["tree"] + 1)
        return nodes.drop("tree", "leaf", "reverse_position")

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

    joint = " -> "

    @cached_property
    def _layout(self) -> tuple[Paths, Subtrees]:
        walks, kept = self.search.walks, self.kept["walk"].to_numpy()
        paths = Paths.to(kept, self.kept["breadth"].to_numpy(), walks["head"].to_numpy())
        subtree = walks["subtree"].to_numpy().take(paths.members)
        examples = np.full(subtree.max(initial=0) + 1, -1)
        examples[subtree] = paths.members
        is_used = examples >= 0
        steps = Steps.of(walks, examples[is_used], after_head=True)
        subtrees = Subtrees.of(steps, self.search.alphabet, self.variants.leaves)
        return Paths(paths.lengths, (is_used.cumsum() - 1).take(subtree)), subtrees

    def _counted(self) -> pl.DataFrame:
        larger = self.search.larger_supports[self.kept["walk"].to_numpy()]
        return self.kept.with_columns(larger_support=larger, gap_count=pl.lit(0, pl.Int32))

    def _early_tables(self) -> Iterator[Table]:
        sizes, units = self.search.matches.only(self._is_used)
        matches = {
            "match_set_id": np.arange(1, len(sizes) + 1, dtype=np.int32).repeat(sizes),
            "variant_id": (self.forest.tree + 1).astype(np.int32).take(units),
            "last_node_id": self.forest.node_id.astype(np.int32).take(units),
        }
        yield "match_sets", pl.DataFrame(matches)

    def _tables_by_id(self, ids: pl.Series, placed: pl.DataFrame) -> Iterator[Table]:
        sets = pl.Series("match_set_id", self._is_used.cumsum()[self.kept["match_set"].to_numpy()])
        yield "pattern_match_sets", pl.DataFrame([ids, sets])

    @cached_property
    def _is_used(self) -> Array:
        is_used = np.zeros(len(self.search.matches.sizes), bool)
        is_used[self.kept["match_set"].to_numpy()] = True
        return is_used


def _placed(ids: Array, paths: Paths, nodes: pl.DataFrame, are_sequences: bool) -> pl.DataFrame:
    """The rows of `pattern_subtrees`."""
    sizes = np.bincount(nodes["tree"].to_numpy()).astype(np.int32).take(paths.members)
    has_parent = (are_sequences & (paths.lengths > 1)).repeat(paths.lengths)
    columns = {
        "pattern_id": ids.repeat(paths.lengths),
        "position": paths.sums_before(np.ones_like(sizes)) + 1,
        "subtree_id": paths.members.astype(np.int32) + 1,
        "nodes_before": paths.sums_before(sizes) + has_parent,
        "has_parent": has_parent,
    }
    return pl.DataFrame(columns)

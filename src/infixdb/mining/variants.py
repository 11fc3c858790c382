"""The miner's input."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from infixdb.errors import OptionError
from infixdb.mining.spelling import leaf_table
from infixdb.trees.nodes import FIRST_CODE, SCHEMA, Nodes


@dataclass(frozen=True)
class Variants:
    """Tree i is the variant with id i + 1."""

    nodes: Nodes
    spellings: list[str]  # by activity
    case_counts: pl.Series  # by tree
    cases: int  # those without a variant too

    @cached_property
    def leaves(self) -> pl.DataFrame:
        return leaf_table(self.nodes.activities, self.spellings)

    def total(self, weight: str) -> int:
        return self.cases if weight == "cases" else int((self.case_counts > 0).sum())

    def beside(self, other: "Variants") -> "Variants":
        """The trees of two logs, these first. The smaller log's cases weigh more, to even out."""
        logs, frames, counts = (self, other), [], []
        spelt = {
            name: spelling
            for log in logs
            for name, spelling in zip(log.nodes.activities, log.spellings, strict=True)
        }
        codes = {name: FIRST_CODE + 2 * place for place, name in enumerate(sorted(spelt))}
        most = max(self.cases, other.cases)
        for log, first in zip(logs, (0, len(self.case_counts)), strict=True):
            recoded = {FIRST_CODE + 2 * n: codes[it] for n, it in enumerate(log.nodes.activities)}
            leaf = pl.col("leaf").replace(recoded)
            frames.append(log.nodes.frame.with_columns(pl.col("tree") + first, leaf).cast(SCHEMA))
            counts.append((log.case_counts * most / log.cases).round().cast(pl.Int64))
        nodes = Nodes(pl.concat(frames, rechunk=True), list(codes))
        return Variants(nodes, [spelt[name] for name in codes], pl.concat(counts), 2 * most)

    @classmethod
    def of(cls, row: pl.DataFrame, *, closed_only: bool = False) -> "Variants":
        """From the one row of sql/mining/variants.sql."""
        activities, spellings, case_counts, open_counts, nodes = (
            row[name].explode(empty_as_null=False, keep_nulls=False)
            for name in ("activities", "spellings", "case_counts", "open_counts", "nodes")
        )
        cases = row["cases"][0]
        if closed_only:
            # A variant of open cases alone stays, without weight, so that its matches are found.
            case_counts, cases = case_counts - open_counts, cases - row["open_cases"][0]
            if not cases:
                raise OptionError(
                    "No case is closed. Leave out closed_only, or `derive` with another "
                    "end_activity."
                )
        frame = nodes.struct.unnest().select(
            tree=pl.col("variant_id") - 1,
            node_id="node_id",
            depth="depth",
            operator="operator",
            leaf=FIRST_CODE + 2 * pl.col("activity"),
        )
        place = frame["tree"].cast(pl.Int64) * 2**32 + frame["node_id"]
        ordered = (frame if place.is_sorted() else frame[place.arg_sort()]).cast(SCHEMA)
        return cls(Nodes(ordered, activities.to_list()), spellings.to_list(), case_counts, cases)

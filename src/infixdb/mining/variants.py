"""The miner's input."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.errors import OptionError
from infixdb.mining.budget import room_beside
from infixdb.mining.spelling import leaf_table
from infixdb.storage.memory import DUCKDB_SHARE
from infixdb.trees.nodes import FIRST_CODE, SCHEMA, Nodes
from infixdb.trees.ranges import starts_of


@dataclass(frozen=True)
class Variants:
    """Tree i is the variant with id i + 1."""

    nodes: Nodes
    spellings: list[str]  # by activity
    case_counts: pl.Series  # by tree
    cases: int  # those without a variant too
    room: float = np.inf  # the bytes that mining them may take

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
        spellings = [spelt[name] for name in codes]
        return Variants(nodes, spellings, pl.concat(counts), 2 * most, min(self.room, other.room))

    @classmethod
    def of(cls, row: pl.DataFrame, *, closed_only: bool = False) -> "Variants":
        """From the one row of sql/mining/variants.sql."""
        labels, variants, open_ids = (
            row[name].explode(empty_as_null=False, keep_nulls=False)
            for name in ("labels", "variants", "open_variant_ids")
        )
        of = labels.struct.unnest()
        nodes = of["nodes"].explode(empty_as_null=False)
        room = room_beside(len(nodes), (row["memory"][0] or np.inf) / DUCKDB_SHARE)
        spelt = dict(sorted(of.select("activity", "spelling").drop_nulls().rows()))
        case_counts = variants.struct["case_count"][variants.struct["variant_id"].arg_sort()]
        cases = row["cases"][0]
        if closed_only:
            # A variant of open cases alone stays, without weight, so that its matches are found.
            open_counts = np.bincount(open_ids.to_numpy(), minlength=len(variants) + 1)
            case_counts, cases = case_counts - pl.Series(open_counts[1:]), cases - len(open_ids)
            if not cases:
                raise OptionError(
                    "No case is closed. Leave out closed_only, or `derive` with another "
                    "end_activity."
                )
        tree, node_id, depth = (it.to_numpy() for it in nodes.struct.unnest())
        sizes, order = np.bincount(tree), np.empty(len(tree), np.uint32)
        order[starts_of(sizes).take(tree) + node_id - 1] = np.arange(len(tree))
        label = np.arange(len(of), dtype=np.uint32).repeat(of["nodes"].list.len()).take(order)
        code = of["activity"].cast(pl.Enum(list(spelt))).to_physical().cast(pl.UInt32)
        columns = (
            *(it.take(order) for it in (tree - 1, node_id, depth)),
            *(it.gather(label) for it in (of["operator"], FIRST_CODE + 2 * code)),
        )
        frame = pl.DataFrame(dict(zip(SCHEMA, columns, strict=True))).cast(SCHEMA)
        return cls(Nodes(frame, list(spelt)), list(spelt.values()), case_counts, cases, room)

"""The miner's input."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from polars import col

from infixdb.errors import OptionError
from infixdb.mining.budget import room_beside
from infixdb.mining.spelling import leaf_table
from infixdb.storage.session import Session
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
    def read(cls, session: Session, *, closed_only: bool = False) -> "Variants":
        summary, nodes = session.row("mining/variants"), session.query("mining/nodes").pl()
        open_ids = session.query("mining/open_variants").pl().to_series() if closed_only else None
        return cls.of(summary, nodes, open_ids, session.memory_limit)

    @classmethod
    def of(
        cls, summary: dict[str, Any], nodes: pl.DataFrame, open_ids: pl.Series | None, memory: float
    ) -> "Variants":
        """From the results of those queries. The cases of `open_ids` are not counted."""
        room = room_beside(len(nodes), memory)
        spelt = dict(sorted((it["activity"], it["spelling"]) for it in summary["spellings"]))
        case_counts, cases = pl.Series(summary["case_counts"], dtype=pl.Int64), summary["cases"]
        if open_ids is not None:
            # A variant of open cases alone stays, without weight, so that its matches are found.
            open_counts = np.bincount(open_ids.to_numpy(), minlength=len(case_counts) + 1)
            case_counts, cases = case_counts - pl.Series(open_counts[1:]), cases - len(open_ids)
            if not cases:
                raise OptionError(
                    "No case is closed. Leave out --closed-only, or `derive` with another "
                    "--end-activity."
                )
        code = col("activity").cast(pl.Enum(list(spelt))).to_physical().cast(pl.UInt32)
        frame = nodes.select(
            (col("variant_id") - 1).alias("tree"),
            "node_id",
            "depth",
            "operator",
            leaf=FIRST_CODE + 2 * code,
        ).cast(SCHEMA)
        tree, node_id = frame["tree"].to_numpy(), frame["node_id"].to_numpy()
        places = pl.Series(starts_of(np.bincount(tree)).take(tree) + node_id)
        frame = frame if places.is_sorted() else frame[places.arg_sort()]
        return cls(
            Nodes(frame.rechunk(), list(spelt)), list(spelt.values()), case_counts, cases, room
        )

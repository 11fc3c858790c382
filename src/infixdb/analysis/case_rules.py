"""Skeleton rules as things that a case keeps or breaks, for `compare` and `trend`.

A skeleton's confidence counts instances, which are not independent, so it cannot be tested.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from infixdb.analysis.candidates import Item
from infixdb.storage.session import Session
from infixdb.trees.ranges import Array

WORDS = {
    "response": "{} is followed by {}",
    "precedence": "{} is preceded by {}",
    "not_coexistence": "{} occurs without {}",
}
# A rule is one that this share of the cases keep, on some side.
USUALLY = 0.95
# Each pair of them has three rules, and every test makes the others less sure.
_MOST_ACTIVITIES = 60
# Fewer cases on any side show no difference.
LEAST_CASES = 5


class CaseRules:
    """`orders` has that of each case, and `sides` says which log or stretch it is in, from 0."""

    def __init__(
        self, session: Session, footprints: pl.DataFrame, orders: Array, sides: Array
    ) -> None:
        cases = pl.DataFrame({"order_id": orders, "side": sides.astype(np.int32)})
        held = footprints.join(cases.group_by("order_id").len("cases"), "order_id")
        totals = held.group_by("activity").agg(pl.sum("cases"))
        self._names = totals.sort(-pl.col("cases").cast(pl.Int64), "activity")["activity"][
            :_MOST_ACTIVITIES
        ]
        # All the instances of an activity are followed, or preceded, if one that spans them is.
        self._spans = held.with_columns(
            activity_id=pl.col("activity").cast(pl.Enum(self._names), strict=False).to_physical(),
            start_rank="first_start",
            end_rank="last_end",
            occurrences=1,
        ).drop_nulls("activity_id")
        self._session = session
        side_orders = cases.group_by("side", "order_id").len("case_count")
        session.register(spans=self._spans, side_orders=side_orders)

        kept, sizes = self._counted(sides.max() + 1)
        varies = (kept.sum(axis=0) > 0) & (kept < sizes[..., None, None]).any(axis=0)
        self._tested = np.argwhere(varies & (sizes.min(axis=0) >= LEAST_CASES)[:, None, None])
        # Per side and rule that some cases keep and some break: the cases that keep it, and all.
        self.hits, self.sizes = kept[:, *self._tested.T], sizes[:, self._tested[:, 0]]

    @cached_property
    def items(self) -> pl.DataFrame:
        texts = pl.Series("item", [self._item(*rule)[0] for rule in self._tested], pl.String)
        return texts.to_frame().with_columns(kind=pl.lit("rule"))

    def broken(self, numbers: list[int], orders: Array) -> Iterator[tuple[Array, list[Item]]]:
        """Among the cases with these `orders`: those that each rule is about, and that break it."""
        sources, relations, targets = self._tested[numbers].T
        chosen = {
            "source_id": sources,
            "target_id": targets,
            "relation": np.take([*WORDS], relations),
        }
        self._session.register(
            chosen_rules=pl.DataFrame(chosen).with_row_index("rule_id"),
            chosen_orders=pl.DataFrame({"order_id": orders}),
        )
        breaking = dict(self._session.query("analysis/broken_rules").pl().rows())
        for rule_id, rule in enumerate(self._tested[numbers]):
            holding = self._spans.filter(activity_id=rule[0])["order_id"]
            cases = np.flatnonzero(np.isin(orders, breaking.get(rule_id, [])))
            yield (
                np.flatnonzero(np.isin(orders, holding)),
                [Item("rule", *self._item(*rule), cases)],
            )

    def _counted(self, sides: int) -> tuple[Array, Array]:
        """[side, source, relation, target]: the cases that keep a rule. And those with a source."""
        count = len(self._names)
        tallies = self._session.query("analysis/kept_rules", count=count).pl()
        side, source, target, *counts = tallies.to_numpy().T
        both, followed, preceded = table = np.zeros((3, sides, count, count))
        table[:, side, source, target] = counts
        sizes = both.diagonal(axis1=1, axis2=2)
        return np.stack([followed, preceded, sizes[..., None] - both], axis=2), sizes

    def _item(self, source: int, relation: int, target: int) -> tuple[str, list[str]]:
        topics = [self._names[int(source)], self._names[int(target)]]
        return [*WORDS.values()][relation].format(*topics), topics

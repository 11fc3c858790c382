"""Skeleton rules as things that a case keeps or breaks, for `compare`.

A skeleton's confidence counts instances, which are not independent, so it cannot be tested.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from infixdb.analysis.candidates import Item
from infixdb.storage.session import Session
from infixdb.storage.templates import render
from infixdb.trees.ranges import Array

WORDS = {
    "response": "{} is followed by {}",
    "precedence": "{} is preceded by {}",
    "not_coexistence": "{} occurs without {}",
}
# Each pair of them has three rules, and every test makes the others less sure.
_MOST_ACTIVITIES = 60
# Fewer cases in either log show no difference.
LEAST_CASES = 5


class CaseRules:
    """`orders` has that of each case in both logs, and `is_own` says which log it is in."""

    def __init__(
        self, session: Session, footprints: pl.DataFrame, orders: Array, is_own: Array
    ) -> None:
        cases = pl.DataFrame({"order_id": orders, "own": is_own, "other": ~is_own})
        held = footprints.join(cases.group_by("order_id").sum(), "order_id")
        totals = held.group_by("activity").agg(cases=(pl.col("own") + pl.col("other")).sum())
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
        session.register(spans=self._spans)

        (own, own_sizes), (other, other_sizes) = map(self._counted, ("own", "other"))
        kept, sizes = np.stack([own, other]), np.stack([own_sizes, other_sizes])
        varies = (kept.sum(axis=0) > 0) & (kept < sizes[..., None, None]).any(axis=0)
        self._tested = np.argwhere(varies & (sizes.min(axis=0) >= LEAST_CASES)[:, None, None])
        # Per log and rule that some cases keep and some break: the cases that keep it, and all.
        self.hits, self.sizes = kept[:, *self._tested.T], sizes[:, self._tested[:, 0]]
        texts = pl.Series("item", [self._item(*rule)[0] for rule in self._tested], pl.String)
        self.items = texts.to_frame().with_columns(kind=pl.lit("rule"))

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

    def _counted(self, log: str) -> tuple[Array, Array]:
        """[source, relation, target]: the cases that keep the rule. And those with each source."""
        tallies = self._session.query(render("analysis/kept_rules", cases=log)).pl()
        source, target, *counts = tallies.to_numpy().T
        both, followed, preceded = table = np.zeros((3, len(self._names), len(self._names)))
        table[:, source, target] = counts
        sizes = both.diagonal()
        return np.stack([followed, preceded, sizes[:, None] - both], axis=1), sizes

    def _item(self, source: int, relation: int, target: int) -> tuple[str, list[str]]:
        topics = [self._names[int(source)], self._names[int(target)]]
        return [*WORDS.values()][relation].format(*topics), topics

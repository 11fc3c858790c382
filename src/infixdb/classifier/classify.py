"""Learning rules from one log, and judging the cases of another by them."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from infixdb.alignments.align import SWEPT_MARKINGS, Alignments
from infixdb.alignments.orders import Order, Orders
from infixdb.alignments.rows import read_orders
from infixdb.classifier.automaton import Between, Trace, automaton
from infixdb.classifier.cases import END, FIRST, START, UNKNOWN, Cases
from infixdb.classifier.clauses import SCHEMA, clause
from infixdb.classifier.groups import GROUP_SIZE, ONE_GROUP, cases_for_group, groups
from infixdb.classifier.learn import learn
from infixdb.classifier.rules import LearntRules
from infixdb.classifier.wording import Wording, wording
from infixdb.errors import LimitError, SourceError
from infixdb.models.runs import NoRunError
from infixdb.phrases import counted
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.variants.stored import activities_of

logger = logging.getLogger(__name__)

# Learning takes time and memory by the cell: an instance times an activity of its group. A log
# with more cases or cells is sampled.
MAX_CASES = 5_000
MAX_CELLS = 3_000_000


@dataclass(frozen=True)
class Classifier:
    """The rules travel as data, so they can judge a log of any database."""

    models: list[tuple[list[str], LearntRules]]  # Per group: its activities, and their rules.
    activities: list[str]
    training_cases: int
    proper: list[Order]  # The training cases that break no rule.

    @classmethod
    def learnt_from(cls, session: Session) -> "Classifier":
        logger.info("Learning rules from the log %s", session.log)
        activities = activities_of(session)
        instances = _read(session, _sample(session, session.log, len(activities)))
        orders = _orders(instances)
        models, is_proper = [], np.ones(len(orders), bool)
        for group in groups(instances, activities):
            cases = Cases.of(instances, group)
            cases = cases.rows(cases.activity != UNKNOWN)
            is_used = cases_for_group(cases)
            model, passes = learn(cases.only(is_used), len(cases))
            models.append((group, model))
            is_proper[is_used] &= passes
        return cls(models, activities, len(orders), list(compress(orders, is_proper)))

    def summary(self) -> dict[str, float]:
        rules, share = self._wordings["rule"].n_unique(), len(self.proper) / self.training_cases
        return {"cases": self.training_cases, "rules": rules, "noisy_share": 1 - share}

    def judge(self, session: Session) -> None:
        """Fill the tables of a check."""
        logger.info("Classifying the cases")
        if self._wordings.is_empty():
            logger.warning("No rule has enough evidence, so only unknown activities are rejected.")
        codes = {activity: code for code, activity in enumerate(self.activities, FIRST)}
        clauses = [
            clause(rule, model.terms, [codes[it] for it in group])
            for group, model in self.models
            for rule in model.rules
        ]
        # Two groups may have found the same rule.
        is_new = self._wordings["rule"].is_first_distinct()
        session.register(
            known=pl.DataFrame({"activity": codes.keys(), "code": codes.values()}),
            wordings=self._wordings,
            set_rules=pl.DataFrame(clauses, SCHEMA).with_row_index("rule_id").filter(is_new),
        )
        session.run("classifier/violations", start=START, end=END)
        session.register(distances=self._distances(session))
        session.run("classifier/verdicts")

    def _distances(self, session: Session) -> pl.DataFrame:
        """For the orders in order_violations: their cost on the automaton, and the worst cost."""
        keys, orders = read_orders(session)
        broken = session.query(Sql("SELECT DISTINCT order_id, is_open FROM order_violations")).pl()
        keys = keys.with_row_index().join(broken, ["order_id", "is_open"], "semi").sort("index")
        # The cost of a case without instances is the length of the shortest run.
        rejected = Orders([Order((), (), ()), *(orders.orders[it] for it in keys["index"])])
        costs = np.full(len(rejected.orders), np.nan)
        if len(keys) and self.proper:
            traces = Counter[Trace](tuple(order.activities) for order in self.proper)
            net = automaton(traces, self._between())
            # An automaton that ran out of states may have no end.
            with suppress(NoRunError):
                costs = Alignments(net, rejected, max_states=2 * SWEPT_MARKINGS).costs
        return keys.with_columns(
            cost=pl.Series(costs[1:], nan_to_null=True),
            worst_cost=rejected.lengths[1:] + np.nan_to_num(costs[0]),
        )

    @cached_property
    def _wordings(self) -> pl.DataFrame:
        rows = [
            (*wording(rule, model.terms, group), rule.is_mendable)
            for group, model in self.models
            for rule in model.rules
        ]
        schema = dict.fromkeys(Wording._fields, pl.String)
        types = schema | {"weight": pl.Float64, "is_mendable": pl.Boolean}
        return pl.DataFrame(rows, types, orient="row").with_row_index("rule_id")

    def _between(self) -> Iterator[Between]:
        for group, model in self.models:
            names = dict(enumerate(group, FIRST))
            for rule in model.rules:
                if rule.family == "between":
                    witnesses = [names[witness] for witness in rule.witnesses]
                    yield Between(names.get(rule.source), names.get(rule.target), witnesses)


def _room(activity_count: int) -> int:
    """How many instances are worked on at once."""
    return MAX_CELLS // (FIRST + (activity_count if activity_count <= ONE_GROUP else GROUP_SIZE))


def _sample(session: Session, name: str, activity_count: int) -> pl.DataFrame:
    """The order of each training case. All closed cases, or past the limits a seeded sample."""
    if not activity_count:
        raise SourceError(f"The log {name!r} has no activities to learn from. Name another log.")
    orders: pl.DataFrame = session.query("classifier/orders").pl()
    if orders.is_empty():
        raise SourceError(f"The log {name!r} has no closed case to learn from. Name another log.")
    room = _room(activity_count)
    if orders.select(pl.max("length")).item() > room:
        raise LimitError(
            f"The log {name!r} has a case too long for `classify`, which with so many activities "
            f"learns from cases of up to {room - 2:,} instances. Use `infixdb filter` to drop it."
        )
    ends = orders["case_count"].cum_sum().to_numpy()
    total = int(ends[-1])
    drawn = np.random.default_rng(0).choice(total, min(total, MAX_CASES), replace=False)
    sample = orders[np.searchsorted(ends, drawn, "right")].filter(
        pl.col("length").cum_sum() <= room
    )
    if len(sample) < total:
        logger.warning(f"Learning from a sample of {len(sample):,} of {counted(total, 'case')}.")
    return sample


def _read(session: Session, orders: pl.DataFrame) -> pl.DataFrame:
    session.register(chosen=orders.with_row_index("case"))
    instances: pl.DataFrame = session.query("classifier/framed").pl()
    return instances


def _orders(instances: pl.DataFrame) -> list[Order]:
    columns = pl.col("activity", "start_rank", "end_rank")
    cases = instances.group_by("case", maintain_order=True).agg(
        columns.filter(pl.col("activity").is_not_null())
    )
    return [Order(*row) for row in cases.drop("case").rows()]

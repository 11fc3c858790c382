"""Learning rules from one log, and judging the cases of another by them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from infixdb.classifier.breaches import breaches
from infixdb.classifier.cases import FIRST, Cases
from infixdb.classifier.learn import learn
from infixdb.classifier.rules import Model
from infixdb.classifier.wording import Wording, wording
from infixdb.errors import LimitError, SourceError
from infixdb.phrases import counted
from infixdb.storage.session import Session
from infixdb.variants.stored import activities_of

logger = logging.getLogger(__name__)

MAX_ACTIVITIES = 100
# Learning takes time and memory by the cell: an instance times an activity. A log with more cases
# or cells is sampled, and the cases to be judged are read so many cells at a time.
MAX_CASES = 5_000
MAX_CELLS = 3_000_000


@dataclass(frozen=True)
class Classifier:
    """The rules travel as data, so they can judge a log of any database."""

    model: Model
    activities: list[str]
    training_cases: int

    @classmethod
    def learnt_from(cls, session: Session) -> "Classifier":
        logger.info("Learning rules from the log %s", session.log)
        activities = activities_of(session)
        training = _read(session, _sample(session, session.log, len(activities)), activities)
        model = learn(training)
        if not model.rules:
            logger.warning("No rule has enough evidence, so only unknown activities are rejected.")
        return cls(model, activities, len(training))

    def summary(self) -> dict[str, float]:
        rules, share = len(self.model.rules), self.model.noisy_share
        return {"cases": self.training_cases, "rules": rules, "noisy_share": share}

    def judge(self, session: Session) -> dict[str, pl.DataFrame]:
        """What classifier/verdicts.sql reads."""
        logger.info("Classifying the cases")
        wordings = pl.DataFrame(
            [wording(rule, self.model.terms, self.activities) for rule in self.model.rules],
            dict.fromkeys(Wording._fields, pl.String) | {"weight": pl.Float64},
            orient="row",
        )
        is_mendable = pl.Series([rule.is_mendable for rule in self.model.rules], dtype=pl.Boolean)
        return {
            "known": pl.DataFrame({"activity": self.activities}),
            "wordings": wordings.with_columns(is_mendable=is_mendable).with_row_index("rule_id"),
            "breaches": pl.concat(_broken(session, self.model, self.activities)),
        }


def _sample(session: Session, name: str, activity_count: int) -> pl.DataFrame:
    """The order of each training case. All closed cases, or past the limits a seeded sample."""
    if not activity_count:
        raise SourceError(f"The log {name!r} has no activities to learn from. Name another log.")
    if activity_count > MAX_ACTIVITIES:
        raise LimitError(
            f"The log {name!r} has {activity_count:,} activities, and `classify` learns from up "
            f"to {MAX_ACTIVITIES}. Merge some, or use `skeleton --noise` and `check`."
        )
    orders: pl.DataFrame = session.query("classifier/orders", closed_only=True).pl()
    if orders.is_empty():
        raise SourceError(f"The log {name!r} has no closed case to learn from. Name another log.")
    room = MAX_CELLS // (FIRST + activity_count)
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


def _read(session: Session, orders: pl.DataFrame, activities: Sequence[str]) -> Cases:
    session.register(chosen=orders.with_row_index("case"))
    return Cases.of(session.query("classifier/framed").pl(), activities)


def _broken(session: Session, model: Model, activities: Sequence[str]) -> Iterator[pl.DataFrame]:
    """For each order and rule that it breaks, the first offending instance, if there is one."""
    schema = dict.fromkeys(("order_id", "rule_id", "position"), pl.Int32)
    yield pl.DataFrame(schema=schema)
    orders = session.query("classifier/orders", closed_only=False).pl()
    batch = pl.col("length").cum_sum() * (FIRST + len(activities)) // MAX_CELLS
    for _, chosen in orders.group_by(batch, maintain_order=True):
        case, rule, position = breaches(_read(session, chosen, activities), model)
        found = pl.DataFrame([chosen["order_id"].to_numpy()[case], rule, position], schema)
        yield found.group_by("order_id", "rule_id").agg(pl.min("position").replace(0, None))

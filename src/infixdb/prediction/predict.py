"""Filling `predictions`, and the chances of missing each deadline."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from infixdb.analysis.outcomes import outcomes_of
from infixdb.prediction.attributes import MARK, from_later, with_attributes
from infixdb.prediction.boosting import LEAST_CASES
from infixdb.prediction.chances import awaiting, likeliest_outcomes, miss_chances
from infixdb.prediction.features import Vocabulary
from infixdb.prediction.history import History, end, moment, read_points
from infixdb.prediction.remaining import Remaining, plain_medians, tried
from infixdb.rules.rulebook import read_rulebook
from infixdb.storage import runs
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_SAMPLED_INSTANCES = 100_000
# The trees are tried on a cut that has this share of the points.
_EARLIER_SHARE = 0.7
# A smaller gain on the plain median can be luck.
_BETTER = 0.97

_DUE = Sql(
    "SELECT case_id, rule, epoch(due_time) AS due FROM case_findings "
    "JOIN checked_rules USING (rule_id) WHERE state = 'due' AND due NOTNULL"
)


def needed_bytes(session: Session) -> int:
    return int(session.column("prediction/needed_bytes", instances=_SAMPLED_INSTANCES)[0])


def predicted(session: Session, outcome: str | None, ignore: list[str]) -> dict[str, Any]:
    """For a log with times and open cases. Returns how it went, for `runs`."""
    loaded, ignored = runs.require(session, "load"), [*ignore, outcome or ""]
    now = datetime.fromisoformat(loaded["now"]).timestamp()

    def read(cases: pl.DataFrame) -> History:
        return History.of(with_attributes(session, read_points(session, cases), ignored), now)

    sample = session.query("prediction/sample", instances=_SAMPLED_INSTANCES).pl()
    outcomes = sample.join(outcomes_of(session, outcome).cases["case_id", "outcome"], "case_id")
    history, running = read(sample), read(session.query(Sql("FROM open_case_ids")).pl())
    present = running.present()
    if history.moments().filter(end > moment)["first"].n_unique() < LEAST_CASES:
        return {"obstacle": "Too few cases have run to their end"}

    left_out = from_later(history, present)
    history = History(history.points.drop(left_out), now)
    then = float(np.quantile(history.points["time"], _EARLIER_SHARE))
    earlier = history.cut(session, then, loaded.get("end_activity") or ())
    with ThreadPoolExecutor(1) as aside:
        trial = aside.submit(tried, earlier, history)
        known = Vocabulary(history)
        features = known.features(running, present)
        model = Remaining(known, history.moments())
        low, median, high = model.quantiles(features, plain := plain_medians(history, present))
        likeliest = likeliest_outcomes(known, outcomes.drop_nulls(), features)
        unrated = [*_rate_deadlines(session, known, running)]
    how = trial.result()
    if uses_trees := bool(how) and how["error"] < _BETTER * how["plain_error"]:
        reasons = model.reasons(features, median)
    else:
        median, reasons = plain, "The median after " + present["activity"]
    low, high = np.minimum(low, median), np.maximum(high, median)
    found = present.select("case_id", current_activity="activity", reason=reasons, **likeliest)
    found = found.with_columns(remaining_seconds=median, remaining_low=low, remaining_high=high)
    session.insert("predictions", found)
    left_out = [name.removeprefix(MARK) for name in left_out]
    how |= {"open_count": len(found), "uses_trees": uses_trees}
    return how | {"left_out": left_out, "unrated": unrated}


def _rate_deadlines(session: Session, known: Vocabulary, running: History) -> Iterator[str]:
    """Yields the rules that too few cases can be learnt from."""
    due = session.query(_DUE).pl().partition_by("rule", as_dict=True)
    for rule in read_rulebook(runs.require(session, "check")["rules"]).rules if due else ():
        if (rule.name,) in due:
            pair, scope = (rule.source, rule.target), session.query(Sql("FROM cases"))
            past = awaiting(known.history.points, *pair)
            past = past.join(
                cases_where(scope, rule.where), "case_id", "semi", maintain_order="left"
            )
            present = awaiting(running.points, *pair).join(due[rule.name,], "case_id")
            chances = miss_chances(known, past, running, History(present, running.now).present())
            if chances is None:
                yield rule.name
            else:
                session.insert("infixdb_miss_chances", chances)

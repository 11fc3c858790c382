"""Where the time of each case goes: into which waits, and into which activities."""

import polars as pl

from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.waiting import case_waits
from infixdb.variants.stored import activities_of

_INSTANCES = Sql("(FROM activity_instances WHERE case_id IN (SELECT case_id FROM timed_cases))")
_KEYS = Sql(
    "SELECT instance_id - 1 AS key, place FROM activity_instances JOIN timed_cases USING (case_id) "
    'WHERE "position" = 1'
)
_WORK = Sql(
    "SELECT place, activity AS source, NULL::VARCHAR AS target, "
    "sum(epoch_us(end_time) - epoch_us(start_time))::DOUBLE / 1e6 AS seconds "
    "FROM activity_instances JOIN timed_cases USING (case_id) WHERE end_time > start_time "
    "GROUP BY place, activity"
)


def time_spent(session: Session, cases: pl.DataFrame) -> pl.DataFrame:
    """place, source, target and seconds, of cases with a `place`. Work has no target."""
    session.register(timed_cases=cases.select("case_id", "place"))
    names = pl.Series(activities_of(session), dtype=pl.Categorical)
    waits = case_waits(session, names.to_list(), _INSTANCES).join(session.query(_KEYS).pl(), "key")
    waits = waits.select(
        "place",
        source=names.gather(waits["source"]),
        target=names.gather(waits["target"]),
        seconds="seconds",
    )
    return pl.concat([waits, session.query(_WORK).pl().cast(waits.schema)])

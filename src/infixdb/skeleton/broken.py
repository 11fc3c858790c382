"""The rules that the stored check found broken, with what matters first."""

from collections import defaultdict

import polars as pl

from infixdb.skeleton.ranking import with_interest
from infixdb.skeleton.sentences import END, START
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_HOLDING = Sql("""
    SELECT activity, sum(case_count)::BIGINT
    FROM (SELECT DISTINCT order_id, activity FROM order_instances) JOIN orders USING (order_id)
    GROUP BY activity
""")
_OWN = Sql("""
    SELECT rule, broken_count AS cases, relation, source, target
    FROM checked_rules WHERE broken_count > 0 ORDER BY cases DESC, rule_id
""")


def ranked_broken_rules(session: Session) -> pl.DataFrame:
    """rule, cases, relation, source and target. The user's own all matter, so they go by cases."""
    settings = runs.require(session, "check")
    if settings.get("rules"):
        own: pl.DataFrame = session.query(_OWN).pl()
        return own
    (case_count,) = session.column(Sql("SELECT count(*) FROM cases"))
    holding = defaultdict(int, session.query(_HOLDING).fetchall())
    learnt = settings.get("skeleton", {})
    for activity, _ in learnt.get("split", ()):
        holding |= dict.fromkeys((f"{activity}.0", f"{activity}.1"), holding[activity] // 2)
    holding |= {START: case_count, END: case_count}

    broken = session.query("skeleton/broken_rules").pl()
    held = pl.col("source").replace_strict(holding, default=0)
    tested = pl.when(relation="min_count").then(case_count).otherwise(held)
    share = (pl.col("cases") / tested).clip(0, 1)
    # Exceptions within the noise speak against a rule. More of them are a change in the process.
    expected = share.clip(0, learnt.get("noise", 0))
    broken = broken.with_columns(confidence=1 - expected, change=share - expected)
    ranked = (
        with_interest(broken, holding, case_count)
        .sort(-pl.col("interest") * (1 + pl.col("change")), -pl.col("cases"), "rule")
        .with_row_index("place")
    )
    session.register(places=ranked.select("rule", "place"))
    speaking = ranked.filter(pl.col("place").is_in(session.column("skeleton/speaking_rules")))
    return speaking.select("rule", "cases", "relation", "source", "target")

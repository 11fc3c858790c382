"""Where in the process a finding's time goes."""

import numpy as np
import polars as pl

from infixdb.analysis.attributes import BY
from infixdb.analysis.strata import Pooled
from infixdb.analysis.study import Study
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.waiting import ends_of, time_spent
from infixdb.trees.ranges import Array
from infixdb.variants.stored import activities_of

_PLACED_CASES = 20_000
_BOUNDS = Sql("""
    SELECT order_id, min("position") AS first_position, max("position") AS last_position
    FROM stretch GROUP BY order_id
""")


def late_already(session: Session, study: Study, pooled: Pooled, findings: list[int]) -> set[int]:
    """The resources most of whose difference was there before the work could reach them.

    Whoever is handed the old cases, as a job is that cancels them, has not made them old.
    """
    items = study.items.items
    resources = {it: items["topics"][it][-1] for it in findings if items["kind"][it] == "resource"}
    activities = {it: topic.removeprefix(BY) for it, topic in resources.items()}
    if not activities:
        return set()
    ages = session.query("analysis/ready_ages", activities=list(activities.values())).pl()
    cases, late = study.cases.select("case_id"), set()
    for finding, name in activities.items():
        age = cases.join(ages.filter(activity=name), "case_id", "left", maintain_order="left")[
            "age"
        ]
        if (
            _shares(study, pooled, finding) @ age.fill_null(0).to_numpy() / pooled.added[finding]
            > 0.5
        ):
            late.add(finding)
    return late


def places_of(session: Session, study: Study, pooled: Pooled, findings: list[int]) -> pl.DataFrame:
    """Per finding, the wait or activity whose time differs most, in the same comparison."""
    names, step = activities_of(session), -(-len(study.cases) // _PLACED_CASES)
    cases = study.cases.gather_every(step).with_row_index("place")
    spent = time_spent(session, names, cases.join(session.query(_BOUNDS).pl(), "order_id"))
    places, seconds = spent["place"].to_numpy(), spent["seconds"].to_numpy()
    shares = {
        str(it): _shares(study, pooled, it)[::step][places] * step * seconds for it in findings
    }
    is_sequel = pl.col("source", "target").is_in(study.outcomes.sequels).fill_null(False)
    differences = (
        spent.select("spent_in", **shares)
        .group_by("spent_in")
        .sum()
        .with_columns(**ends_of(names))
        .filter(~pl.any_horizontal(is_sequel))
        .join(study.planned, ["source", "target"], "anti")
        .sort("source", "target")
        .with_columns(
            name=pl.coalesce(pl.format("the wait from {} to {}", "source", "target"), "source")
        )
    )
    rows = []
    for finding in findings:
        column = differences[str(finding)]
        best = (column * np.sign(pooled.added[finding])).arg_max()
        rows.append((None, None) if best is None else (differences["name"][best], column[best]))
    schema = {"place": pl.String, "place_seconds": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("place_seconds").round(3))


def _shares(study: Study, pooled: Pooled, finding: int) -> Array:
    """What each case counts for in a finding's difference."""
    has, scope = study.items.cases(finding)
    own, other = pooled.case_weights()[:, finding, study.strata]
    return np.asarray(np.where(has, own, -other) * scope)

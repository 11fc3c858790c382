"""The cases that a finding counts."""

import polars as pl

from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.outcomes import outcomes_of
from infixdb.analysis.study import Study
from infixdb.storage.session import Session


def members(
    session: Session, options: ContrastOptions, kind: str | None, item: str | None, *, has_it: bool
) -> pl.DataFrame:
    """`case_id` and `outcome` of the compared cases with or without an item, or else of all."""
    study = Study.of(session, options, outcomes_of(session, options.outcome))
    cases = study.cases.select("case_id", "outcome")
    if kind is None:
        return cases
    is_item = (pl.col("kind") == kind) & (pl.col("item") == item)
    place = study.items.items.select(is_item.index_of(True)).item()
    if place is None:
        return cases.clear()
    has, scope = study.items.cases(place)
    return cases.filter(scope & (has == has_it) & study.sides.comparable()[place, study.strata])

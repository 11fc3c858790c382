"""The cases that a finding counts."""

import polars as pl

from infixdb.analysis import candidates
from infixdb.analysis.attributes import attributes
from infixdb.analysis.candidates import Candidates
from infixdb.analysis.incidence import read_incidence, read_patterns
from infixdb.analysis.measures import measured
from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.outcomes import outcomes_of
from infixdb.storage.session import Session


def members(
    session: Session, options: ContrastOptions, kind: str | None, item: str | None, *, has_it: bool
) -> pl.DataFrame:
    """`case_id` and `outcome` of the compared cases with or without an item, or else of all."""
    outcomes = outcomes_of(session, options.outcome)
    _, cases = measured(session, outcomes, options)
    if kind is None:
        return cases.select("case_id", "outcome")
    if kind == "pattern":
        variants = cases["variant_id"].to_numpy()
        family = candidates.patterns(read_patterns(session), read_incidence(session), variants)
    elif kind == "activity":
        family = candidates.activities(outcomes.footprints, cases["order_id"].to_numpy())
    else:
        family = attributes(session, cases, lambda column: column in options.ignore)
    place = family.items["item"].index_of(item)
    if place is None:
        return cases.clear().select("case_id", "outcome")
    has, scope = Candidates([family]).cases(place)
    return cases.filter(has if has_it else scope & ~has).select("case_id", "outcome")

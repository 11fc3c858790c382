"""A learnt rule as a row of `set_rules`, by which classifier/violations.sql judges cases."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from infixdb.classifier.cases import END, FIRST, START
from infixdb.classifier.rules import Terms, WitnessRule

_CODES = pl.List(pl.Int32)
SCHEMA: dict[str, Any] = {
    "relation": pl.String,
    "bound": pl.Int32,
    **dict.fromkeys(("sources", "targets", "boundary", "times"), _CODES),
    "witnesses": pl.List(pl.Struct({"activity": pl.Int32, "times": pl.Int32})),
}


def clause(rule: WitnessRule, terms: Terms, group: Sequence[int]) -> dict[str, Any]:
    """`group` has the code in the whole log of each activity that the rule was learnt among."""
    codes = [*range(FIRST), *group]
    source, target, *witnesses = (
        codes[terms.activity[term]] for term in (rule.source, rule.target, *rule.witnesses)
    )
    if rule.family == "count":
        excuses = [{"activity": it, "times": None} for it in witnesses]
        return {"relation": "max_count", "sources": [source], "bound": 0, "witnesses": excuses}
    if rule.family == "together":
        times = terms.times[[rule.target, rule.source, *rule.witnesses]].tolist()
        excuses = [{"activity": it, "times": n} for it, n in zip(witnesses, times[2:], strict=True)]
        ends = {"sources": [target], "targets": [source], "times": times[:2]}
        return {"relation": "not_coexistence", **ends, "witnesses": excuses}
    # Next to an end of the case, the witnesses can be the target, which is faster than a boundary.
    if target == END:
        return {"relation": "response", "sources": [source], "targets": witnesses}
    if source == START:
        return {"relation": "precedence", "sources": [target], "targets": witnesses}
    ends = {"sources": [target], "targets": [source], "boundary": witnesses or None}
    return {"relation": "not_precedence", **ends}

"""Which patterns set some cases apart from the others."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from infixdb.analysis import outcomes
from infixdb.analysis.findings import DURATION, Contrast
from infixdb.analysis.incidence import Array, Marks, read_incidence
from infixdb.analysis.medians import medians
from infixdb.analysis.statistics import benjamini_hochberg, compare_ranks, compare_rates
from infixdb.analysis.stories import choose_findings
from infixdb.arguments import require_text
from infixdb.errors import OptionError
from infixdb.storage.session import Session
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

MAX_FINDINGS = 100
_TIMED_CASES = 10_000


def contrast(store: Store, **options: Any) -> pl.DataFrame:
    """Fill `pattern_contrast`, and return it with each pattern's text. Options: see `compute`."""
    found = compute(store, **options)
    settings = {"measure": found.measure, "where": found.where, "is_rate": found.is_rate}
    with store.step("contrast", **settings) as session:
        session.register(contrasted=found.table)
        session.run("analysis/store_contrast")
    return found.table


def compute(
    store: Store, *, measure: str | None = None, where: str | None = None, top: int = 10
) -> Contrast:
    """Contrast a column of `cases` (by default the duration) or a condition. Stores nothing."""
    require_text(measure=measure, where=where)
    if measure is not None and where is not None:
        raise OptionError(
            "Give only one of measure and where. To compare a measure among some of the cases, "
            "make a sub-log with `infixdb filter`."
        )
    if top not in range(1, MAX_FINDINGS + 1):
        raise OptionError(f"top must be a whole number from 1 to {MAX_FINDINGS}, not {top!r}.")
    store.require("mine")
    logger.info("Contrasting the patterns")
    with store.session() as session:
        if where is None:
            measure = outcomes.measure_named(session.cursor.table("cases"), measure or DURATION)
            variants, values = outcomes.measured(session, measure)
        else:
            variants, values = outcomes.chosen(session, where)
        is_rate = measure != DURATION and bool(np.isin(values, (0, 1)).all())
        table = _compared(session, variants, values, is_rate=is_rate, top=top)
        return Contrast(_ranked(_timed(session, table)), measure, where, is_rate)


def contrast_durations(store: Store) -> None:
    """For `analyze`, which has other things to say about a log whose durations do not differ."""
    with suppress(outcomes.NoDifferenceError):
        contrast(store)


def stored(store: Store) -> Contrast | None:
    settings = store.settings("contrast")
    if settings is None:
        return None
    with store.session() as session:
        return Contrast(_ranked(session.query("analysis/stored_contrast").pl()), **settings)


def leading(store: Store, *, with_case_data: bool = False) -> Contrast | None:
    """What a summary leads with: the stored contrast, or else that of durations, if any differ.

    Without case data, it has no condition, and no figures of an attribute.
    """
    if store.settings("mine") is None:
        return None
    found = stored(store)
    if found and (with_case_data or found.measure == DURATION):
        return found
    if found and found.where:
        return replace(found, where="a chosen condition holds")
    try:
        return compute(store)
    except outcomes.NoDifferenceError:
        return None


def _compared(
    session: Session, variants: Array, values: Array, *, is_rate: bool, top: int
) -> pl.DataFrame:
    patterns: pl.DataFrame = session.query("analysis/patterns").pl()
    incidence = read_incidence(session)

    def per_variant(quantity: Array | None = None) -> Array:
        return np.bincount(variants, quantity, minlength=incidence.shape[1])

    marks = Marks(incidence, per_variant())
    ranks = pl.Series(values).rank("average").to_numpy()
    rank_sums = per_variant(ranks)
    is_tested = (marks.cases_with > 0) & (marks.cases_without > 0)
    samples = (marks.cases_with[is_tested], len(values))
    if is_rate:
        hits = incidence @ per_variant(values)
        comparison = compare_rates(hits[is_tested], *samples, values.sum())
        with np.errstate(invalid="ignore"):
            centres = hits / marks.cases_with, (values.sum() - hits) / marks.cases_without
    else:
        comparison = compare_ranks((incidence @ rank_sums)[is_tested], *samples, ranks.var())
        centres = medians(incidence, variants, values)

    figures = np.full((5, len(patterns)), np.nan)
    figures[:, is_tested] = *comparison, benjamini_hochberg(comparison.p_value)
    tests = dict(zip((*comparison._fields, "q_value"), figures, strict=True))
    correlations = marks.correlations(rank_sums, ranks.std())
    findings, groups = choose_findings(marks, correlations, tests["q_value"], patterns, top)
    group_ids = pl.Series(groups, dtype=pl.Int32).replace(0, None)
    return patterns.select(
        "pattern_id",
        "pattern",
        finding=pl.when(pl.row_index().is_in(findings)).then(group_ids),
        group_id=group_ids,
        cases_with=marks.cases_with.astype(np.int64),
        cases_without=marks.cases_without.astype(np.int64),
        value_with=centres[0],
        value_without=centres[1],
        **tests,
    ).fill_nan(None)


def _timed(session: Session, table: pl.DataFrame) -> pl.DataFrame:
    """Add the time inside the findings. For all patterns it would cost more than all the rest."""
    found = table.drop_nulls("finding")["pattern_id"].to_list()
    seconds = session.query("analysis/inside", pattern_ids=found, most=_TIMED_CASES).pl()
    return table.join(seconds, on="pattern_id", how="left")


def _ranked(table: pl.DataFrame) -> pl.DataFrame:
    return table.sort("finding", "p_value", "pattern_id", nulls_last=True)

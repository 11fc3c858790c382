"""Which patterns set some cases apart from the others."""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

from infixdb.analysis import outcomes
from infixdb.analysis.findings import DURATION, Contrast
from infixdb.analysis.incidence import Array, Marks, read_incidence, read_patterns
from infixdb.analysis.medians import medians
from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.statistics import benjamini_hochberg, compare_ranks, compare_rates
from infixdb.analysis.stories import choose_findings
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

logger = logging.getLogger(__name__)

_TIMED_CASES = 10_000
_STORED = Sql(
    "SELECT pattern_id, pattern, pattern_contrast.* EXCLUDE (pattern_id) "
    "FROM pattern_contrast JOIN patterns USING (pattern_id)"
)


def compute(session: Session, options: ContrastOptions) -> Contrast:
    """Contrast a column of `cases` (by default the duration) or a condition."""
    logger.info("Contrasting the patterns")
    measure, where = options.measure, options.where
    if where is None:
        measure = outcomes.measure_named(session.cursor.table("cases"), measure or DURATION)
        variants, values = outcomes.measured(session, measure)
    else:
        variants, values = outcomes.chosen(session, where)
    is_rate = measure != DURATION and bool(np.isin(values, (0, 1)).all())
    table = _compared(session, variants, values, is_rate=is_rate, top=options.top)
    return Contrast(_ranked(_timed(session, table)), measure, where, is_rate)


def stored(session: Session) -> Contrast | None:
    if (settings := runs.settings_of(session, "contrast")) is None:
        return None
    table = _ranked(session.query(_STORED).pl())
    return Contrast(table, settings["measure"], settings["where"], settings["is_rate"])


def leading(session: Session, *, with_case_data: bool = False) -> Contrast | None:
    """What a summary leads with: the stored contrast, or else that of durations, if any differ.

    Only `with_case_data` does it have a condition, or the figures of an attribute.
    """
    if runs.settings_of(session, "mine") is None:
        return None
    found = stored(session)
    if found and (with_case_data or found.measure == DURATION):
        return found
    if found and found.where:
        return replace(found, where="a chosen condition holds")
    try:
        return compute(session, ContrastOptions())
    except outcomes.NoDifferenceError:
        return None


def _compared(
    session: Session, variants: Array, values: Array, *, is_rate: bool, top: int
) -> pl.DataFrame:
    patterns = read_patterns(session)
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

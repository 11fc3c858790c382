"""What sets some cases apart from others that are alike, and what that costs."""

import logging
from contextlib import suppress
from dataclasses import fields, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.analysis import statistics
from infixdb.analysis.candidates import REPEATED
from infixdb.analysis.findings import DURATION, Contrast
from infixdb.analysis.measures import NoDifferenceError
from infixdb.analysis.medians import medians
from infixdb.analysis.options import CONTRAST_HOLDS, ContrastOptions
from infixdb.analysis.outcomes import Outcomes, outcomes_of
from infixdb.analysis.places import late_already, places_of
from infixdb.analysis.statistics import ratio
from infixdb.analysis.stories import SIGNIFICANCE, choose_findings, ranked
from infixdb.analysis.strata import Pooled
from infixdb.analysis.study import Study
from infixdb.analysis.symptoms import SYMPTOMS
from infixdb.errors import LimitError, OptionError
from infixdb.storage import runs
from infixdb.storage.memory import held_bytes, room_for
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql
from infixdb.trees.ranges import Array

logger = logging.getLogger(__name__)

_TIMED_CASES = 10_000
_LEAST_CASES = 5
# Findings are chosen by how much they explain, and then ranked by cost.
_LEAST_CHOSEN = 15


def compute(
    session: Session, options: ContrastOptions, outcomes: Outcomes
) -> tuple[Contrast, pl.DataFrame]:
    """The findings, and the figures of every item."""
    logger.info("Contrasting the cases")
    study = Study.of(session, options, outcomes)
    items, values, strata, is_rate = study.items, study.values, study.strata, study.is_rate
    pooled, table = _compared(study)
    is_sound = table["is_sound"].to_numpy() & _may_be_finding(study, table["p_value"].to_numpy())

    centres, weights = pooled.average(pooled.sides.means), pooled.case_weights()
    if not strata.any():
        centres = np.where(pooled.sides.sizes > 0, pooled.sides.means, np.nan)[:, :, 0]
        weights = np.ones_like(weights)
    else:
        centres[:, pooled.sizes[0] == 0] = np.nan
    patterns = items.families[0]
    if not is_rate:
        mined = slice(len(patterns.items))
        centres[:, mined] = medians(
            patterns.marks, patterns.groups, strata, values, weights[:, mined]
        )
        is_sound[mined] &= np.subtract(*centres[:, mined]) * pooled.added[mined] >= 0
    chosen, groups = choose_findings(
        items, values, strata, pooled, is_sound, max(options.top, _LEAST_CHOSEN)
    )
    for place in (it for it in chosen if not is_rate and it >= len(patterns.items)):
        has, scope = items.cases(place)
        sample = has[scope].astype(int), strata[scope], values[scope], weights[:, [place]]
        centres[:, [place]] = medians(csr_array([[0.0, 1.0]]), *sample)
    chosen = [it for it in chosen if np.subtract(*centres[:, it]) * pooled.added[it] >= 0]
    if study.measure == DURATION and not options.has_stretch:
        late = late_already(session, study, pooled, chosen)
        chosen = [it for it in chosen if it not in late]
    totals = pooled.added * pooled.sizes[0]
    chosen = sorted(chosen, key=lambda place: -abs(totals[place]))[: options.top]

    table = table.with_columns(
        items.items["kind"],
        items.items["item"],
        **ranked(chosen, groups),
        pattern_id=patterns.items["pattern_id"].extend_constant(
            None, len(table) - len(patterns.items)
        ),
        value_with=centres[0],
        value_without=centres[1],
        added_total=pl.col("added") * pooled.sizes[0],
    ).fill_nan(None)
    findings = _findings(study, table, chosen, pooled)
    if chosen and study.measure == DURATION and options.clock == "elapsed":
        with suppress(LimitError):
            findings = findings.with_columns(places_of(session, study, pooled, chosen))
    asked, tested = replace(options, measure=study.measure), table["q_value"].count()
    summary, planned = _summary(study), sorted(set(study.planned["target"]))
    contrast = Contrast(findings, summary, study.symptoms, asked, is_rate, tested, planned)
    return contrast, table


def tried(session: Session, options: ContrastOptions) -> Contrast:
    """One that is not to be stored."""
    with room_for(session, held_bytes(session, CONTRAST_HOLDS), "`contrast`"):
        return compute(session, options, outcomes_of(session, options.outcome))[0]


def stored(session: Session) -> Contrast | None:
    if (settings := runs.settings_of(session, "contrast")) is None:
        return None
    options = ContrastOptions(
        **{it.name: settings.get(it.name, it.default) for it in fields(ContrastOptions)}
    )
    # Format 1 had no such tables, and they give way to the user's own.
    ours = Schema(session).ours().keys()
    if "tested" not in settings or not {"findings", "outcomes"} <= ours:
        return _afresh(session, options)
    findings = session.query(Sql("FROM findings ORDER BY finding")).pl()
    outcomes = session.query(Sql("FROM outcomes ORDER BY case_count DESC, outcome")).pl()
    symptoms = SYMPTOMS.to_frame()
    if "symptoms" in ours:
        symptoms = session.query(Sql("FROM symptoms ORDER BY case_count DESC, activity")).pl()
    is_rate, tested, planned = settings["is_rate"], settings["tested"], settings.get("planned", [])
    return Contrast(findings, outcomes, symptoms, options, is_rate, tested, planned)


def leading(session: Session, *, with_case_data: bool = False) -> Contrast | None:
    """What a summary leads with: the stored contrast, or else that of durations, if any differ.

    Only `with_case_data` does it have a condition, or anything of an attribute.
    """
    if runs.settings_of(session, "mine") is None:
        return None
    found = stored(session)
    if found is None or (found.rests_on_attribute and not with_case_data):
        found = _afresh(session, ContrastOptions())
    return found if with_case_data or found is None else found.without_case_data()


def _afresh(session: Session, options: ContrastOptions) -> Contrast | None:
    try:
        return tried(session, options)
    except NoDifferenceError:
        return None
    except LimitError as error:
        logger.warning("No findings are shown. %s", error)
        return None
    except OptionError:
        # An exported copy lacks its condition.
        if options == ContrastOptions():
            raise
        return None


def _summary(study: Study) -> pl.DataFrame:
    rows = study.cases.group_by("outcome").agg(
        case_count=pl.len().cast(pl.Int64),
        share=pl.len() / len(study.cases),
        median_seconds=pl.median(DURATION),
        value=pl.mean("value") if study.is_rate else pl.median("value"),
    )
    return rows.sort("case_count", "outcome", descending=[True, False])


def _may_be_finding(study: Study, p_values: Array) -> Array:
    # If the question is what leads to an outcome, its own activities are no answer.
    barred = study.outcomes.sequels + study.outcomes.endings * study.is_settled
    topics, patterns = study.items.items["topics"], study.items.families[0].items
    is_allowed = ~topics.list.eval(pl.element().is_in(barred)).list.any().to_numpy()
    # The rounds of a loop are one finding, which is the repeat.
    is_allowed[: len(patterns)] &= ~patterns["has_repeat"].to_numpy()
    # Of hundreds of people and values some are lucky, and q would lend them the patterns' credit.
    of_data = slice(len(topics) - (count := len(study.items.families[-1].items)), None)
    is_allowed[of_data] &= p_values[of_data] * count < SIGNIFICANCE
    return is_allowed


def _compared(study: Study) -> tuple[Pooled, pl.DataFrame]:
    """Over all outcomes or, if they disagree, within the one in which the item tells most."""
    sides, used = study.sides, study.sides.comparable()
    names = study.stratum_outcomes.unique().sort()
    outcome_of = names.search_sorted(study.stratum_outcomes).to_numpy()
    count, weights = len(names), sides.sizes[0] * used

    def per_outcome(by_stratum: Array) -> Array:
        return np.asarray((weights * by_stratum) @ np.eye(count)[outcome_of])

    z = ratio(per_outcome(sides.delta), np.sqrt(per_outcome(weights * sides.delta_variance)))

    def holds(pooled: Pooled) -> Array:
        is_reversed = (z * np.sign(pooled.effect)[:, None] < -2) & (per_outcome(pooled.used) > 0)
        is_clear = (np.abs(pooled.added) > pooled.margin) & (pooled.added * pooled.effect > 0)
        is_large = pooled.sizes.min(axis=0) >= _LEAST_CASES
        return np.asarray(is_clear & is_large & ~is_reversed.any(axis=1))

    moved = np.abs(per_outcome(np.subtract(*sides.means))) * (np.abs(z) > 3)
    outcome = moved.argmax(axis=1)
    in_one = Pooled(sides, used & (outcome_of == outcome[:, None]))
    is_limited = ~holds(Pooled(sides, used)) & holds(in_one) & moved.any(axis=1)
    pooled = Pooled(sides, np.where(is_limited[:, None], in_one.used, used))

    is_tested = pooled.sizes[0] > 0
    sizes, others = pooled.sizes[0][is_tested], pooled.effective_without[is_tested]
    if study.is_rate:
        rate, other = pooled.average(sides.means)[:, is_tested]
        test = statistics.compare_rates(rate, other, sizes, others)
    else:
        untied = pooled.average(statistics.untied(sides.score_variance, sides.total))
        delta, p_value, untied = (it[is_tested] for it in (pooled.effect, pooled.p_value, untied))
        test = statistics.compare_ranks(delta, p_value, untied, sizes, others)
    # Picking an outcome is one more chance to be wrong for each of them.
    chances = np.where(is_limited, count + 1, 1)[is_tested]
    test = test._replace(p_value=np.minimum(test.p_value * chances, 1))
    columns = np.full((6, len(used)), np.nan)
    q_values = statistics.benjamini_hochberg(test.p_value)
    columns[:, is_tested] = *test, q_values, pooled.added[is_tested]
    table = pl.DataFrame(dict(zip((*test._fields, "q_value", "added"), columns, strict=True)))
    return pooled, table.with_columns(
        cases_with=sides.sizes[0].sum(axis=1).astype(np.int64),
        cases_without=sides.sizes[1].sum(axis=1).astype(np.int64),
        outcome=pl.when(pl.Series(is_limited)).then(names.gather(outcome)),
        is_sound=holds(pooled) & (columns[4] < SIGNIFICANCE),
    )


def _findings(study: Study, table: pl.DataFrame, chosen: list[int], pooled: Pooled) -> pl.DataFrame:
    names = (study.stratum_outcomes.filter(pooled.used[it]).drop_nulls() for it in chosen)
    low, high = pooled.added - pooled.margin, pooled.added + pooled.margin
    if not study.is_rate and study.values.min() >= 0:
        low, high = pooled.skewed_interval()
    # The ranks have settled the direction.
    low, high = (np.where(it * pooled.added > 0, it, 0)[chosen] for it in (low, high))
    rounds = [_further_rounds(study, pooled, place) for place in chosen]
    similar = (pl.len().over("group_id") - 1).cast(pl.Int32)
    return table.with_columns(similar_count=similar)[chosen, :].select(
        *("finding", "kind", "item", "pattern_id"),
        pl.Series("outcomes", ["; ".join(sorted(set(it))) or None for it in names], pl.String),
        pl.Series("cases_with", pooled.sizes[0, chosen], pl.Int64),
        pl.Series("cases_without", pooled.sizes[1, chosen], pl.Int64),
        *("value_with", "value_without", "added"),
        *(pl.Series("added_low", low), pl.Series("added_high", high)),
        *("added_total", "q_value", "similar_count"),
        place=pl.lit(None, pl.String),
        place_seconds=pl.lit(None, pl.Float64),
        added_per_round=pl.col("added_total") / pl.Series(rounds, dtype=pl.Float64),
    )


def _further_rounds(study: Study, pooled: Pooled, place: int) -> int | None:
    """How often the compared cases repeat an activity, if the item is that repeat."""
    kind, item, *_ = study.items.items.row(place)
    if kind != "repeat":
        return None
    own = study.footprints.filter(activity=item.removesuffix(REPEATED))
    compared = study.cases.filter(pooled.used[place, study.strata]).join(own, "order_id")
    return int((compared["occurrences"] - 1).sum())


def pattern_rows(session: Session, table: pl.DataFrame) -> pl.DataFrame:
    """Those of `pattern_contrast`, with the patterns' text and the time inside the findings.

    For all patterns, that time would cost more than all the rest.
    """
    rows = table.drop_nulls("pattern_id").rename({"item": "pattern"})
    found = rows.drop_nulls("finding")["pattern_id"].to_list()
    seconds = session.query("analysis/inside", pattern_ids=found, most=_TIMED_CASES).pl()
    (declared,) = (it.columns for it in tables_in("contrast") if it.name == "pattern_contrast")
    rows = rows.join(seconds, "pattern_id", "left").select(
        "pattern_id", "pattern", *list(declared)[1:]
    )
    return rows.sort("finding", "p_value", "pattern_id", nulls_last=True)

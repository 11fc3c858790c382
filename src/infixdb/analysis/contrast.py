"""What sets some cases apart from others with the same outcome, and what that costs."""

import logging
import re
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.analysis import candidates, statistics
from infixdb.analysis.attributes import attributes
from infixdb.analysis.candidates import Candidates
from infixdb.analysis.findings import DURATION, Contrast
from infixdb.analysis.incidence import read_incidence, read_patterns
from infixdb.analysis.measures import NoDifferenceError, measured
from infixdb.analysis.medians import medians
from infixdb.analysis.options import CONTRAST_HOLDS, ContrastOptions
from infixdb.analysis.outcomes import Outcomes, outcomes_of
from infixdb.analysis.statistics import ratio
from infixdb.analysis.stories import SIGNIFICANCE, choose_findings, ranked
from infixdb.analysis.strata import Pooled, Sides, rank_scores
from infixdb.arguments import nearest
from infixdb.errors import LimitError, OptionError
from infixdb.storage import runs
from infixdb.storage.memory import held_bytes, room_for
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql
from infixdb.timing.waiting import ends_of, time_spent
from infixdb.trees.ranges import Array
from infixdb.variants.stored import activities_of

logger = logging.getLogger(__name__)

_TIMED_CASES = 10_000
_PLACED_CASES = 20_000
_LEAST_CASES = 5
# What more of an outcome's cases have than this is part of that outcome.
_PART_OF_OUTCOME = 0.95
# Findings are chosen by how much they explain, and then ranked by cost.
_LEAST_CHOSEN = 15


def compute(
    session: Session, options: ContrastOptions, outcomes: Outcomes
) -> tuple[Contrast, pl.DataFrame]:
    """The findings, and the rows of `pattern_contrast` with the patterns' text."""
    logger.info("Contrasting the cases")
    measure, cases = measured(session, outcomes, options)
    values = cases["value"].to_numpy()
    is_rate = measure != DURATION and bool(np.isin(values, (0, 1)).all())
    summary = _summary(cases, is_rate=is_rate)
    names, barred = summary["outcome"], outcomes.sequels
    strata = (
        cases["outcome"].replace_strict(names, range(len(names)), return_dtype=pl.Int64).to_numpy()
    )
    if len(names) == 1:
        names = names.clear(1)
    elif cases.n_unique(["outcome", "value"]) == len(names):
        # The question is what leads to an outcome, so its own activities are no answer.
        names, strata, barred = names.clear(1), 0 * strata, barred + outcomes.endings

    patterns, incidence = read_patterns(session), read_incidence(session)
    variants = cases["variant_id"].to_numpy()
    families = [
        candidates.patterns(patterns, incidence, variants),
        candidates.activities(outcomes.footprints, cases["order_id"].to_numpy()),
        attributes(session, cases, partial(_is_ignored, _checked(session, options), measure)),
    ]
    items = Candidates(families)
    pooled, table = _compared(Sides(items, values, rank_scores(values, strata), strata), is_rate)
    is_barred = items.items["topics"].list.eval(pl.element().is_in(barred)).list.any().to_numpy()
    is_sound = table["is_sound"].to_numpy() & ~is_barred
    # Of hundreds of people and values some are lucky, and q would lend them the patterns' credit.
    is_of_data = np.arange(len(table)) >= len(table) - len(families[-1].items)
    is_sound &= ~is_of_data | (table["p_value"].to_numpy() * is_of_data.sum() < SIGNIFICANCE)

    centres, weights = pooled.average(pooled.sides.means), pooled.case_weights()
    if len(names) == 1:
        centres = np.where(pooled.sides.sizes > 0, pooled.sides.means, np.nan)[:, :, 0]
        weights = np.ones_like(weights)
    else:
        centres[:, pooled.sizes[0] == 0] = np.nan
    if not is_rate:
        mined = slice(len(patterns))
        centres[:, mined] = medians(incidence, variants, strata, values, weights[:, mined])
        is_sound[mined] &= np.subtract(*centres[:, mined]) * pooled.added[mined] >= 0
    chosen, groups = choose_findings(
        items, values, strata, pooled, is_sound, max(options.top, _LEAST_CHOSEN)
    )
    marked = {place: items.cases(place) for place in chosen}
    for place, (has, scope) in marked.items():
        if not is_rate and place >= len(patterns):
            sample = has[scope].astype(int), strata[scope], values[scope], weights[:, [place]]
            centres[:, [place]] = medians(csr_array([[0.0, 1.0]]), *sample)
    chosen = [it for it in chosen if np.subtract(*centres[:, it]) * pooled.added[it] >= 0]
    totals = pooled.added * pooled.sizes[0]
    chosen = sorted(chosen, key=lambda place: -abs(totals[place]))[: options.top]

    table = table.with_columns(
        items.items["kind"],
        items.items["item"],
        **ranked(chosen, groups),
        pattern_id=pl.when(pl.row_index() < len(patterns)).then(pl.row_index().cast(pl.Int32) + 1),
        value_with=centres[0],
        value_without=centres[1],
        added_total=pl.col("added") * pooled.sizes[0],
        outcome=names.gather(table["stratum"]),
    ).fill_nan(None)
    findings = _findings(table, chosen, pooled, names)
    if chosen and measure == DURATION:
        by_finding = pooled.case_weights()[:, chosen].swapaxes(0, 1)
        step = -(-len(cases) // _PLACED_CASES)
        shares = [
            (np.where(has, weight[0, strata], -weight[1, strata]) * scope)[::step] * step
            for weight, (has, scope) in zip(
                by_finding, map(marked.__getitem__, chosen), strict=True
            )
        ]
        with suppress(LimitError):
            findings = findings.with_columns(
                _places(
                    session, cases.gather_every(step), outcomes.sequels, shares, findings["added"]
                )
            )
    asked = replace(options, measure=measure)
    contrast = Contrast(findings, summary, asked, is_rate, table["q_value"].count())
    return contrast, _pattern_rows(session, table)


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
    if "tested" not in settings or not {"findings", "outcomes"} <= Schema(session).ours().keys():
        return _afresh(session, options)
    findings = session.query(Sql("FROM findings ORDER BY finding")).pl()
    outcomes = session.query(Sql("FROM outcomes ORDER BY case_count DESC, outcome")).pl()
    return Contrast(findings, outcomes, options, settings["is_rate"], settings["tested"])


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


def _summary(cases: pl.DataFrame, *, is_rate: bool) -> pl.DataFrame:
    rows = cases.group_by("outcome").agg(
        case_count=pl.len().cast(pl.Int64),
        share=pl.len() / len(cases),
        median_seconds=pl.median(DURATION),
        value=pl.mean("value") if is_rate else pl.median("value"),
    )
    return rows.sort("case_count", "outcome", descending=[True, False])


def _checked(session: Session, options: ContrastOptions) -> ContrastOptions:
    columns = {it for name in ("cases", "events") for it in session.cursor.table(name).columns}
    for name in (it for it in options.ignore if it not in columns):
        raise OptionError(f"ignore: there is no column {name!r}. {nearest(name, columns)}")
    return options


def _is_ignored(options: ContrastOptions, measure: str | None, column: str) -> bool:
    """What the question is made of would only restate it."""
    is_named = re.search(rf"(?<!\w){re.escape(column)}(?!\w)", options.where or "", re.IGNORECASE)
    return bool(is_named) or column in (measure, *options.ignore)


def _compared(sides: Sides, is_rate: bool) -> tuple[Pooled, pl.DataFrame]:
    """Over all outcomes or, if they disagree, within the one in which the item tells most."""
    count = sides.total.shape[1]
    used = sides.pairs > 0
    if count > 1:
        used &= sides.sizes[0] <= _PART_OF_OUTCOME * sides.total
    z = ratio(sides.delta, np.sqrt(sides.delta_variance)) * used

    def holds(pooled: Pooled) -> Array:
        is_reversed = (z * np.sign(pooled.effect)[:, None] < -2) & pooled.used
        is_clear = (np.abs(pooled.added) > pooled.margin) & (pooled.added * pooled.effect > 0)
        is_large = pooled.sizes.min(axis=0) >= _LEAST_CASES
        return np.asarray(is_clear & is_large & ~is_reversed.any(axis=1))

    moved = np.abs(np.subtract(*sides.means) * sides.sizes[0]) * (np.abs(z) > 3)
    stratum = moved.argmax(axis=1)
    in_one = Pooled(sides, used & (np.arange(count) == stratum[:, None]))
    is_limited = ~holds(Pooled(sides, used)) & holds(in_one) & moved.any(axis=1)
    pooled = Pooled(sides, np.where(is_limited[:, None], in_one.used, used))

    is_tested = pooled.sizes[0] > 0
    sizes, others = pooled.sizes[0][is_tested], pooled.effective_without[is_tested]
    if is_rate:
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
        stratum=pl.when(pl.Series(is_limited)).then(pl.Series(stratum)),
        is_sound=holds(pooled) & (columns[4] < SIGNIFICANCE),
    )


def _findings(
    table: pl.DataFrame, chosen: list[int], pooled: Pooled, outcomes: pl.Series
) -> pl.DataFrame:
    compared = ["; ".join(outcomes.filter(pooled.used[it]).drop_nulls()) or None for it in chosen]
    similar = (pl.len().over("group_id") - 1).cast(pl.Int32)
    return table.with_columns(similar_count=similar)[chosen, :].select(
        *("finding", "kind", "item", "pattern_id"),
        pl.Series("outcomes", compared, pl.String),
        pl.Series("cases_with", pooled.sizes[0, chosen], pl.Int64),
        pl.Series("cases_without", pooled.sizes[1, chosen], pl.Int64),
        *("value_with", "value_without", "added"),
        (pl.col("added") - pooled.margin[chosen]).alias("added_low"),
        (pl.col("added") + pooled.margin[chosen]).alias("added_high"),
        *("added_total", "q_value", "similar_count"),
        place=pl.lit(None, pl.String),
        place_seconds=pl.lit(None, pl.Float64),
    )


def _places(
    session: Session, cases: pl.DataFrame, sequels: list[str], shares: list[Array], added: pl.Series
) -> pl.DataFrame:
    """Per finding, the wait or activity whose time differs most, in the same comparison."""
    names = activities_of(session)
    spent = time_spent(session, names, cases.with_row_index("place"))
    places, seconds = spent["place"].to_numpy(), spent["seconds"].to_numpy()
    name = pl.coalesce(pl.format("the wait from {} to {}", "source", "target"), "source")
    differences = (
        spent.select("spent_in")
        .with_columns(pl.Series(str(n), share[places] * seconds) for n, share in enumerate(shares))
        .group_by("spent_in")
        .sum()
        .with_columns(**ends_of(names))
        .filter(~pl.any_horizontal(pl.col("source", "target").is_in(sequels).fill_null(False)))
        .sort("source", "target")
        .with_columns(name=name)
    )
    rows = []
    for number, direction in enumerate(added.sign()):
        column = differences[str(number)]
        best = (column * direction).arg_max()
        rows.append((None, None) if best is None else (differences["name"][best], column[best]))
    schema = {"place": pl.String, "place_seconds": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("place_seconds").round(3))


def _pattern_rows(session: Session, table: pl.DataFrame) -> pl.DataFrame:
    """With the time inside the findings. For all patterns it would cost more than all the rest."""
    rows = table.drop_nulls("pattern_id").rename({"item": "pattern"})
    found = rows.drop_nulls("finding")["pattern_id"].to_list()
    seconds = session.query("analysis/inside", pattern_ids=found, most=_TIMED_CASES).pl()
    (declared,) = (it.columns for it in tables_in("contrast") if it.name == "pattern_contrast")
    rows = rows.join(seconds, "pattern_id", "left").select(
        "pattern_id", "pattern", *list(declared)[1:]
    )
    return rows.sort("finding", "p_value", "pattern_id", nulls_last=True)

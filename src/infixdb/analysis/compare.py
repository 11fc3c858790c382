"""What differs between the closed cases of two logs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.analysis import candidates, statistics
from infixdb.analysis.candidates import Candidates, Family, Item
from infixdb.analysis.case_rules import LEAST_CASES, USUALLY, CaseRules
from infixdb.analysis.outcomes import closed_cases
from infixdb.analysis.stories import SIGNIFICANCE, choose_findings, ranked
from infixdb.analysis.strata import Pooled, Sides, rank_score, rank_scores
from infixdb.errors import OptionError
from infixdb.mining.options import DEFAULT_SUPPORT, MiningOptions
from infixdb.mining.threshold import readable
from infixdb.mining.variants import Variants
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.waiting import ends_of, portions, time_spent
from infixdb.trees.ranges import Array

logger = logging.getLogger(__name__)

# A time has to change by this share of a mean case to be a finding, however sure the change is.
_NOTICEABLE = 0.001
# Findings are chosen on so many cases, and among as many rules and times as make so many marks.
_CHOOSING_CASES, _CHOOSING_MARKS = 50_000, 10_000_000
# In bytes per row of each log.
SAMPLE_HOLDS = {"cases": 120, "activity_instances": 35, "orders": 1_500, "variant_nodes": 300}

Scoped = tuple[Array, list[Item]]


@dataclass(frozen=True)
class Sample:
    cases: pl.DataFrame
    variants: Variants
    footprints: pl.DataFrame
    time_spent: pl.DataFrame
    order_count: int

    @classmethod
    def of(cls, session: Session, activities: Sequence[str]) -> "Sample":
        """The `activities` are those of both logs."""
        cases = closed_cases(session).with_row_index("place")
        if not cases["variant_id"].sum():
            raise OptionError(
                f"The log {session.log!r} has no closed case with an activity. `derive` it with "
                "another --end-activity, or with --open-cases none."
            )
        variants = Variants.read(session, closed_only=True)
        footprints = session.query("analysis/footprints").pl()
        orders = session.column(Sql("SELECT max(order_id) FROM orders"))[0]
        spent = time_spent(session, activities, cases)
        return cls(cases.drop("case_id", "outcome"), variants, footprints, spent, orders)

    def totals(self) -> dict[str, Any]:
        return {"cases": len(self.cases), "median": self.cases["duration_seconds"].median()}


def differences(
    session: Session, own: Sample, other: Sample, activities: Sequence[str], top: int
) -> pl.DataFrame:
    """The rows of the table. The cases of both logs are numbered as one, this log's first."""
    logger.info("Comparing the logs")
    is_own = np.arange(len(own.cases) + len(other.cases)) < len(own.cases)
    shift = own.order_count + 1
    orders = np.concatenate([own.cases["order_id"], other.cases["order_id"] + shift])
    footprints = own.footprints.vstack(other.footprints.with_columns(pl.col("order_id") + shift))
    kept = np.sort(np.random.default_rng(0).permutation(len(is_own))[:_CHOOSING_CASES])

    families = [candidates.activities(footprints, orders), _patterns(own, other)]
    held = Candidates(families)
    hits, scopes = held.sums(csr_array(np.column_stack([is_own, ~is_own]).astype(float)))
    rules = CaseRules(session, footprints, orders, ~is_own)
    times, long_times = _times(own, other, activities, kept)
    table = pl.concat(
        [
            _shares(held.items, hits.T, scopes.T),
            _shares(rules.items, rules.hits, rules.sizes),
            times,
        ],
        how="diagonal",
    )
    q_values = statistics.benjamini_hochberg(table["p_value"].to_numpy())
    table = table.with_columns(q_value=q_values).with_row_index("row")
    is_rule = pl.max_horizontal("value", "value_against") >= USUALLY
    table = table.filter((pl.col("kind") != "rule") | is_rule)

    # Only what differs is worked out case by case.
    change = (pl.col("value") - pl.col("value_against")) * pl.col("effect").sign()
    least = _NOTICEABLE * np.nan_to_num(own.cases["duration_seconds"].to_numpy().mean())
    is_noticeable = ~pl.col("kind").is_in(["wait", "duration"]) | (change > least)
    differing = table.filter(pl.col("q_value") < SIGNIFICANCE, is_noticeable)
    first_rule, first_time = len(held.items), len(q_values) - len(times)
    balance = (
        pl.col("cases") * pl.col("cases_against") / pl.sum_horizontal("cases", "cases_against")
    )
    place = (pl.col("effect") ** 2 * balance).rank("ordinal", descending=True)
    is_held = pl.col("row") < first_rule
    differing = differing.filter(is_held | (place.over(is_held) <= _CHOOSING_MARKS / len(kept)))
    rows = differing["row"].to_list()
    chosen = [row - first_rule for row in rows if first_rule <= row < first_time]
    scoped = list(rules.broken(chosen, orders[kept]))
    scoped += [long_times[row - first_time] for row in rows if row >= first_time]
    families = [it.among(kept) for it in held.only(q_values[:first_rule] < SIGNIFICANCE).families]
    items = Candidates([*families, Family.of_cases(scoped, len(kept))])
    values, strata = is_own[kept].astype(float), np.zeros(len(kept), int)
    sides = Sides(items, values, rank_scores(values, strata), strata)
    alone = Pooled(sides, sides.pairs > 0)
    found = ranked(*choose_findings(items, values, strata, alone, alone.explained > 0, top))
    table = pl.DataFrame(found).hstack(differing.select("row")).join(table, "row", "right")
    return table.drop("row").sort("finding", "p_value", "kind", "item", nulls_last=True)


def _patterns(own: Sample, other: Sample) -> Family:
    """Mined from both logs at once, with equal weight, so that either can make one frequent."""
    both = own.variants.beside(other.variants)
    _, mined = readable(both, MiningOptions(), DEFAULT_SUPPORT / 2)
    # The matches come in batches, and there are none without patterns.
    tables = list(mined.tables(is_rewritten=False))
    schema = dict.fromkeys(("match_set_id", "variant_id"), pl.Int32)
    batches = [rows.select(*schema) for name, rows in tables if name == "match_sets"]
    matches = pl.concat([pl.DataFrame(schema=schema), *batches], how="vertical_relaxed").unique()
    matches = dict(tables)["pattern_match_sets"].cast(pl.Int32).join(matches, "match_set_id")
    places = (matches["pattern_id"].to_numpy() - 1, matches["variant_id"].to_numpy())
    shape = len(mined.patterns), len(both.case_counts) + 1
    later = other.cases["variant_id"].to_numpy()
    later = np.where(later > 0, later + len(own.variants.case_counts), 0)
    variants = np.concatenate([own.cases["variant_id"], later])
    return candidates.patterns(
        mined.patterns, csr_array((np.ones(len(matches)), places), shape), variants
    )


def _shares(items: pl.DataFrame, hits: Array, sizes: Array) -> pl.DataFrame:
    rates = statistics.ratio(hits, sizes)
    return _rows(items, sizes, rates, statistics.compare_rates(*rates, *sizes))


def _rows(
    items: pl.DataFrame, sizes: Array, values: Array, test: statistics.Comparison
) -> pl.DataFrame:
    cases, against = sizes.astype(np.int64)
    figures = {"value": values[0], "value_against": values[1], **test._asdict()}
    return items.select("kind", "item").hstack(
        pl.DataFrame({"cases": cases, "cases_against": against, **figures})
    )


def _times(
    own: Sample, other: Sample, activities: Sequence[str], kept: Array
) -> tuple[pl.DataFrame, list[Scoped]]:
    """Each wait and activity, among the cases that spend time in it. Items are of those `kept`."""
    later = other.time_spent.with_columns(pl.col("place") + len(own.cases))
    numbers = np.full(len(own.cases) + len(other.cases), -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    figures, marks, seconds = [], {}, pl.col("seconds").round(3)
    for spent in portions(own.time_spent.vstack(later), "spent_in"):
        owns = (pl.col("place") < len(own.cases)).sum()
        paths = (
            spent.group_by("spent_in")
            .agg("place", seconds, score=rank_score(seconds), own=owns, other=pl.len() - owns)
            .filter(pl.min_horizontal("own", "other") >= LEAST_CASES)
        )
        for path, places, times, scores, *sizes in zip(*paths, strict=True):
            values, is_own = times.to_numpy(), (places < len(own.cases)).to_numpy()
            means = values[is_own].mean(), values[~is_own].mean()
            delta = 2 * (scores.to_numpy()[is_own].mean() - scores.to_numpy()[~is_own].mean())
            figures.append((path, *sizes, *means, delta, scores.var()))
            cases = numbers[places.to_numpy()]
            marks[path] = cases[cases >= 0], cases[(cases >= 0) & _long(values, is_own)]
    columns = np.reshape(figures, (-1, 7)).T
    paths = (
        pl.DataFrame({"spent_in": columns[0].astype(np.int64)})
        .with_row_index("found")
        .with_columns(**ends_of(activities))
        .sort("source", "target")
        .with_columns(
            kind=pl.when(pl.col("target").is_null())
            .then(pl.lit("duration"))
            .otherwise(pl.lit("wait")),
            item=pl.concat_str("source", "target", separator=" -> ", ignore_nulls=True),
        )
    )
    scoped = [
        (marks[path][0], [Item(kind, item, [f"{kind} {item}"], marks[path][1])])
        for path, kind, item in paths.select("spent_in", "kind", "item").rows()
    ]
    columns = columns[1:, paths["found"].to_numpy()]
    test = statistics.compare_scores(*columns[4:], *columns[:2])
    return _rows(paths, columns[:2], columns[2:4], test), scoped


def _long(values: Array, is_own: Array) -> Array:
    """Whether each time is above the cut that tells the logs apart best."""
    distinct, levels = np.unique(values, return_inverse=True)
    own, other = (np.bincount(levels, side).cumsum() / side.sum() for side in (is_own, ~is_own))
    return np.asarray(values > distinct[np.abs(own - other).argmax()])

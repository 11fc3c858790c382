"""How cases end: the last activities that exclude each other, and what may follow them."""

from typing import NamedTuple

import polars as pl

from infixdb.errors import OptionError
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

OTHER = "(other)"
THEN = ", then "
_STOPS = "stops at {}"
MAX_OUTCOMES = 50
_MOST_ENDINGS = 30
_LEAST_CASES = 3
# An ending is last in this share of the cases that hold it, at least.
_OFTEN_LAST = 0.25
_NEARLY_ALL = 0.9
# Steps such as Notify and Archive close every case, after its outcome is settled.
_MOST_CLOSING_STEPS = 2

activity, weight = pl.col("activity"), pl.col("weight")


class Outcomes(NamedTuple):
    # Those of `closed_cases`, with their outcomes.
    cases: pl.DataFrame
    footprints: pl.DataFrame
    endings: list[str]
    # The activities that come only after an ending.
    sequels: list[str]


def closed_cases(session: Session, outcome: str | None = None) -> pl.DataFrame:
    """An id of 0 stands for none."""
    query = f"""
        SELECT case_id, coalesce(variant_id, 0) AS variant_id, coalesce(order_id, 0) AS order_id,
            duration_seconds, coalesce(epoch_us(start_time), 0) AS started,
            {quote(outcome) if outcome else "NULL"}::VARCHAR AS outcome
        FROM cases ANTI JOIN open_case_ids USING (case_id) ORDER BY 1
    """
    cases: pl.DataFrame = session.query(Sql(query)).pl()
    return cases


def outcomes_of(session: Session, column: str | None) -> Outcomes:
    """From a column of `cases`, or else from the log."""
    footprints = session.query("analysis/footprints").pl()
    if column is not None:
        return Outcomes(_by_column(session, column), footprints, [], [])
    cases = closed_cases(session).drop("outcome")
    held = footprints.join(cases.group_by("order_id").len("weight"), "order_id")
    named = list(runs.require(session, "load").get("end_activity") or ())
    endings, closing = (named, []) if len(named) > 1 else _endings(held, len(cases))
    held = held.filter(~activity.is_in(closing))
    ended = (
        held.filter(activity.is_in(endings))
        .group_by("order_id")
        .agg(ending=activity.sort_by("last_start", "activity").last(), ended=pl.max("last_end"))
    )
    held = held.join(ended, "order_id", "left").with_columns(
        is_after=(pl.col("first_start") > pl.col("ended")).fill_null(False)
    )
    later = held.group_by("activity").agg(after=weight.dot("is_after"), cases=weight.sum())
    later = later.filter(pl.col("after") >= _NEARLY_ALL * pl.col("cases"))
    sequels = later.sort(-pl.col("after").cast(pl.Int64), "activity")["activity"].to_list()
    sequel = activity.filter("is_after").cast(pl.Enum(sequels), strict=False).min().cast(pl.String)
    last = activity.sort_by("last_end", "last_start", "activity").last()
    names = held.group_by("order_id").agg(pl.first("ending", "weight"), sequel=sequel, last=last)
    stops = names.filter(pl.col("ending").is_null()).group_by("last").agg(weight.sum())
    stops = stops.filter(weight >= _LEAST_CASES).top_k(_MOST_ENDINGS, by=["weight", "last"])
    is_named = pl.col("last").is_in(stops["last"].to_list() if endings else [])
    with_sequel = pl.format("{}{}{}", "ending", pl.lit(THEN), "sequel")
    outcome = pl.coalesce(with_sequel, "ending", pl.when(is_named).then(pl.format(_STOPS, "last")))
    names = names.select("order_id", outcome=outcome)
    cases = cases.join(names, "order_id", "left", maintain_order="left")
    unnamed = pl.lit(OTHER if endings else None, pl.String)
    return Outcomes(
        cases.with_columns(pl.col("outcome").fill_null(unnamed)), footprints, endings, sequels
    )


def _by_column(session: Session, name: str) -> pl.DataFrame:
    columns = {it.lower(): it for it in session.cursor.table("cases").columns}
    if name.lower() not in columns:
        if name.lower() == "none":
            return closed_cases(session)
        raise OptionError(
            f"outcome must be a column of cases ({', '.join(columns.values())}) or none, "
            f"not {name!r}."
        )
    cases = closed_cases(session, columns[name.lower()])
    if (count := cases["outcome"].n_unique()) > MAX_OUTCOMES:
        raise OptionError(
            f"{name} has {count:,} values, and the limit for outcomes is {MAX_OUTCOMES}. "
            "Use a column with fewer."
        )
    return cases.with_columns(pl.col("outcome").fill_null(OTHER))


def _endings(held: pl.DataFrame, cases: int) -> tuple[list[str], list[str]]:
    """The endings, and the steps that close nearly all cases after them."""
    endings, covered = _exclusive(held)
    if covered < cases / 2:
        return [], []
    inner = endings
    closing: list[str] = []
    while len(inner) == 1 and covered >= 0.99 * cases and len(closing) < _MOST_CLOSING_STEPS:
        closing += inner
        inner, covered = _exclusive(held.filter(~activity.is_in(closing)))
        # One optional step before the close is a detour, and no outcome.
        if len(inner) > 1 and covered >= _NEARLY_ALL * cases:
            return inner, closing
    return endings, []


def _exclusive(held: pl.DataFrame) -> tuple[list[str], int]:
    """The last activities that exclude each other and end most cases, and the cases with one."""
    is_last = pl.col("last_end") >= pl.max("last_start").over("order_id")
    # A case that stops at what it began with has not got anywhere.
    is_last &= pl.col("first_start") > pl.min("first_end").over("order_id")
    counts = held.with_columns(ends=weight * is_last).group_by("activity")
    often = (
        counts.agg(pl.sum("ends", "weight"))
        .filter(pl.col("ends") >= _LEAST_CASES, pl.col("ends") >= _OFTEN_LAST * weight)
        .sort("ends", "activity", descending=[True, False])
        .head(_MOST_ENDINGS)
    )
    names, ends, cases = (often[column].to_list() for column in ("activity", "ends", "weight"))
    bits = {name: 1 << place for place, name in enumerate(names)}
    sets = held.group_by("order_id").agg(
        weight.first(), bits=activity.replace_strict(bits, default=0, return_dtype=pl.Int64).sum()
    )
    sets = sets.group_by("bits").agg(weight.sum())
    held_bits, weights = sets["bits"].to_numpy(), sets["weight"].to_numpy()
    best, most, best_bits = [], 0, 0
    for seed in range(len(names)):
        chosen, taken = [seed], 1 << seed
        for other in range(len(names)):
            shared = weights[(held_bits & taken > 0) & (held_bits >> other & 1 > 0)].sum()
            if shared <= (1 - _NEARLY_ALL) * min(cases[other], cases[seed]):
                chosen.append(other)
                taken |= 1 << other
        if (ended := sum(ends[it] for it in chosen)) > most:
            best, most, best_bits = chosen, ended, taken
    return [names[it] for it in best], int(weights[held_bits & best_bits > 0].sum())

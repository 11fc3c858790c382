"""The time between two activities, per case and summed up."""

from dataclasses import dataclass

import duckdb
import polars as pl

from infixdb.arguments import duration_seconds, nearest, require_known
from infixdb.errors import OptionError
from infixdb.phrases import counted, duration, percent
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote
from infixdb.timing.options import BetweenOptions
from infixdb.timing.waiting import require_times
from infixdb.variants.stored import activities_of

PERCENTILES = {"p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9, "p95": 0.95}
_PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q"}


@dataclass(frozen=True, repr=False)
class TimeBetween:
    """`times` has a row per time, `summary` one in all, and `groups` one per value of `by`."""

    options: BetweenOptions
    times: pl.DataFrame
    summary: pl.DataFrame
    groups: pl.DataFrame | None

    def sentences(self) -> list[str]:
        options, row = self.options, self.summary.row(0, named=True)
        measured = counted(row["count"], "instance" if options.every else "case")
        source, target = " or ".join(options.source), " or ".join(options.target)
        in_working_time = " of working time" * (options.clock == "working")
        said = [
            f"From {source} to {target}: {row['reached']:,} of {measured} got "
            f"there, and {row['never']:,} never did."
            + f" Still open, and not there yet: {row['open']:,}."
            * bool(row["open"])
        ]
        if row["reached"]:
            quarter, median, three_quarters, most, nearly_all = (
                duration(row[f"{name}_seconds"], options.clock) for name in PERCENTILES
            )
            said.append(
                f"The median is {median}{in_working_time}, and the middle half take {quarter} to "
                f"{three_quarters}. 90% take at most {most}, and 95% {nearly_all}."
            )
        if row.get("share_within") is not None:
            undecided = row["open"] - row["overdue"]
            said.append(
                f"Within {options.within}{in_working_time}: {row['within']:,} of "
                f"{row['count'] - undecided:,} ({percent(row['share_within'])}). "
                f"Late: {row['late']:,}. Never: {row['never']:,}."
                + f" Open and overdue: {row['overdue']:,}." * bool(row["overdue"])
                + f" Too early to say: {undecided:,}." * bool(undecided)
            )
        return said

    def __repr__(self) -> str:
        return "\n".join([*self.sentences(), *([] if self.groups is None else [str(self.groups)])])


def time_between(session: Session, options: BetweenOptions) -> TimeBetween:
    require_times(session, "between", options.clock)
    if not (options.source and options.target):
        raise OptionError("between needs a source and a target.")
    require_known("between", (*options.source, *options.target), activities_of(session))
    deadline, clock, loaded = options.within, options.clock, runs.require(session, "load")
    within = None if deadline is None else duration_seconds("within", deadline, clock)
    by, period = _register_splits(session, options.by)
    times = session.query(
        "timing/between",
        sources=list(options.source),
        targets=list(options.target),
        every=options.every,
        within=within,
        clock=clock,
        now=loaded.get("now"),
    ).pl()
    figures = _figures(has_deadline=within is not None)
    summary = times.select(**figures)
    if by is None:
        return TimeBetween(options, times.drop("split"), summary, None)
    if period:
        local = pl.col("start_time").dt.convert_time_zone(loaded["time_zone"])
        times = times.with_columns(split=local.dt.date().dt.truncate(period))
    groups = times.group_by("split").agg(**figures).sort("split", nulls_last=True)
    groups = groups if period else groups.sort("count", descending=True, maintain_order=True)
    name = {"split": f"cases.{by}" if by in (*times.columns, *figures) else by}
    return TimeBetween(options, times.rename(name), summary, groups.rename(name))


def _figures(*, has_deadline: bool) -> dict[str, pl.Expr]:
    def count(*states: str) -> pl.Expr:
        return pl.col("state").is_in(states).sum().cast(pl.Int64)

    seconds, decided = pl.col("seconds"), count("reached", "late", "never", "overdue")
    figures = {
        "count": pl.len().cast(pl.Int64),
        "reached": count("reached", "late"),
        "never": count("never"),
        "open": count("open", "overdue"),
        "mean_seconds": seconds.mean(),
        **{f"{name}_seconds": seconds.quantile(at, "linear") for name, at in PERCENTILES.items()},
    }
    deadline = {
        "within": count("reached"),
        "late": count("late"),
        "overdue": count("overdue"),
        "share_within": (count("reached") / decided).fill_nan(None),
    }
    return figures | deadline if has_deadline else figures


def _register_splits(session: Session, by: str | None) -> tuple[str | None, str | None]:
    """Returns the name of the split, and its length if it is a period. A column comes first."""
    cases, word = session.query(Sql("FROM cases")), (by or "").lower()
    column = next((it for it in cases.columns if it.lower() == word), None)
    period = None if column else _PERIODS.get(word)
    expression = quote(column) if column else "NULL" if period or by is None else by
    try:
        splits = cases.select("case_id", duckdb.SQLExpression(expression).alias("split"))
        session.register(splits=splits.to_arrow_table())
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise OptionError(
            "--by must be day, week, month or quarter, or a column or expression of cases. "
            f"{str(error).splitlines()[0]} {nearest(word, [*cases.columns, *_PERIODS])}"
        ) from error
    return column or (word if period else by), period

"""The figures of a process map."""

from dataclasses import dataclass

import polars as pl

from infixdb.errors import OptionError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.options import MapOptions
from infixdb.timing.waiting import has_times, path_waits, require_few_pairs

_ACTIVITIES = Sql("""
    SELECT
        activity, sum(repeats * cases)::BIGINT AS instance_count, sum(cases)::BIGINT AS case_count
    FROM (SELECT order_id, activity, count(*) AS repeats FROM order_instances GROUP BY ALL)
    JOIN (SELECT order_id, case_count AS cases FROM orders) USING (order_id)
    GROUP BY activity
    ORDER BY case_count DESC, instance_count DESC, activity
""")
_RESOURCES = Sql("""
    SELECT
        resource, count(*) AS instance_count, count(DISTINCT instance_id - "position") AS case_count
    FROM activity_instances
    WHERE resource IS NOT NULL
    GROUP BY resource
    ORDER BY case_count DESC, instance_count DESC, resource
""")
_CASE_COUNT = Sql("SELECT coalesce(sum(case_count), 0)::BIGINT FROM orders")


@dataclass(frozen=True, repr=False)
class Figures:
    # On a map of resources, these stand in the place of the activities.
    activities: pl.DataFrame
    # A source of None is the start, and a target of None the end.
    paths: pl.DataFrame
    overlaps: pl.DataFrame
    case_count: int
    # Both of the whole log.
    activity_count: int
    total_waiting_seconds: float


def map_figures(session: Session, options: MapOptions) -> Figures:
    """Paths pass over the activities that are left out. Their waits are those of the whole log."""
    ranked, waits = session.query(_ACTIVITIES).pl(), path_waits(session, options.clock)
    names = _shown(ranked, waits, options)
    if len(names) < len(ranked):
        shown = session.query("timing/shown_instances", activities=names).to_arrow_table()
        session.register(shown_instances=shown)
    else:
        session.run(Sql("CREATE OR REPLACE TEMP VIEW shown_instances AS FROM order_instances"))
    lines = session.query("timing/paths").pl()
    session.run(Sql("DROP VIEW shown_instances"))

    paths = lines.filter(is_overlap=False).drop("is_overlap", "loop_case_count")
    paths = paths.join(waits, ["source", "target"], "left", maintain_order="left")
    if has_times(session):
        paths = paths.with_columns(pl.col("wait_count", "total_waiting_seconds").fill_null(0))
    return Figures(
        ranked.filter(pl.col("activity").is_in(names)),
        paths,
        lines.filter("is_overlap").drop("is_overlap"),
        session.column(_CASE_COUNT)[0],
        len(ranked),
        float(waits["total_waiting_seconds"].sum()),
    )


def handover_figures(session: Session, options: MapOptions) -> Figures:
    """The paths are the handovers among the resources that are shown. There is no start or end."""
    ranked = session.query(_RESOURCES).pl()
    if ranked.is_empty():
        raise OptionError("This log names no resources. Load it with --resource COLUMN.")
    require_few_pairs(session)
    paths = session.query("timing/handover_paths", clock=options.clock).pl()
    costliest = paths.sort("total_waiting_seconds", descending=True, maintain_order=True)
    names = _shown(ranked, costliest, options)
    return Figures(
        ranked.filter(pl.col("resource").is_in(names)),
        paths.filter(pl.col("source").is_in(names), pl.col("target").is_in(names)),
        paths.select("source", "target", "pair_count", "case_count").clear(),
        session.column(_CASE_COUNT)[0],
        len(ranked),
        float(paths["total_waiting_seconds"].sum()),
    )


def _shown(ranked: pl.DataFrame, waits: pl.DataFrame, options: MapOptions) -> list[str]:
    names = ranked.to_series().to_list()
    if options.show == "waiting":
        names = [name for path in waits.select("source", "target").rows() for name in path] + names
    return list(dict.fromkeys(names))[: options.activities]

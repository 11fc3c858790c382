"""The map, waits and times between, on a public log and at two sizes, beside pm4py's graph."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, Settings, progress
from infixdb.models.extra import import_pm4py

FIGURES = "The map's figures"
JOBS: dict[str, Callable[[infixdb.Log, list[str]], object]] = {
    FIGURES: lambda log, _: log.map(),
    "The map, drawn": lambda log, _: log.map().svg,
    "`waits`, summed": lambda log, _: log.sql(
        "SELECT source, target, sum(seconds) FROM waits GROUP BY ALL"
    ).fetchall(),
    "`between`": lambda log, pair: log.between(pair[0], pair[1], within="1d"),
}
_COMPLETIONS = """
    SELECT case_id AS "case:concept:name", activity AS "concept:name", end_time AS "time:timestamp"
    FROM activity_instances
"""


def run(settings: Settings) -> str:
    sources = {"BPI 2012": settings.public_log("bpi2012")}
    for events in [5_000] if settings.is_tiny else [1_000_000, 10_000_000]:
        sources[f"{events:,} events"] = generated(settings, "realistic", ".parquet", events=events)
    rows, database = [], settings.scratch / "timing.duckdb"
    for name, source in sources.items():
        progress(f"Time and the map: {name}")
        alone(_load, source, database)
        runs = settings.runs
        ours = {job: median_run(_ours, job, database, runs=runs)["seconds"] for job in JOBS}
        peer = settings.peer_result(f"pm4py-map-{name}", partial(alone, _pm4py, database))[
            "seconds"
        ]
        times = map(page.seconds, [*ours.values(), peer])
        rows.append([name, *times, f"{peer / ours[FIGURES]:.1f}"])
    return page.table(["Log", *JOBS, "pm4py's graph", "pm4py / the map's figures"], rows)


def _load(source: Path, database: Path) -> None:
    database.unlink(missing_ok=True)
    infixdb.load(source, database).close()


def _ours(job: str, database: Path) -> Figures:
    # Both sides first run on a small log, so that imports are not timed.
    JOBS[job](infixdb.load(SAMPLE), ["Submit", "Screen"])
    with infixdb.open(database, read_only=True) as log:
        commonest = "SELECT activity FROM order_instances GROUP BY 1 ORDER BY count(*) DESC, 1"
        pair = [name for (name,) in log.sql(commonest).limit(2).fetchall()]
        with measured() as figures:
            JOBS[job](log, pair)
    return figures


def _pm4py(database: Path) -> Figures:
    with infixdb.open(database, read_only=True) as log:
        frame = log.sql(_COMPLETIONS).pl().to_pandas()
    pm4py = import_pm4py()
    pm4py.discover_performance_dfg(frame[:100].copy())
    with measured() as figures:
        pm4py.discover_performance_dfg(frame)
    return figures

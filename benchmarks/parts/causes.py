"""Causes against a simulation and at three sizes, and working time and handovers beside pm4py."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, Settings, progress
from datasets.waiting import SCENARIOS, simulate
from infixdb.models.extra import import_pm4py

OURS: dict[str, Callable[[infixdb.Log], object]] = {
    "`causes`": lambda log: log.causes(),
    "The map in working time": lambda log: log.map(clock="working"),
    "`handovers`": lambda log: log.sql("FROM handovers").fetchall(),
}
PM4PY: dict[str, Callable[[Any, Any], object]] = {
    "The map in working time": lambda it, log: it.discover_performance_dfg(
        log, business_hours=True
    ),
    "`handovers`": lambda it, log: it.discover_handover_of_work_network(log),
}
_COMPLETIONS = """
    SELECT
        case_id AS "case:concept:name", activity AS "concept:name", end_time AS "time:timestamp",
        resource AS "org:resource"
    FROM activity_instances ORDER BY case_id, end_time
"""


def run(settings: Settings) -> str:
    return "\n\n".join([_accuracy(), _beside_pm4py(settings), _sizes(settings)])


def _accuracy() -> str:
    rows = []
    for name, stages in SCENARIOS.items():
        frame, truth = simulate(stages)
        paths = infixdb.load(frame).causes()
        shares = (
            f"{cause} {true / truth.total():.0%} / "
            f"{paths[f'{cause}_seconds'].sum() / paths['seconds'].sum():.0%}"
            for cause, true in truth.most_common()
        )
        rows.append([name, ", ".join(shares)])
    return page.table(["Simulation", "True share / share found"], rows)


def _sizes(settings: Settings) -> str:
    sources = {"BPI 2012": settings.public_log("bpi2012")}
    for events in [5_000] if settings.is_tiny else [1_000_000, 10_000_000]:
        sources[f"{events:,} events"] = generated(settings, "realistic", ".parquet", events=events)
    rows, database = [], settings.scratch / "causes.duckdb"
    for name, source in sources.items():
        progress(f"Causes: {name}")
        alone(_load, source, database)
        times = (median_run(_ours, job, database, runs=settings.runs)["seconds"] for job in OURS)
        rows.append([name, *map(page.seconds, times)])
    return page.table(["Log", *OURS], rows)


def _beside_pm4py(settings: Settings) -> str:
    rows, database = [], settings.scratch / "causes.duckdb"
    alone(_load, settings.public_log("bpi2017_workitems", ".csv.gz"), database)
    for number, job in enumerate(PM4PY):
        ours = median_run(_ours, job, database, runs=settings.runs)["seconds"]
        theirs = partial(alone, _pm4py, job, database)
        peer = settings.peer_result(f"pm4py-working-{number}", theirs)["seconds"]
        rows.append([job, page.seconds(ours), page.seconds(peer), f"{peer / ours:.0f}"])
    return page.table(["BPI 2017 work items", "infixdb", "pm4py", "pm4py / infixdb"], rows)


def _load(source: Path, database: Path) -> None:
    database.unlink(missing_ok=True)
    with infixdb.load(source, database) as log:
        log.calendar()


def _ours(job: str, database: Path) -> Figures:
    # Both sides first run on a small log, so that imports are not timed.
    (sample := infixdb.load(SAMPLE)).calendar()
    OURS[job](sample)
    with infixdb.open(database) as log:
        log.console()
        with measured() as figures:
            OURS[job](log)
    return figures


def _pm4py(job: str, database: Path) -> Figures:
    with infixdb.open(database, read_only=True) as log:
        frame = log.sql(_COMPLETIONS).pl().to_pandas()
    PM4PY[job](import_pm4py(), frame[:100].copy())
    with measured() as figures:
        PM4PY[job](import_pm4py(), frame)
    return figures

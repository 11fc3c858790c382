"""`contrast`, and `compare` on two halves of a log."""

from pathlib import Path

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, Settings, progress

JOBS = ("contrast", "compare")


def run(settings: Settings) -> str:
    sources = {"BPI 2012": settings.public_log("bpi2012")}
    for events in [5_000] if settings.is_tiny else [1_000_000, 10_000_000]:
        sources[f"{events:,} events"] = generated(settings, "realistic", ".parquet", events=events)
    rows, database = [], settings.scratch / "findings.duckdb"
    for name, source in sources.items():
        progress(f"Findings: {name}")
        alone(_load, source, database)
        runs = settings.runs
        times = (median_run(_timed, job, database, runs=runs)["seconds"] for job in JOBS)
        rows.append([name, *map(page.seconds, times)])
    return page.table(["Log", "`contrast`", "`compare`, half with half"], rows)


def _load(source: Path, database: Path) -> None:
    database.unlink(missing_ok=True)
    with infixdb.load(source, database) as log:
        log.mine(readable=True)
        for half, name in enumerate(("even", "odd")):
            log.filter(name, where=f"hash(case_id) % 2 = {half}")


def _timed(job: str, database: Path) -> Figures:
    # First a small log, so that imports are not timed.
    infixdb.analyze(SAMPLE, ":memory:").close()
    name = "main" if job == "contrast" else "even"
    with infixdb.open(database, name) as log, measured() as figures:
        log.contrast() if job == "contrast" else log.compare(against="odd")
    return figures

"""The SQL functions on a table of events, beside loading that table and running the step."""

from collections.abc import Callable
from pathlib import Path

import duckdb

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, Settings, progress

_VARIANTS = "SELECT case_id, variant FROM cases JOIN variants USING (variant_id)"
# The arguments of each function, and the same in Python.
JOBS: dict[str, tuple[str, Callable[[infixdb.Log, list[str]], object]]] = {
    "concurrency_variants": ("'work'", lambda log, _: log.sql(_VARIANTS).pl()),
    "mine_infixes": ("source := 'work'", lambda log, _: log.mine()),
    "log_skeleton": ("source := 'work'", lambda log, _: log.skeleton()),
    "skeleton_violations": (
        "'work'",
        lambda log, _: (log.check(against="main"), log.sql("FROM violations").pl()),
    ),
    "time_between": ("$1, $2, source := 'work'", lambda log, pair: log.between(pair[0], pair[1])),
}
_COMMONEST = "SELECT activity FROM work GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 2"


def run(settings: Settings) -> str:
    sources = {"BPI 2012": settings.public_log("bpi2012")}
    events = 5_000 if settings.is_tiny else 10_000_000
    sources[f"{events:,} events"] = generated(settings, "realistic", ".parquet", events=events)
    sample, work = settings.scratch / "sample.parquet", settings.scratch / "work.parquet"
    alone(_write_instances, SAMPLE, sample)
    rows, runs = [], settings.runs
    for name, source in sources.items():
        progress(f"SQL functions on a source: {name}")
        alone(_write_instances, source, work)
        for job in JOBS:
            sql, python = (
                median_run(_timed, job, in_sql, sample, work, runs=runs)["seconds"]
                for in_sql in (True, False)
            )
            rows.append(
                [f"{name}: `{job}`", *map(page.seconds, (sql, python)), f"{sql / python:.2f}"]
            )
    return page.table(["Log and function", "SQL", "Python", "SQL / Python"], rows)


def _write_instances(source: Path, target: Path) -> None:
    instances = "SELECT case_id, activity, start_time, end_time FROM activity_instances"
    infixdb.load(source).sql(instances).write_parquet(str(target))


def _timed(job: str, in_sql: bool, sample: Path, work: Path) -> Figures:
    arguments, step = JOBS[job]
    # The first round is on a small log, so that imports are not timed.
    for file in (sample, work):
        with duckdb.connect() as connection:
            connection.read_parquet(str(file)).create_view("work")
            pair = [name for (name,) in connection.sql(_COMMONEST).fetchall()]
            if job == "skeleton_violations":
                infixdb.load(file, connection, open_cases="none").skeleton(noise=0.01)
            with measured() as figures:
                if in_sql:
                    infixdb.register(connection)
                    values = pair if "$" in arguments else None
                    connection.sql(f"FROM {job}({arguments})", params=values).pl()
                else:
                    step(infixdb.load(file, connection, name="work_log", open_cases="none"), pair)
    return figures

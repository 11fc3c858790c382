"""The same jobs from Python, SQL and Polars, each starting from a Parquet file of instances."""

from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, BenchmarkError, Settings, progress

_INSTANCES = "SELECT case_id, activity, start_time, end_time FROM activity_instances"
_VARIANTS = "SELECT case_id, variant FROM cases JOIN variants USING (variant_id)"
_OF_SOURCE = "FROM concurrency_variants('source')"
_COMMONEST = "SELECT activity FROM activity_instances GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 2"


def _loaded(file: Path) -> infixdb.Log:
    return infixdb.load(file, open_cases="none")


def _in_sql(file: Path, query: str, *values: str) -> pl.DataFrame:
    with duckdb.connect() as connection:
        infixdb.register(connection)
        connection.read_parquet(str(file)).create_view("source")
        return connection.sql(query, params=values or None).pl()


def _in_polars(file: Path) -> pl.LazyFrame:
    return infixdb.concurrency_variants(pl.scan_parquet(file))


_HAVING = " WHERE contains_infix(variant, ?)"
JOBS: dict[str, dict[str, Callable[[Path, str], pl.DataFrame]]] = {
    "The variant of each case": {
        "Python": lambda file, _: _loaded(file).sql(_VARIANTS).pl(),
        "SQL": lambda file, _: _in_sql(file, _OF_SOURCE),
        "Polars": lambda file, _: _in_polars(file).collect(),
    },
    "The cases with a pattern": {
        "Python": lambda file, search: _loaded(file).sql(_VARIANTS + _HAVING, [search]).pl(),
        "SQL": lambda file, search: _in_sql(file, _OF_SOURCE + _HAVING, search),
        "Polars": lambda file, search: (
            _in_polars(file).filter(pl.col("variant").infix.contains(search)).collect()
        ),
    },
    "Mining at 5%": {
        "Python": lambda file, _: _loaded(file).mine(min_support=0.05),
        "SQL": lambda file, _: _in_sql(
            file, "FROM mine_infixes(source := 'source', min_support := 0.05)"
        ),
    },
}


def run(settings: Settings) -> str:
    events = 5_000 if settings.is_tiny else 10_000_000
    sources = {
        "BPI 2012": settings.public_log("bpi2012"),
        f"{events:,} events": generated(settings, "realistic", ".parquet", events=events),
    }
    small, file = settings.scratch / "small.parquet", settings.scratch / "instances.parquet"
    alone(_write_instances, SAMPLE, small)
    rows, runs = [], settings.runs
    for name, source in sources.items():
        search = alone(_write_instances, source, file)
        for job, ways in JOBS.items():
            progress(f"{job}: {name}")
            found = [median_run(_timed, job, way, small, file, search, runs=runs) for way in ways]
            if len({it["rows"] for it in found}) > 1:
                raise BenchmarkError(f"{job}: the numbers of rows differ on {name}.")
            python, *others = (it["seconds"] for it in found)
            cells = [f"{page.seconds(it)} ({it / python:.2f}x)" for it in others]
            rows.append([f"{name}: {job}", page.seconds(python), *cells, ""][:4])
    return page.table(["Log and job", "Python", "SQL", "Polars"], rows)


def _write_instances(source: Path, file: Path) -> str:
    """Returns a search for the two most frequent activities."""
    with infixdb.load(source) as log:
        log.sql(_INSTANCES).pl().write_parquet(file)
        return " ... ".join(f'"{name}"' for (name,) in log.sql(_COMMONEST).fetchall())


def _timed(job: str, way: str, small: Path, file: Path, search: str) -> Figures:
    # First on a small log, so that imports are not timed.
    JOBS[job][way](small, "Submit")
    with measured() as figures:
        figures["rows"] = len(JOBS[job][way](file, search))
    return figures

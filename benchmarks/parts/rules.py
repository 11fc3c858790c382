"""Checking each kind of the user's own rules, on a public log and at two sizes."""

from pathlib import Path

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, Settings, progress

KINDS = ("precedence", "chain_response", "deadline", "separation", "never")
_COMMONEST = "SELECT activity FROM order_instances GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 2"


def run(settings: Settings) -> str:
    sources = {"BPI 2012": settings.public_log("bpi2012")}
    for events in [5_000] if settings.is_tiny else [1_000_000, 10_000_000]:
        sources[f"{events:,} events"] = generated(settings, "realistic", ".parquet", events=events)
    rows, database = [], settings.scratch / "rules.duckdb"
    for name, source in sources.items():
        progress(f"Rules of your own: {name}")
        alone(_load, source, database)
        runs = settings.runs
        times = [median_run(_ours, kind, database, runs=runs)["seconds"] for kind in KINDS]
        rows.append([name, *map(page.seconds, times)])
    return page.table(["Log", *(f"`{kind}`" for kind in KINDS)], rows)


def _load(source: Path, database: Path) -> None:
    database.unlink(missing_ok=True)
    infixdb.load(source, database).close()


def _ours(kind: str, database: Path) -> Figures:
    # First on a small log, so that imports are not timed.
    small = infixdb.load(SAMPLE)
    small.check(rules=[_rule(kind, small)])
    with infixdb.open(database) as log:
        rule = _rule(kind, log)
        with measured() as figures:
            log.check(rules=[rule])
    return figures


def _rule(kind: str, log: infixdb.Log) -> dict[str, str]:
    (source,), (target,) = log.sql(_COMMONEST).fetchall()
    if kind == "never":
        return {"relation": kind, "pattern": f'"{source}" ... "{target}"'}
    resources = [name for name in log.sql("FROM events").columns if "resource" in name]
    own = {"deadline": {"within": "1d"}, "separation": {"attribute": [*resources, "activity"][0]}}
    return {"relation": kind, "source": source, "target": target} | own.get(kind, {})

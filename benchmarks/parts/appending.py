"""Appending the newest hundredth of a large log, against doing it all again."""

import shutil
from pathlib import Path

import duckdb

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import Settings, progress


def run(settings: Settings) -> str:
    events = 10_000 if settings.is_tiny else 10_000_000
    source = generated(settings, "realistic", ".parquet", events=events)
    old, new, stored, copy = (
        settings.scratch / name
        for name in ("old.parquet", "new.parquet", "old.duckdb", "copy.duckdb")
    )
    alone(_split, source, old, new)
    alone(_load, [old], stored)
    progress("Appending, and loading again")
    appended = median_run(_append, new, stored, copy, runs=settings.runs)
    loaded = median_run(_load, [old, new], copy, runs=settings.runs)
    rows = [
        [work, page.seconds(found["seconds"]), page.megabytes(found["peak_bytes"])]
        for work, found in {"`load`, `mine` and `skeleton`": loaded, "`append`": appended}.items()
    ]
    ratio = loaded["seconds"] / appended["seconds"]
    table = page.table([f"{events:,} events, of which 1% are new", "Time", "Peak memory"], rows)
    return f"{table}\n\nAppending is {ratio:.1f} times as fast."


def _split(source: Path, old: Path, new: Path) -> None:
    """By time, so that the new events go on with cases that were running."""
    rows = duckdb.read_parquet(str(source))
    (cut,) = rows.aggregate("quantile_disc(epoch(end_time), 0.99)").fetchall()[0]
    rows.filter(f"epoch(end_time) <= {cut}").write_parquet(str(old))
    rows.filter(f"epoch(end_time) > {cut}").write_parquet(str(new))


def _load(sources: list[Path], database: Path) -> Figures:
    database.unlink(missing_ok=True)
    with measured() as figures, infixdb.load(sources, database) as log:
        log.mine()
        log.skeleton()
    return figures


def _append(source: Path, stored: Path, database: Path) -> Figures:
    shutil.copy(stored, database)
    with measured() as figures, infixdb.open(database) as log:
        log.append(source)
    return figures

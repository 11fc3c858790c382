"""Large logs on one machine, under a memory limit."""

from pathlib import Path
from tempfile import TemporaryDirectory

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, UnfinishedError, alone, measured
from benchmarks.settings import Settings, progress

# DuckDB caches as much as it may, so only a low limit shows how much XES needs.
MEMORY_LIMITS = {".parquet": "4GB", ".xes": "1GB"}
STEPS = ("load", "mine", "skeleton")


def run(settings: Settings) -> str:
    unit = 1_000 if settings.is_tiny else 1_000_000
    rows, rates = [], []
    for events in (10 * unit, 100 * unit):
        source = generated(settings, "realistic", ".parquet", events=events)
        row, rate = _row(settings, "Parquet", source, STEPS)
        rows.append(row)
        rates.append(rate)
    for size in (500 * unit, 5_000 * unit):
        source = generated(settings, "realistic", ".xes", size, events=100 * unit)
        rows.append(_row(settings, f"XES, {page.megabytes(size)}", source, STEPS[:1])[0])
    header = ["Source", "Events", "Load", "Mine", "Skeleton", "Per event", "Peak memory"]
    verdict = "**A Parquet log did not finish.**"
    if all(rates):
        growth = rates[1] / rates[0]
        verdict = f"With ten times the events, an event takes {growth:.2f} times as long."
    return f"{page.table(header, rows)}\n\n{verdict}"


def _row(
    settings: Settings, name: str, source: Path, steps: tuple[str, ...]
) -> tuple[list[str], float | None]:
    """The row, and the seconds per event."""
    progress(f"Loading {source.name}")
    try:
        with TemporaryDirectory(dir=settings.scratch) as folder:
            events, found = alone(_work, source, Path(folder) / "log.duckdb", steps)
    except UnfinishedError as error:
        progress(str(error))
        return [name, "", f"**{error.outcome}**", "", "", "", ""], None
    times = [page.seconds(found[step]["seconds"]) if step in found else "" for step in STEPS]
    rate = sum(figures["seconds"] for figures in found.values()) / events
    peak = page.megabytes(found[steps[-1]]["peak_bytes"])
    row = [name, f"{events:,}", *times, f"{rate * 1e6:.2f} µs", peak]
    progress(" | ".join(row))
    return row, rate


def _work(source: Path, database: Path, steps: tuple[str, ...]) -> tuple[int, dict[str, Figures]]:
    found = {}
    with measured() as found["load"]:
        log = infixdb.load(source, database, memory_limit=MEMORY_LIMITS[source.suffix])
    with log:
        for step in steps[1:]:
            with measured() as found[step]:
                getattr(log, step)()
        ((events,),) = log.sql("SELECT count(*) FROM events").fetchall()
    return events, found

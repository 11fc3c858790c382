"""How well `trend` finds changes, and how long it takes."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import SAMPLE, Settings, progress
from datasets.drift import KINDS, drifting, office

# A change counts as found within so many cases.
LAG = 200
_PUBLIC = {"ceravolo": [500], "ostovar": [1000, 2000]}
_GENERATED = {"one change": (500, 500), "two": (1000,) * 3, "nine": (250,) * 10}
_PLACES = """
    SELECT DISTINCT place
    FROM changes JOIN (
        SELECT case_id, row_number() OVER (ORDER BY start_time, case_id) - 1 AS place FROM cases
    ) USING (case_id)
    WHERE kind IN ('activity', 'path', 'pattern', 'rule')
"""


def run(settings: Settings) -> str:
    seeds, rows = range(1000, 1001 if settings.is_tiny else 1020), []
    for name, lengths in _GENERATED.items():
        truth = list(accumulate(lengths[:-1]))
        kinds = zip(seeds, KINDS, strict=False)
        logs = ((drifting(kind, seed, lengths, noise=0.2), truth) for seed, kind in kinds)
        rows.append([f"Generated, {name}", *scores(logs)])
    for name, truth in () if settings.is_tiny else _PUBLIC.items():
        files = sorted((settings.public_logs() / "logs" / "drift").glob(f"{name}_*"))
        rows.append([f"{name.title()} et al.", *scores((file, truth) for file in files)])
    alarms = [
        [f"{load:.0%}", f"{sum(_has_changes(seed, load) for seed in seeds)} of {len(seeds)}"]
        for load in (0.5, 0.8, 0.9, 0.95)
    ]
    return "\n\n".join(
        [
            page.table(["Logs", "Changes", "Found", "False", "F-score"], rows),
            page.table(["A steady log whose clerk is busy", "Logs with a change"], alarms),
            page.table(["Log", "`trend`"], _times(settings)),
        ]
    )


def scores(logs: Iterable[tuple[object, Sequence[int]]]) -> tuple[int, int, int, str]:
    """Of sources with the places of their changes: how many there are, hits, false ones, and F."""
    changes = hits = found = 0
    for source, truth in logs:
        with infixdb.load(source) as log:
            log.trend()
            left = sorted(place for (place,) in log.sql(_PLACES).fetchall())
        changes, found = changes + len(truth), found + len(left)
        for place in truth:
            if near := [it for it in left if abs(it - place) <= LAG]:
                left.remove(near[0])
                hits += 1
    return changes, hits, found - hits, f"{2 * hits / (changes + found):.3f}"


def _has_changes(seed: int, load: float) -> bool:
    with infixdb.load(office(seed, load=load, extract="events")) as log:
        return len(log.changes()) > 0


def _times(settings: Settings) -> Iterable[list[str]]:
    sources = {"BPI 2012": settings.public_log("bpi2012")}
    for events in [5_000] if settings.is_tiny else [1_000_000, 10_000_000]:
        sources[f"{events:,} events"] = generated(settings, "realistic", ".parquet", events=events)
    database = settings.scratch / "trends.duckdb"
    for name, source in sources.items():
        progress(f"Trends: {name}")
        alone(_load, source, database)
        yield [name, page.seconds(median_run(_timed, database, runs=settings.runs)["seconds"])]


def _load(source: Path, database: Path) -> None:
    database.unlink(missing_ok=True)
    with infixdb.load(source, database) as log:
        log.mine(readable=True)


def _timed(database: Path) -> Figures:
    # First a small log, so that imports are not timed.
    infixdb.analyze(SAMPLE, ":memory:").close()
    with infixdb.open(database) as log, measured() as figures:
        log.trend()
    return figures

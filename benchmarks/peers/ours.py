"""infixdb's side of each comparison. Each job first runs on the sample, to leave imports out."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

import infixdb
from benchmarks.measure import Figures, measured
from benchmarks.peers.frames import digest
from benchmarks.settings import ROOT, SAMPLE
from infixdb.readers.decisions import Decisions
from infixdb.readers.intake import take_in
from infixdb.readers.options import ReadOptions
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.tables import tables_in


def store(source: Path, database: Path) -> int:
    """Load a log into a file, and return its number of variants."""
    with infixdb.load(source, database) as log:
        return log.totals()["variants"]


def mine(database: Path, keep: str, min_count: int) -> Figures:
    _warm_log().mine(keep=keep)
    with infixdb.open(database) as log, measured() as figures:
        patterns = log.mine(keep=keep, weight="variants", min_count=min_count)
    return figures | {"patterns": _rows(patterns)}


def mine_with_gaps(database: Path, min_count: int) -> Figures:
    _warm_log().mine(max_gaps=1, min_support=0.5)
    with infixdb.open(database) as log, measured() as figures:
        patterns = log.mine(keep="all", max_gaps="any", min_count=min_count)
    return figures | {"patterns": _rows(patterns)}


def variants(database: Path) -> Figures:
    _warm_log()
    with infixdb.open(database) as log:
        with measured() as figures:
            log.derive()
        unfinished = "SELECT DISTINCT case_id FROM activity_instances WHERE is_unfinished"
        totals = log.totals()
        return figures | {
            "counts": (totals["cases"], totals["variants"]),
            "unfinished_cases": len(log.sql(unfinished).fetchall()),
        }


def variants_in_memory(source: Path) -> Figures:
    log = infixdb.load(source)
    with measured() as figures:
        log.derive()
    return figures


def file_to_patterns(source: Path, min_count: int) -> Figures:
    _warm_log().mine(keep="all")
    with (
        TemporaryDirectory() as folder,
        measured() as figures,
        infixdb.load(source, Path(folder) / "log.duckdb") as log,
    ):
        patterns = log.mine(keep="all", weight="variants", min_count=min_count)
    return figures | {"patterns": _rows(patterns)}


def skeleton(events: Path) -> Figures:
    warm = _warm_log()
    warm.skeleton()
    warm.check()
    frame = pl.read_parquet(events)
    with measured() as loading:
        log = infixdb.load(frame, order_by="row")
    with measured() as figures:
        log.skeleton()
        fits = log.check()["fits"]

    def pairs(relation: str) -> list[tuple[str, str]]:
        query = "SELECT source, target FROM skeleton_relations WHERE relation = ?"
        return log.sql(query, [relation]).fetchall()

    bounds = log.sql(
        "SELECT activity, min_per_case, max_per_case FROM skeleton_activities"
        " WHERE activity NOT IN ('[start]', '[end]')"
    )
    return figures | {
        "loading_seconds": loading["seconds"],
        "bounds": bounds.fetchall(),
        "never_together": pairs("not_coexistence"),
        "fitting": fits.sum(),
    }


def read_xes(source: Path) -> Figures:
    """Up to a filled `events` table, with every check, and without variants."""
    for path in (SAMPLE, source):
        place = Store.on(duckdb.connect(), "main")
        with measured() as figures, place.transaction() as session:
            Schema(session).create(tables_in("load") + tables_in("variants"))
            take_in(session, path, ReadOptions(), Decisions())
    events = place.connection.sql('SELECT case_id, activity, "timestamp" FROM events').pl()
    return figures | {"digest": digest(events)}


def _warm_log() -> infixdb.Log:
    return infixdb.load(ROOT / "datasets" / "loans.csv")


def _rows(patterns: pl.DataFrame) -> list[dict[str, object]]:
    return patterns.select("pattern", "support", "is_closed", "is_maximal").to_dicts()

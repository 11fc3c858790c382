"""The errors of `predict` on logs that are cut off and by PGTNet's protocol, and its time."""

from pathlib import Path

import polars as pl

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.predictions import CUTS, cut_off, holdout_error, usual_deadline
from benchmarks.settings import SAMPLE, Settings, progress

_LOGS = {
    "BPI 2012": "bpi2012",
    "BPI 2020, prepaid": "bpi2020_prepaid",
    "Helpdesk": "helpdesk",
    "Production": "production",
    "Sepsis": "sepsis",
}
# In days: PGTNet, and the best of its three baselines.
_PUBLISHED = {"Helpdesk": (5.41, 4.80), "BPI 2012": (5.49, 6.15), "Sepsis": (16.43, 15.71)}

truth, chance = pl.col("truth"), pl.col("miss_chance")


def run(settings: Settings) -> str:
    return "\n\n".join([_cut_off(settings), _beside_pgtnet(settings), _sizes(settings)])


def _cut_off(settings: Settings) -> str:
    sources, rows = {"Loans, generated": SAMPLE}, []
    if not settings.is_tiny:
        sources |= {name: settings.public_log(file) for name, file in _LOGS.items()}
    for name, source in sources.items():
        progress(f"Predictions: {name}")
        with infixdb.load(source) as log:
            found = cut_off(log, usual_deadline(log), CUTS[-1:] if settings.is_tiny else CUTS)
        rows.append([name, *scores(found)])
    header = ["Log", "Predicted", "Error / the median's", "At worst", "In the 80% range", "Gap"]
    return page.table(header, rows)


def scores(found: pl.DataFrame) -> list[str]:
    error, plain = ((pl.col(it) - truth).abs().mean() for it in ("remaining_seconds", "plain"))
    shares = found.group_by("cut").agg(share=error / plain)["share"]
    held = found.select(truth.is_between("remaining_low", "remaining_high").mean()).item()
    due = found.drop_nulls("miss_chance")
    gaps = due.group_by(group=(4 * chance).floor()).agg(gap=(chance - pl.col("missed")).sum().abs())
    gap = f"{gaps['gap'].sum() / len(due):.0%} in {len(due):,}" if len(due) else "none due"
    return [f"{len(found):,}", f"{shares.mean():.2f}", f"{shares.max():.2f}", f"{held:.0%}", gap]


def _beside_pgtnet(settings: Settings) -> str:
    rows = []
    for name in list(_PUBLISHED)[: 1 if settings.is_tiny else None]:
        with infixdb.load(settings.public_log(_LOGS[name])) as log, measured() as figures:
            error = holdout_error(log)
        days = (f"{it:.2f} d" for it in (error, *_PUBLISHED[name]))
        rows.append([name, *days, page.seconds(figures["seconds"])])
    return page.table(["Log", "infixdb", "PGTNet", "Its best baseline", "Our time"], rows)


def _sizes(settings: Settings) -> str:
    events = 5_000 if settings.is_tiny else 10_000_000
    sources = {
        "BPI 2012": settings.public_log("bpi2012"),
        f"{events:,} events": generated(settings, "realistic", ".parquet", events=events),
    }
    rows, database = [], settings.scratch / "predictions.duckdb"
    for name, source in sources.items():
        count = alone(_load_running, source, database)
        seconds = median_run(_predict, database, runs=settings.runs)["seconds"]
        rows.append([name, f"{count:,}", page.seconds(seconds)])
    return page.table(["Log, without its last 3%", "Open cases", "`predict`, one deadline"], rows)


def _load_running(source: Path, database: Path) -> int:
    database.unlink(missing_ok=True)
    with infixdb.load(source) as whole:
        events = whole.sql(
            "SELECT case_id, activity, start_time, end_time FROM activity_instances "
            "WHERE end_time <= (SELECT quantile_disc(end_time, 0.97) FROM activity_instances)"
        ).pl()
    with infixdb.load(events, database) as log:
        log.check(rules=[usual_deadline(log)])
        return log.totals()["open_cases"]


def _predict(database: Path) -> Figures:
    with infixdb.open(database) as log, measured() as figures:
        log.predict()
    return figures

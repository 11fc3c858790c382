"""A log far larger than its workers' memory: loading it, appending to it, and the steps."""

from pathlib import Path

import duckdb
from distributed import Client, LocalCluster, get_task_stream

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, alone, measured
from benchmarks.settings import Settings, progress

WORKERS, WORKER_MEMORY, COORDINATOR_MEMORY = 2, "1GB", "8GB"
STEPS = ("mine", "skeleton", "check", "causes", "trend")


def run(settings: Settings) -> str:
    events = 100_000 if settings.is_tiny else 100_000_000
    source = generated(settings, "realistic", ".parquet", events=events)
    alone(_split, source, settings.scratch)
    load = alone(_load, settings.scratch)
    found = {"distribute": load}
    for step in (*STEPS, "append"):
        progress(f"Running {step}")
        found[step] = alone(_step, settings.scratch, step)
    rows = [
        [f"`{work}`", page.seconds(it["seconds"]), page.megabytes(it["peak_bytes"])]
        for work, it in found.items()
    ]
    table = page.table([f"{events:,} events", "Time", "The coordinator's peak memory"], rows)
    own = load["seconds"] - load["busy_seconds"]
    return (
        f"{table}\n\nOf the load, the coordinator works alone for {page.seconds(own)} "
        f"({own / load['seconds']:.0%}). The tasks add up to {page.seconds(load['task_seconds'])}, "
        f"so with {load['task_seconds'] / own:.0f} workers half of the time would be its own."
    )


def _split(source: Path, folder: Path) -> None:
    """Into files of a few million events, and one with the latest thousandth."""
    rows = duckdb.read_parquet(str(source))
    (cut,) = rows.aggregate("approx_quantile(epoch(end_time), 0.999)").fetchall()[0]
    old, new = (rows.filter(f"epoch(end_time) {it} {cut}") for it in ("<=", ">"))
    old.write_parquet(str(folder / "old"), file_size_bytes="50MB")
    new.write_parquet(str(folder / "new.parquet"))


def _load(folder: Path) -> Figures:
    workers = {"n_workers": WORKERS, "threads_per_worker": 1, "memory_limit": WORKER_MEMORY}
    with (
        LocalCluster(
            **workers, host="127.0.0.1", dashboard_address=None, local_directory=folder
        ) as cluster,
        Client(cluster) as client,
        get_task_stream() as tasks,
        measured() as figures,
    ):
        infixdb.load_on_cluster(
            sorted((folder / "old").iterdir()),
            folder / "log.duckdb",
            client=client,
            folder=folder / "workers",
            memory_limit=COORDINATOR_MEMORY,
        ).close()
    spans = sorted((it["start"], it["stop"]) for task in tasks.data for it in task["startstops"])
    busy, until = 0.0, 0.0
    for start, stop in spans:
        busy += max(stop - max(start, until), 0)
        until = max(until, stop)
    return figures | {"busy_seconds": busy, "task_seconds": sum(b - a for a, b in spans)}


def _step(folder: Path, step: str) -> Figures:
    arguments = [folder / "new.parquet"] if step == "append" else []
    with (
        measured() as figures,
        infixdb.open(folder / "log.duckdb", memory_limit=COORDINATOR_MEMORY) as log,
    ):
        getattr(log, step)(*arguments)
    return figures

"""Loading an object-centric log, beside pm4py's reading of it."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks import page
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import BenchmarkError, Settings, progress

_FORMATS = {"SQLite": "sqlite", "JSON": "json", "XML": "xml"}
_TYPE = "Container"


def run(settings: Settings) -> str:
    source, rows = settings.public_logs() / "logs/ocel/logistics.sqlite", []
    for copies in (1,) if settings.is_tiny else (1, 20):
        events = alone(_write, source, copies, settings.scratch)
        for name, suffix in _FORMATS.items():
            progress(f"OCEL: {events:,} events as {name}")
            path = settings.scratch / f"{copies}.{suffix}"
            found = [median_run(it, path, runs=settings.runs) for it in (_ours, _theirs)]
            if found[0]["rows"] != found[1]["rows"]:
                raise BenchmarkError(f"pm4py's flattening of {name} has another number of events.")
            times = [page.seconds(it[when]) for when in ("first", "seconds") for it in found]
            rows.append([f"{events:,}", name, *times])
    header = ["Events", "Format", "infixdb", "pm4py", "infixdb, again", "pm4py, again"]
    return page.table(header, rows)


def _write(source: Path, copies: int, folder: Path) -> int:
    import pandas as pd
    import pm4py

    log = pm4py.read_ocel2(str(source))
    for name in ("events", "objects", "relations", "object_changes", "o2o"):
        table = getattr(log, name)
        ids = [it for it in table if it.startswith(("ocel:eid", "ocel:oid"))]
        parts = (table.assign(**{it: table[it] + f"-{n}" for it in ids}) for n in range(copies))
        setattr(log, name, pd.concat(parts, ignore_index=True))
    for suffix in _FORMATS.values():
        pm4py.write_ocel2(log, str(folder / f"{copies}.{suffix}"))
    return len(log.events)


def _ours(path: Path) -> Figures:
    def load() -> Any:
        return import_module("infixdb").load(path, object_type=_TYPE)

    return _twice(load, lambda log: len(log.sql("FROM events")))


def _theirs(path: Path) -> Figures:
    def read() -> Any:
        return import_module("pm4py").read_ocel2(str(path))

    return _twice(read, lambda log: len(import_module("pm4py").ocel_flattening(log, _TYPE)))


def _twice(read: Callable[[], Any], count_rows: Callable[[Any], int]) -> Figures:
    with measured() as first:
        read()
    with measured() as again:
        log = read()
    return again | {"first": first["seconds"], "rows": count_rows(log)}

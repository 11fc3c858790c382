"""The peers that run in this Python: pm4py and r4pm."""

from importlib.metadata import version
from pathlib import Path

from benchmarks.measure import Figures, measured
from benchmarks.settings import SAMPLE
from infixdb.models.extra import import_pm4py


def pm4py_skeleton(events: Path) -> Figures:
    import pandas as pd

    pm4py, frame = import_pm4py(), pd.read_parquet(events)
    pm4py.conformance_log_skeleton(frame[:100], pm4py.discover_log_skeleton(frame[:100]))
    with measured() as figures:
        model = pm4py.discover_log_skeleton(frame)
        verdicts = pm4py.conformance_log_skeleton(frame, model)
    return figures | {
        "version": version("pm4py"),
        "bounds": [(name, min(seen), max(seen)) for name, seen in model["activ_freq"].items()],
        "never_together": list(model["never_together"]),
        "fitting": sum(verdict["is_fit"] for verdict in verdicts),
    }


def r4pm_read_xes(source: Path) -> Figures:
    import r4pm

    from benchmarks.peers.frames import digest

    for path in (SAMPLE, source):
        with measured() as figures:
            events, _ = r4pm.df.import_xes(str(path))
    events = events.select("case:concept:name", "concept:name", "time:timestamp")
    return figures | {"version": version("r4pm"), "digest": digest(events)}

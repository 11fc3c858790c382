"""From a source to the `events` table."""

import gzip
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import polars as pl

from infixdb.readers.options import ReadOptions
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

NAMES = {
    "case": ("case_id", "case:concept:name"),
    "activity": ("activity", "concept:name"),
    "timestamp": ("timestamp", "end_time", "time:timestamp"),
    "start": ("start_time", "start_timestamp"),
    "lifecycle": ("lifecycle", "lifecycle:transition"),
    "instance": ("concept:instance",),
}


def source_identity(source: object) -> str | None:
    if isinstance(source, list | tuple):
        source = source[0]
    return str(Path(source).resolve()) if isinstance(source, str | PathLike) else None


def read_events(session: Session, source: Any, options: ReadOptions) -> None:
    path = source_identity(source)
    frame = source if path is None else _xes(path) if ".xes" in path else pl.read_csv(path)
    found = {r: next((n for n in names if n in frame.columns), None) for r, names in NAMES.items()}
    layout = "intervals" if found["start"] else "events" if found["timestamp"] else "sequence"
    key = "event_id" if options.order_by == "row" or layout == "sequence" else options.order_by
    c = {role: quote(name) if name else "NULL" for role, name in {**found, "key": key}.items()}
    session.register(source_rows=frame.with_row_index("event_id", 1))
    session.run(
        Sql(
            f"INSERT INTO events SELECT event_id, {c['case']}, {c['activity']}, {c['timestamp']},"
            f"{c['start']}, {c['lifecycle']}, {c['instance']}, NULL, NULL, {c['key']} "
            "FROM source_rows"
        )
    )
    others = [n for n in frame.columns if n not in found.values()]
    kept = "".join(f", any_value({quote(n)}) AS {quote(n.removeprefix('case:'))}" for n in others)
    session.run(
        Sql(
            f"CREATE TEMP TABLE source_cases AS SELECT {c['case']}::VARCHAR AS case_id {kept} "
            "FROM source_rows GROUP BY 1 ORDER BY min(event_id)"
        )
    )
    session.settings.update(layout=layout, time_zone=options.time_zone or "UTC")


def _xes(path: str) -> pl.DataFrame:
    rows: list[dict[str, Any]] = []
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as stream:
        for _, trace in iterparse(stream):
            if trace.tag.endswith("trace"):
                case = {f"case:{a.get('key')}": a.get("value") for a in trace if a.get("key")}
                events = (e for e in trace if e.tag.endswith("event"))
                rows += [case | {a.get("key"): a.get("value") for a in e} for e in events]
                trace.clear()
    return pl.DataFrame(rows, infer_schema_length=None)

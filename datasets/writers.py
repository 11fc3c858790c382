"""Write a synthetic log as Parquet, CSV or XES, one chunk at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

Chunks = Iterator[pl.DataFrame]

XES_HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
"""
XES_TAIL = b"</log>\n"


def write_parquet(chunks: Chunks, path: Path) -> None:
    tables = (chunk.to_arrow() for chunk in chunks)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def write_csv(chunks: Chunks, path: Path) -> None:
    with path.open("wb") as file:
        for number, chunk in enumerate(chunks):
            chunk.write_csv(file, include_header=number == 0, datetime_format="%FT%TZ")


def attribute(tag: str, key: str, column: str) -> pl.Expr:
    # No escaping: generated values hold no markup.
    return pl.format(f'<{tag} key="{key}" value="{{}}"/>\n', column)


def xes_traces(chunk: pl.DataFrame) -> pl.Series:
    """The XML of each case. An interval becomes two events, and an instant one."""
    trace = [attribute("string", "concept:name", "case_id")]
    event = [
        attribute("string", "concept:name", "activity"),
        attribute("string", "lifecycle:transition", "lifecycle"),
        attribute("date", "time:timestamp", "timestamp"),
    ]
    if "amount" in chunk.columns:
        trace.append(attribute("int", "amount", "amount"))
    if "resource" in chunk.columns:
        event.append(attribute("string", "org:resource", "resource"))
    starts = chunk.filter(pl.col("start_time") < pl.col("end_time")).with_columns(
        timestamp="start_time", lifecycle=pl.lit("start")
    )
    completes = chunk.with_columns(timestamp="end_time", lifecycle=pl.lit("complete"))
    return (
        pl.concat([starts, completes])
        .sort("case_id", "timestamp", maintain_order=True)
        .with_columns(pl.col("timestamp").cast(pl.Datetime("us")).dt.strftime("%FT%TZ"))
        .with_columns(
            head=pl.concat_str(trace),
            events=pl.format("<event>\n{}</event>\n", pl.concat_str(event)),
        )
        .group_by("case_id", maintain_order=True)
        .agg(pl.col("head").first(), pl.col("events").str.join(""))
        .select(pl.format("<trace>\n{}{}</trace>\n", "head", "events"))
        .to_series()
    )


def write_xes(chunks: Chunks, path: Path, max_bytes: int | None) -> None:
    with path.open("wb") as file:
        file.write(XES_HEAD)
        for traces in map(xes_traces, chunks):
            fitting = traces
            if max_bytes is not None:
                room = max_bytes - file.tell() - len(XES_TAIL)
                fitting = traces.filter(traces.str.len_bytes().cast(pl.Int64).cum_sum() <= room)
            file.writelines(fitting.cast(pl.Binary))
            if len(fitting) < len(traces):
                break
        file.write(XES_TAIL)


def write(chunks: Chunks, path: Path, max_bytes: int | None = None) -> None:
    """Choose the format by suffix. An XES file ends with the last case that fits `max_bytes`."""
    if path.suffix == ".xes":
        write_xes(chunks, path, max_bytes)
    elif max_bytes is not None:
        raise ValueError("Only an XES file can be limited by size.")
    elif path.suffix == ".parquet":
        write_parquet(chunks, path)
    elif path.suffix == ".csv":
        write_csv(chunks, path)
    else:
        raise ValueError(f"{path.name} must end in .parquet, .csv or .xes.")

"""Data that Python holds: Polars, pandas, Arrow, DuckDB relations and pm4py's logs."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

import duckdb

from infixdb.errors import SourceError
from infixdb.readers.names import numbered
from infixdb.readers.staging import Source
from infixdb.storage.templates import Sql


def read_frame(source: Source, data: Any) -> None:
    source.unit = "row"
    try:
        if _is(data, "pm4py.objects.log.obj", "EventLog"):
            _read_event_log(source, data)
        elif isinstance(data, list | tuple):
            _read_frames(source, data)
        elif _is(rows := _arrow(data), "pyarrow", "Table"):
            source.rows.stand_for_frames(rows, [len(rows)])
        else:
            source.rows.append_typed(rows)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        raise SourceError(f"{source.title} cannot be read: {error}") from error
    if not source.headers and not source.traces:
        source.headers = [list(source.rows.columns)]


def _read_frames(source: Source, frames: Sequence[Any]) -> None:
    """Each frame is a source of its own, as a file is."""
    import pyarrow as pa

    def with_plain_text(table: Any) -> Any:
        """Polars has a type of its own for text, which Arrow does not unite with the others."""
        kinds = (pa.large_string() if it == pa.string_view() else it for it in table.schema.types)
        return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))

    tables = [with_plain_text(pa.table(_arrow(frame))) for frame in frames]
    source.names = [f"<{type(it).__name__} {number}>" for number, it in enumerate(frames, 1)]
    source.headers = [table.column_names for table in tables]
    try:
        united = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise SourceError(f"Give the frames the same types. {error}") from error
    source.rows.stand_for_frames(united, list(map(len, tables)))


def _arrow(data: Any) -> Any:
    if _is(data, "pm4py.objects.log.obj", "EventStream"):
        return _table(_columns(list(data)))
    if _is(data, "pandas", "DataFrame"):
        named = [level for level in data.index.names if level not in (None, *data.columns)]
        return _table((data.reset_index(named) if named else data).items())
    if _is(data, "polars", "LazyFrame") or _is(data, "polars", "DataFrame"):
        return _from_polars(data)
    if isinstance(data, duckdb.DuckDBPyRelation):
        # A relation runs on its own connection, where its temporary tables are.
        return data.to_arrow_reader(100_000)
    if not hasattr(data, "__arrow_c_stream__"):
        raise SourceError(
            f"A {type(data).__name__} is not an event log. Give a path, a Polars, pandas or Arrow "
            "frame, a DuckDB relation, a list of paths or of frames, or a pm4py log."
        )
    return data


def _is(data: object, module: str, name: str) -> bool:
    """An isinstance that imports nothing: data cannot come from a library that is not loaded."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


def _from_polars(frame: Any) -> object:
    import polars as pl

    # These have no Arrow type that DuckDB reads.
    as_text = pl.col(pl.Int128, pl.UInt128).cast(pl.String)
    objects = pl.col(pl.Object).map_elements(str, pl.String)
    # By way of pyarrow, since DuckDB refuses the columns of nulls that Polars itself exports.
    readable = frame.lazy().with_columns(as_text, objects).collect()
    return readable.to_arrow(compat_level=pl.CompatLevel.newest())


def _read_event_log(source: Source, log: Any) -> None:
    traces = [{"concept:name": None, **trace.attributes} for trace in log]
    source.trace_stage().append_typed(_table(_columns(traces)))
    source.rows.append_typed(_table(_columns([event for trace in log for event in trace])))
    numbers = [number for number, trace in enumerate(log, 1) for _ in trace]
    owners = "unnest($traces::BIGINT[]) WITH ORDINALITY AS owners (owner, event)"
    assign = f"UPDATE source_rows SET trace = owner FROM {owners} WHERE event = number"
    source.session.run(Sql(assign), traces=numbers)


def _columns(rows: Sequence[Mapping[str, object]]) -> list[tuple[str, list[object]]]:
    keys = dict.fromkeys(key for row in rows for key in row)
    return [(key, [row.get(key) for row in rows]) for key in keys]


def _table(columns: Iterable[tuple[object, Any]]) -> Any:
    import pyarrow as pa

    named = [(str(name), _array(values)) for name, values in columns] or [("", pa.nulls(0))]
    return pa.table([array for _, array in named], numbered(name for name, _ in named))


def _array(values: Any) -> Any:
    """An Arrow array. Mixed types become text, as do periods, and times of several kinds."""
    import pyarrow as pa

    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(values, from_pandas=True)
        holds_objects = isinstance(values, list) or values.dtype == object
        if holds_objects and pa.types.is_temporal(array.type):
            times = compress(values, array.is_valid().to_pylist())
            if len({(hasattr(it, "hour"), not getattr(it, "tzinfo", None)) for it in times}) < 2:
                return array
        elif not isinstance(array.type, pa.ExtensionType):
            return array
    missing = ("None", "nan", "<NA>", "NaT")
    return pa.array(
        [str(v) if isinstance(v, str) or str(v) not in missing else None for v in values]
    )

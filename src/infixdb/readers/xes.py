"""XES, as IEEE 1849 defines it."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from infixdb.readers.key_values import append_key_values
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source, Stage
from infixdb.readers.xml_elements import DEPTH, elements, refuse_misplaced
from infixdb.readers.xml_tags import KEY, MARKUP, NAME, VALUE, Fields, attribute
from infixdb.readers.xml_text import XmlText
from infixdb.storage.templates import Sql

_TYPES = {"int": "BIGINT", "float": "DOUBLE", "boolean": "BOOLEAN", "date": "TIMESTAMPTZ"}
# A global's value for these is a placeholder, such as "name" or 1970, and would make up an event.
_NEVER_DEFAULTED = ("concept:name", "time:timestamp")
_DECLARATIONS = ["global", "classifier"]

LEVEL = pl.col("level")


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    for file, path in enumerate(paths):
        xml = XmlText(path, "XES", "log", options.encoding)
        declarations: list[tuple[Any, ...]] = []
        for batch in elements(xml, _fields(), trace_depth=1):
            batch = batch.with_columns(top=pl.when(DEPTH <= 1).then(NAME).forward_fill())
            declared = batch.filter(pl.col("top").is_in(_DECLARATIONS))
            declarations += declared.select("name", "depth", "key", "value", "declared").rows()
            _append(source, xml, batch.with_columns(file=file))
        stage = source.rows
        for name, depth, key, value, kind in declarations:
            if name == "classifier":
                source.classifiers[key or ""] = _classifier_keys(value or "", source.rows)
            elif depth == 1:
                stage = source.trace_stage() if key == "trace" else source.rows
            elif depth == 2 and key and key not in _NEVER_DEFAULTED:
                _apply_global(source, stage, file, key, value, kind)


def _fields() -> Fields:
    """A global's key is its scope. A classifier's is its name, and its value its keys."""
    declaration = pl.when(NAME.is_in(_DECLARATIONS)).then(MARKUP)
    keys = attribute("key"), attribute("name", declaration), attribute("scope", declaration)
    values = attribute("value"), attribute("keys", declaration)
    declared = NAME.replace_strict(_TYPES, default="VARCHAR", return_dtype=pl.Categorical)
    # A data frame's gap is exported as nan, under any type. It says nothing of the column's type.
    is_gap = (VALUE == "nan") | NAME.is_in(list(_TYPES)) & ((VALUE == "NaN") | (VALUE == "NaT"))
    stated = pl.when(~is_gap.fill_null(False))
    typed = [stated.then(VALUE), stated.then(declared).alias("declared")]
    return Fields(pl.coalesce(keys), pl.coalesce(values), typed)


def _append(source: Source, xml: XmlText, batch: pl.DataFrame) -> None:
    traces = source.trace_stage()
    in_trace, is_event, is_trace = pl.col("top") == "trace", NAME == "event", NAME == "trace"
    # An event outside any trace is valid XES, but has no case.
    event_depth = 1 + in_trace.cast(pl.Int32)
    in_event = pl.when(DEPTH.le(event_depth)).then(is_event).forward_fill()
    refuse_misplaced(xml, batch.filter(is_event & DEPTH.ne(event_depth) | is_trace & (DEPTH != 1)))
    batch = batch.with_columns(in_event=in_event).with_columns(
        level=DEPTH - 1 - (pl.col("in_event") & in_trace).cast(pl.Int32),
        event_row=is_event.cast(pl.Int32).cum_sum() - 1,
        trace_row=is_trace.cast(pl.Int32).cum_sum() - 1,
    )
    trace = pl.when(in_trace).then(pl.col("trace_row").cast(pl.Int64) + traces.row_count + 1)
    places = batch.filter(is_event).select("file", "line", trace=trace)
    inner = batch.select("name", "key", "value", "declared", "level", "event_row", "trace_row")
    is_attribute = (batch["level"] > 0) & (batch["key"].is_not_null() | (batch["name"] == "values"))
    if places.height:
        pairs = inner.filter(is_attribute & batch["in_event"]).rename({"event_row": "row"})
        append_key_values(source.rows, places, _flattened(pairs))
    if (places := batch.filter(is_trace).select("file", "line")).height:
        of_trace = is_attribute & ~batch["in_event"] & (batch["top"] == "trace")
        pairs = inner.filter(of_trace).rename({"trace_row": "row"})
        append_key_values(traces, places, _flattened(pairs))


def _flattened(pairs: pl.DataFrame) -> pl.DataFrame:
    """A nested attribute gets the key `outer.inner`, and a list the JSON text of its items."""
    if pairs.select(((LEVEL == 1) & (NAME != "list") & KEY.is_not_null()).all()).item():
        return pairs.select("row", "key", "value", "declared")
    pairs = pairs.with_row_index("id").with_columns(prefix=pl.lit(""), list=pl.lit(None, pl.UInt32))
    for level in sorted(pairs["level"].unique())[:-1]:
        # Of each deeper element, the ancestor at this level, and the child of that on the way.
        parent, child = (
            pl.when(LEVEL.le(it)).then("id").forward_fill() for it in (level, level + 1)
        )
        is_below = LEVEL.gt(level) & (LEVEL.gather(parent) == level)
        # A list's items are its children, unless it has <values>. Its children then describe it.
        in_values = NAME.gather(child) == "values"
        is_listed = in_values | ~parent.is_in(parent.filter(is_below & in_values).implode())
        is_item = is_below & pl.col("list").is_null() & (NAME.gather(parent) == "list") & is_listed
        pairs = pairs.with_columns(
            list=pl.when(is_item).then(parent).otherwise("list"),
            prefix=pl.when(is_item)
            .then(pl.lit(""))
            .when(is_below & KEY.gather(parent).is_not_null())
            .then(pl.format("{}{}.", "prefix", KEY.gather(parent)))
            .otherwise("prefix"),
        )
    pairs = pairs.drop_nulls("key").with_columns(key=pl.col("prefix") + KEY.cast(pl.String))
    items = (
        pairs.filter(pl.col("list").is_not_null())
        .group_by(id="list")
        .agg(items=pl.struct("key", "value").struct.json_encode().str.join(","))
    )
    kept = pairs.filter(pl.col("list").is_null()).join(items, "id", "left", maintain_order="left")
    as_list = pl.format("[{}]", pl.col("items").fill_null(""))
    value = pl.when(NAME == "list").then(as_list).otherwise("value")
    return kept.select("row", "key", value.alias("value"), "declared").drop_nulls("value")


def _classifier_keys(keys: str, events: Stage) -> list[str]:
    """Keys stand between spaces. One that holds spaces should be quoted, but often is not."""
    if keys in events.columns:
        return [keys]
    return [quoted or plain for quoted, plain in re.findall(r"'([^']*)'|(\S+)", keys)]


def _apply_global(
    source: Source, stage: Stage, file: int, key: str, default: str | None, declared: str
) -> None:
    if default in (None, "", "__INVALID__"):
        return
    column = stage.column(key)
    missing = f"file = {file} AND {column.id} IS NULL"
    if count := len(source.session.query(Sql(f"FROM {stage.table} WHERE {missing}"))):
        fill = Sql(f"UPDATE {stage.table} SET {column.id} = $default WHERE {missing}")
        source.session.run(fill, default=default)
        column.declared.add(declared)
        source.note("globals", f"Filled in the global {default!r} where {key!r} is missing.", count)

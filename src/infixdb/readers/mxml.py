"""MXML, the forerunner of XES. Its fields get the keys that XES has for them."""

from pathlib import Path

import polars as pl

from infixdb.readers.key_values import append_key_values
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import UNDECLARED, Source
from infixdb.readers.xml_elements import DEPTH, elements, refuse_misplaced
from infixdb.readers.xml_tags import MARKUP, NAME, Fields, attribute, text
from infixdb.readers.xml_text import XmlText

_TRACE_DEPTH, _EVENT_DEPTH = 2, 3
_KEYS = {
    "ProcessInstance": "concept:name",
    "WorkflowModelElement": "concept:name",
    "EventType": "lifecycle:transition",
    "Timestamp": "time:timestamp",
    "Originator": "org:resource",
}


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    traces = source.trace_stage()
    is_trace, is_event = NAME == "ProcessInstance", NAME == "AuditTrailEntry"
    in_trace = pl.when(DEPTH <= _TRACE_DEPTH).then(is_trace).forward_fill()
    in_event = pl.when(DEPTH <= _EVENT_DEPTH).then(is_event).forward_fill()
    misplaced = is_trace & (DEPTH != _TRACE_DEPTH) | is_event & (
        (DEPTH != _EVENT_DEPTH) | ~in_trace
    )
    for file, path in enumerate(paths):
        xml = XmlText(path, "MXML", "WorkflowLog", options.encoding)
        for batch in elements(xml, _fields(), _TRACE_DEPTH):
            refuse_misplaced(xml, batch.filter(misplaced))
            batch = batch.with_columns(file=file, trace=is_trace.cum_sum() + traces.row_count)
            for stage, starts, inside in (
                (source.rows, is_event, in_event),
                (traces, is_trace, in_trace & ~in_event),
            ):
                pairs = batch.with_columns(row=starts.cum_sum().cast(pl.Int64) - 1).filter(inside)
                places = batch.filter(starts).select("file", "line", "trace")
                # Of two with one key, the first gets the column.
                pairs = pairs.drop_nulls(["key", "value"]).sort(
                    NAME == "Attribute", maintain_order=True
                )
                append_key_values(stage, places, pairs)


def _fields() -> Fields:
    def of(element: str, name: str) -> pl.Expr:
        return attribute(name, pl.when(NAME.eq(element)).then(MARKUP))

    value = pl.coalesce(of("ProcessInstance", "id"), of("EventType", "unknowntype"), text())
    key = pl.coalesce(NAME.replace_strict(_KEYS, default=None), of("Attribute", "name"))
    declared = pl.when(NAME == "Attribute").then(pl.lit(UNDECLARED))
    return Fields(key, value.replace("", None), [declared.alias("declared")])

"""The elements of an XML file as frames, without a Python call for each.

One thread unpacks the text, another takes its tags apart, and a running sum gives their depth.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infixdb.errors import LimitError, SourceError
from infixdb.readers.xml_tags import Fields, coded_tags, tags_of
from infixdb.readers.xml_text import XmlText

MAX_DEPTH = 100
MAX_ELEMENTS_IN_TRACE = 20_000_000

DEPTH = pl.col("depth")

_Chunk = TypeVar("_Chunk")


def elements(xml: XmlText, fields: Fields, trace_depth: int) -> Iterator[pl.DataFrame]:
    """Batches of elements in document order: name, key, value, declared, depth and line.

    An element at `trace_depth` is in one batch with all that it holds. The root has depth 0.
    """
    waiting: list[pl.DataFrame] = []
    for found, depth in _nested(xml, fields):
        # All before the last element at the depth of a trace is complete, and it too once closed.
        starts = (found["depth"] <= trace_depth).arg_true()
        if depth <= trace_depth or len(starts):
            end = found.height if depth <= trace_depth else starts[-1]
            yield pl.concat([*waiting, found[:end]], rechunk=True)
            waiting, found = [], found[end:]
        waiting.append(found)
        if sum(map(len, waiting)) > MAX_ELEMENTS_IN_TRACE:
            raise LimitError(
                f"{xml.path} has a trace of more than {MAX_ELEMENTS_IN_TRACE:,} XML elements, "
                "which is the limit. Export the log as CSV or Parquet."
            )


def refuse_misplaced(xml: XmlText, misplaced: pl.DataFrame) -> None:
    """Events in the wrong place would be passed over, and the log be smaller than it is."""
    for name, line in misplaced.select("name", "line").head(1).rows():
        raise SourceError(f"{xml.path}, line {line}: {xml.kind} allows no <{name}> there.")


def _nested(xml: XmlText, fields: Fields) -> Iterator[tuple[pl.DataFrame, int]]:
    """The elements that start in each chunk, and how many are open at its end."""
    line, open_tags = xml.root_line, np.empty(0, np.uint64)
    chunks = _read_ahead(tags_of(coded, fields, xml) for coded in _read_ahead(coded_tags(xml)))
    for number, (tags, rows) in enumerate(chunks):
        steps, breaks, is_malformed = (
            tags[column].to_numpy().take(rows) for column in ("step", "breaks", "is_malformed")
        )
        lines = line + breaks.cumsum(dtype=np.int64) - breaks
        # An end tag has the depth of its start tag.
        depths = len(open_tags) + steps.cumsum(dtype=np.int32) - (steps > 0)
        is_outside = depths < (steps >= 0)
        is_outside[0] &= number > 0  # The very first tag is the root.
        is_faulty = is_malformed | is_outside
        paired = np.flatnonzero(steps != 0)
        names = tags["pairing"].to_numpy().take(rows[paired])
        unmatched, open_tags = _matched(open_tags, names, depths[paired], steps[paired] < 0)
        is_faulty[paired[unmatched]] = True
        if (is_refused := is_faulty | (depths > MAX_DEPTH)).any():
            if not is_faulty[first := is_refused.argmax()]:
                raise LimitError(
                    f"{xml.path} nests elements more than {MAX_DEPTH} deep, the limit."
                )
            markup = tags["markup"][int(rows[first])].replace("\0", "").strip()
            raise xml.malformed(f"{markup[:200]!r} in line {lines[first]} is damaged or misplaced")
        line = lines[-1] + breaks[-1]
        starts = np.flatnonzero(steps >= 0)
        found = tags.select("name", "key", "value", "declared")[rows[starts]]
        yield found.with_columns(depth=depths[starts], line=lines[starts]), len(open_tags)
    if len(open_tags):
        raise xml.malformed(f"it does not end with </{xml.root}>")


def _matched(
    open_tags: NDArray[np.uint64],
    names: NDArray[np.uint64],
    depths: NDArray[np.int32],
    is_end: NDArray[np.bool],
) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """The places of the end tags that name another element, and the elements that stay open."""
    # Among the tags of one depth, each end tag comes right after its start tag.
    count = len(open_tags)
    order = np.append(np.arange(count), depths).astype(np.int8).argsort(kind="stable")
    names, is_end = np.append(open_tags, names)[order], np.pad(is_end, (count, 0))[order]
    unmatched = order[is_end & (names != np.roll(names, 1))] - count
    return unmatched, names[~is_end & ~np.roll(is_end, -1)]


def _read_ahead(chunks: Iterator[_Chunk]) -> Iterator[_Chunk]:
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            coming = thread.submit(next, chunks, None)
            yield chunk

"""The elements of an XML file as frames, without a Python call for each.

One thread unpacks and checks the text. Since that leaves only well-formed tags, another finds them
by splitting at `<`, and a running sum gives their depth. Logs repeat most tags, so each distinct
tag of a chunk is taken apart once.
"""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

import polars as pl

from infixdb.errors import LimitError, SourceError
from infixdb.readers.xml_text import XmlText

MAX_DEPTH = 100
MAX_ELEMENTS_IN_TRACE = 20_000_000

_Chunk = TypeVar("_Chunk")

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_TO_END_OF_TAG = rf"""\A(?:[^"'>]|{_QUOTED})*"""

# A tag without its `<`, and the text that follows it.
MARKUP = pl.col("markup")
NAME = pl.col("name")
DEPTH = pl.col("depth")

# From the markup and name of some tags to the key, value and declared type that each states,
# with references such as &amp; still in place.
Fields: TypeAlias = Callable[[pl.DataFrame], pl.DataFrame]


def attribute(name: str, markup: pl.Expr = MARKUP) -> pl.Expr:
    """An XML attribute, as it is written between its quotes."""
    pattern = rf"\A[^\s>]+(?:\s+[^\s=>]+\s*=\s*{_QUOTED})*?\s+{name}\s*=\s*({_QUOTED})"
    return markup.str.extract(pattern).str.slice(1).str.head(-1)


def text() -> pl.Expr:
    """The text between an element's start tag and the next tag."""
    after = MARKUP.str.replace(_TO_END_OF_TAG + ">", "").str.replace_all("\0", "", literal=True)
    # As references, white space outlasts the unescaping that is meant for attributes.
    kept = after.str.strip_chars().str.replace_many(["\n", "\t"], ["&#10;", "&#9;"])
    return pl.when(~MARKUP.str.contains(_TO_END_OF_TAG + "/>")).then(kept)


def elements(xml: XmlText, fields: Fields, trace_depth: int) -> Iterator[pl.DataFrame]:
    """Batches of elements in document order: name, depth, line, and their `fields`.

    An element at `trace_depth` is in one batch with all that it holds. The root has depth 0.
    """
    line, depth = 1, 0
    waiting: list[pl.DataFrame] = []
    chunks = (chunk.partition("<") for chunk in _read_ahead(iter(xml)))
    parsed = ((lead, _tags(rest, fields, xml) if rest else None) for lead, _, rest in chunks)
    for lead, tags in _read_ahead(parsed):
        line += lead.count("\n") + lead.count("\0")
        if tags is None:
            continue
        tags = tags.with_columns(
            line=line + pl.col("breaks").cum_sum() - pl.col("breaks"),
            depth=depth + pl.col("step").cum_sum() - pl.col("step"),
        )
        line, depth = line + int(tags["breaks"].sum()), depth + int(tags["step"].sum())
        found = tags.filter(pl.col("step") >= 0).drop("breaks", "step")
        if (found["depth"] > MAX_DEPTH).any():
            raise LimitError(f"{xml.path} nests elements more than {MAX_DEPTH} deep, the limit.")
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


def _tags(markup: str, fields: Fields, xml: XmlText) -> pl.DataFrame:
    tags = pl.Series("markup", [markup]).str.split("<").explode()
    codes = tags.cast(pl.Categorical(pl.Categories.random())).to_physical()
    firsts = codes.arg_unique()
    distinct = tags.gather(firsts)
    closes, is_empty = MARKUP.str.starts_with("/"), MARKUP.str.contains(_TO_END_OF_TAG + "/>")
    name = MARKUP.str.extract(r"\A[^\s/>]+", 0).str.replace(r"\A.*:", "")
    named = distinct.to_frame().with_columns(name=name)
    parsed = named.select(
        NAME.cast(pl.Categorical),
        step=pl.when(closes).then(-1).when(is_empty).then(0).otherwise(1).cast(pl.Int32),
        breaks=MARKUP.str.count_matches(r"[\n\x00]").cast(pl.Int64),
    ).hstack(
        fields(named).with_columns(
            pl.col("key", "value").str.replace_many(_references(distinct, xml)),
            pl.col("declared").cast(pl.Categorical),
        )
    )
    return parsed[codes.gather(firsts).arg_sort()][codes]


def _references(tags: pl.Series, xml: XmlText) -> dict[str, str]:
    """What each reference in these tags stands for. In an attribute, a line break is a space."""
    meanings = {"\n": " ", "\t": " ", "&#10;": "\n", "&#9;": "\t"} | xml.entities
    escaped = tags.filter(tags.str.contains("&", literal=True))
    for reference in escaped.str.extract_all("&[^;]*;").explode().drop_nulls().unique():
        if number := re.fullmatch("&#(x?)(.*);", reference):
            meanings[reference] = chr(int(number[2], 16 if number[1] else 10))
        elif reference not in meanings:
            raise SourceError(
                f"{xml.path} uses the XML entity {reference}, but does not define it."
            )
    return meanings


def _read_ahead(chunks: Iterator[_Chunk]) -> Iterator[_Chunk]:
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            coming = thread.submit(next, chunks, None)
            yield chunk

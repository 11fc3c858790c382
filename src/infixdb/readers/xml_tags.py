"""The tags of a chunk of XML. Logs repeat most, so each is checked and taken apart only once."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from infixdb.errors import SourceError
from infixdb.readers.staging import ArrowStream
from infixdb.readers.xml_text import ASIDE_MARK, XmlText

# Taking tags apart and staging them has a fixed cost, which several chunks share.
_CHUNKS_AT_ONCE = 8

_SPACE = r"[ \t\n]"
_NAME = r"[A-Za-z_:[^\x00-\xbf]][-.0-9A-Za-z_:\xb7[^\x00-\xbf]]*"
_REFERENCE = rf"&(?:#[0-9]{{1,20}}|#x[0-9a-fA-F]{{1,20}}|{_NAME});"
_BANNED = r"&\x00-\x08\x0b-\x1f\ufffe\uffff"
_VALUE = rf"""(?:"(?:[^"{_BANNED}]|{_REFERENCE})*"|'(?:[^'{_BANNED}]|{_REFERENCE})*')"""
_START = rf"{_NAME}(?:{_SPACE}+{_NAME}{_SPACE}*={_SPACE}*{_VALUE})*{_SPACE}*/?"
_WELL_FORMED = rf"\A<(?:{_START}|/{_NAME}{_SPACE}*)>(?:[^{_BANNED}]|{_REFERENCE}|{ASIDE_MARK})*\z"
# Nearly every tag of XES. It is well-formed, has nothing to unescape, and splits at its quotes.
_PLAIN = rf'\A<[a-z]+ key="[^"\t\n{_BANNED}]*" value="[^"\t\n{_BANNED}]*" ?/>{_SPACE}*\z'
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_TO_END_OF_TAG = rf"""\A(?:[^"'>]|{_QUOTED})*"""
_CHARACTERS = [(9, 10), (13, 13), (0x20, 0xD7FF), (0xE000, 0xFFFD), (0x10000, 0x10FFFF)]

# A tag, and the text that follows it.
MARKUP = pl.col("markup")
NAME, KEY, VALUE = map(pl.col, ["name", "key", "value"])
_IS_EMPTY = MARKUP.str.contains(_TO_END_OF_TAG + "/>")


class Fields(NamedTuple):
    """What a format's tags state."""

    # From MARKUP and NAME, with references such as &amp; still in place.
    key: pl.Expr
    value: pl.Expr
    # From NAME and VALUE: the columns `declared`, a type, and `value`.
    typed: list[pl.Expr]


class Coded(NamedTuple):
    distinct: pl.Series
    # For each tag in document order, its place among the distinct ones.
    codes: pl.Series


def attribute(name: str, markup: pl.Expr = MARKUP) -> pl.Expr:
    """An XML attribute, as it is written between its quotes."""
    pattern = rf"\A[^\s>]+(?:\s+[^\s=>]+\s*=\s*{_QUOTED})*?\s+{name}\s*=\s*({_QUOTED})"
    return markup.str.extract(pattern).str.slice(1).str.head(-1)


def text() -> pl.Expr:
    """The text between an element's start tag and the next tag."""
    after = MARKUP.str.replace(_TO_END_OF_TAG + ">", "").str.replace_all(ASIDE_MARK, "")
    # As references, white space outlasts the unescaping that is meant for attributes.
    kept = after.str.strip_chars().str.replace_many(["\n", "\t"], ["&#10;", "&#9;"])
    return pl.when(~_IS_EMPTY).then(kept)


def coded_tags(xml: XmlText) -> Iterator[Coded]:
    """The tags of a few chunks at a time, each with the text after it."""
    chunks = map(_split, xml)
    while some := list(islice(chunks, _CHUNKS_AT_ONCE)):
        # Arrow's own pool was slower here, since it takes more fresh memory from the system.
        pool = pa.system_memory_pool()
        coded = pc.dictionary_encode(pa.chunked_array(some), memory_pool=pool).chunks
        distinct, codes = [coded[0].dictionary], [chunk.indices for chunk in coded]
        yield Coded(*(pl.Series(ArrowStream(pa.chunked_array(it))) for it in (distinct, codes)))


def _split(chunk: str) -> pa.Array:
    data = chunk.encode()
    bounds = np.append(np.flatnonzero(np.frombuffer(data, np.uint8) == ord("<")), len(data))
    return pa.LargeStringArray.from_buffers(len(bounds) - 1, *map(pa.py_buffer, (bounds, data)))


def tags_of(coded: Coded, fields: Fields, xml: XmlText) -> tuple[pl.DataFrame, NDArray[np.intp]]:
    """The distinct tags, and for each tag in document order its row among them.

    `step` is a tag's change of depth, and `pairing` is equal for a start tag and its end tag.
    """
    distinct = coded.distinct.to_frame("markup").with_row_index("code")
    is_plain = distinct["markup"].str.contains(_PLAIN)
    parts = [_plain(distinct.filter(is_plain)), _other(distinct.filter(~is_plain), fields, xml)]
    tags = pl.concat(parts, how="diagonal").with_columns(pl.col("name", "key").cast(pl.Categorical))
    tags = tags.with_columns(
        *fields.typed,
        pl.col("step", "pairing", "is_malformed").fill_null(strategy="zero"),
        breaks=MARKUP.str.count_matches("\n", literal=True),
    )
    return tags.rechunk(), tags["code"].arg_sort().to_numpy().astype(np.intp).take(coded.codes)


def _plain(tags: pl.DataFrame) -> pl.DataFrame:
    start, key, _, value, _ = tags["markup"].str.splitn('"', 5).struct.unnest()
    return tags.with_columns(
        name=start.str.slice(1).str.strip_suffix(" key="), key=key, value=value
    )


def _other(tags: pl.DataFrame, fields: Fields, xml: XmlText) -> pl.DataFrame:
    whole_name = MARKUP.str.extract(r"[^ \t\n</>]+", 0)
    unquoted = MARKUP.str.extract(_TO_END_OF_TAG, 0).str.replace_all(rf"\s*=\s*{_QUOTED}", "=")
    names = unquoted.str.extract_all(r"[^\s=]+=")
    meanings, is_end = _references(tags["markup"], xml), MARKUP.str.starts_with("</")
    return tags.with_columns(name=whole_name.str.replace(r"\A.*:", "")).with_columns(
        key=fields.key.str.replace_many(meanings),
        value=fields.value.str.replace_many(meanings),
        step=pl.when(is_end).then(-1).when(_IS_EMPTY).then(0).otherwise(1).cast(pl.Int8),
        pairing=whole_name.hash(),
        is_malformed=~MARKUP.str.contains(_WELL_FORMED)
        | (names.list.n_unique() < names.list.len()),
    )


def _references(tags: pl.Series, xml: XmlText) -> dict[str, str]:
    """What each reference in these tags stands for. In an attribute, a line break is a space."""
    meanings = {"\n": " ", "\t": " ", "&#10;": "\n", "&#9;": "\t"} | xml.entities
    escaped = tags.filter(tags.str.contains("&", literal=True))
    for reference in escaped.str.extract_all(_REFERENCE).explode().drop_nulls().unique():
        if number := re.fullmatch("&#(x?)(.*);", reference):
            code = int(number[2], 16 if number[1] else 10)
            if not any(first <= code <= last for first, last in _CHARACTERS):
                raise xml.malformed(f"{reference} is no character of XML")
            meanings[reference] = chr(code)
        elif reference not in meanings:
            raise SourceError(
                f"{xml.path} uses the XML entity {reference[:80]}, but does not define it."
            )
    return meanings

"""JSON with an object for each event: one on each line, or all in the one array that it has."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import polars as pl

from infixdb.errors import SourceError
from infixdb.readers.key_values import append_key_values
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source, as_batch
from infixdb.readers.text import check_record_size, text_chunks

_BEFORE_OBJECT = re.compile(r"\s*[\[,]\s*(?=\{)")
# Within one JSON value, a comma would stand between them.
_OBJECT_LINES = re.compile(r"\}[ \t]*\n\s*\{")
_NO_OBJECT = "it is not a JSON object with members"


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    for file, path in enumerate(paths):
        chunks = text_chunks(path, options.encoding or "utf-8")
        head = next(chunks, "")
        array = None if _OBJECT_LINES.search(head) else re.search(r"\[\s*\{", head)
        chunks = chain([head], chunks)
        for texts in (
            _elements(path, chunks, head[: array.start()]) if array else _lines(path, chunks)
        ):
            texts = texts.filter(pl.col("text").str.contains(r"\S")).with_row_index("row")
            with as_batch(source.session, texts):
                members = pl.DataFrame(source.session.query("readers/json_members"))
            is_bad = pl.when(~pl.col("row").is_in(members["row"].implode()))
            places = texts.select(
                "line",
                file=file,
                fault=is_bad.then(pl.lit(_NO_OBJECT)),
                content=is_bad.then("text"),
            )
            append_key_values(source.rows, places, members)
    if source.rows.row_count and not source.rows.columns:
        raise SourceError(
            f"{source.title} is neither a JSON array of objects, nor has it an object on each line."
        )


def _lines(path: Path, chunks: Iterable[str]) -> Iterator[pl.DataFrame]:
    rest, line = "", 1
    for chunk in chain(chunks, ["\n"]):
        texts = pl.Series("text", [rest + chunk]).str.split("\n").explode()
        yield texts[:-1].to_frame().with_row_index("line", line)
        rest, line = texts[-1], line + len(texts) - 1
        check_record_size(path, rest, "a line")


def _elements(path: Path, chunks: Iterable[str], opening: str) -> Iterator[pl.DataFrame]:
    """The objects of the array that follows the `opening`, each with the line where it starts."""
    decoder, rest, done, line = json.JSONDecoder(), "", len(opening), 1 + opening.count("\n")
    for chunk in chunks:
        text, found = rest + chunk, []
        # An object that does not parse may go on in the next chunk.
        with suppress(ValueError, RecursionError):
            while before := _BEFORE_OBJECT.match(text, done):
                _, end = decoder.raw_decode(text, before.end())
                found.append((line + before[0].count("\n"), text[before.end() : end]))
                line, done = line + text.count("\n", done, end), end
        yield pl.DataFrame(found, {"line": pl.Int64, "text": pl.String}, orient="row")
        rest, done = text[done:], 0
        check_record_size(path, rest, f"a broken or long object, after line {line},")
    with suppress(ValueError, RecursionError):
        json.loads(f"{opening}[{rest}")
        if rest.lstrip().startswith("]"):
            if re.search(r"\[\s*\{", rest):
                raise SourceError(
                    f"{path} has several arrays of objects. Save that of events alone or, if "
                    "it is OCEL 2.0, give --object-type."
                )
            return
    raise SourceError(
        f"{path} is not a whole JSON array of objects, from line {line} on: "
        f"{rest.strip()[:80]!r}. If it was cut off, get a whole copy."
    )

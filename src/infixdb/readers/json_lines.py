"""JSON Lines: an object on each line."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from infixdb.errors import SourceError
from infixdb.readers.key_values import append_key_values
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source, as_batch
from infixdb.readers.text import check_record_size, first_bytes, text_chunks


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    session = source.session
    for file, path in enumerate(paths):
        start = first_bytes(path).lstrip()
        if start.startswith(b"["):
            raise SourceError(
                f"{path} is a JSON array, not JSON Lines. Write one object on each line, as "
                "`jq -c '.[]'` does."
            )
        if start.partition(b"\n")[0].strip() == b"{":
            raise SourceError(
                f"{path} is not JSON Lines. Write one object, an event, on each line."
            )
        for lines in _lines(path, options.encoding or "utf-8"):
            lines = lines.filter(pl.col("text").str.contains(r"\S")).with_row_index("row")
            with as_batch(session, lines):
                places = pl.DataFrame(session.query("readers/json_faults"))
                members = pl.DataFrame(session.query("readers/json_members"))
            append_key_values(source.rows, places.with_columns(file=file), members)


def _lines(path: Path, encoding: str) -> Iterator[pl.DataFrame]:
    rest, line = "", 1
    for chunk in text_chunks(path, encoding):
        texts = pl.Series("text", [rest + chunk]).str.split("\n").explode()
        yield texts[:-1].to_frame().with_row_index("line", line)
        rest, line = texts[-1], line + len(texts) - 1
        check_record_size(path, rest, "a line")
    yield pl.DataFrame({"line": line, "text": rest})

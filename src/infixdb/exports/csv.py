"""The one CSV writer. Its files are safe to open in a spreadsheet."""

import codecs
from typing import IO

import duckdb
import polars as pl

from infixdb.exports.columns import as_text, flat, is_number
from infixdb.storage.session import Session

# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA_START = r"^[=+\-@\t\r]"


def write_csv(
    rows: duckdb.DuckDBPyRelation | pl.DataFrame, file: IO[bytes], *, bom: bool = True
) -> None:
    """Stream the rows to a binary file as UTF-8, which Excel knows by the `bom`.

    Lists and structs become JSON, and times lose their offset, as spreadsheets need.
    """
    if isinstance(rows, pl.DataFrame):
        with duckdb.connect() as connection, Session(connection) as session:
            write_csv(session.cursor.from_arrow(rows.to_arrow()), file, bom=bom)
        return
    texts = [place for place, kind in enumerate(rows.types) if not is_number(kind)]
    batches = as_text(flat(rows, zones=False))
    header = pl.DataFrame([rows.columns], orient="row")
    file.write((codecs.BOM_UTF8 if bom else b"") + _lines(header, pl.all()))
    for batch in batches:
        file.write(_lines(batch, pl.nth(texts)))


def _lines(cells: pl.DataFrame, texts: pl.Expr) -> bytes:
    guarded = cells.with_columns(texts.str.replace(_FORMULA_START, "'$0"))
    return guarded.write_csv(include_header=False).encode()

"""Workbooks. Every cell is read as text, in which a date is ISO 8601."""

import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from infixdb.errors import OptionError, SourceError
from infixdb.readers.grid import HEADER_ROWS, append_cells, find_header, note_titles
from infixdb.readers.names import listed, numbered
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.readers.text import check_expansion


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    source.unit = "row"
    for file, path in enumerate(paths):
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    check_expansion(path, sum(part.file_size for part in archive.infolist()))
            book = fastexcel.read_excel(path)
            sheet = _sheet_of_events(path, book, options)
            cells = _cells(book, sheet)
        except (
            fastexcel.FastExcelError,
            zipfile.BadZipFile,
            pl.exceptions.PanicException,
        ) as error:
            reason = str(error).splitlines()[0]
            raise SourceError(f"{path} is not a whole Excel workbook ({reason}).") from error
        if cells.is_empty():
            raise SourceError(f"The sheet {sheet!r} of {path} is empty.")
        top = cells.head(HEADER_ROWS).rows()
        header, _ = find_header(top, options)
        source.note("sheet", f"Read the sheet {sheet!r}.")
        note_titles(source, file, top[:header])
        rows = cells.with_columns(line=pl.int_range(pl.len()) + 1, file=file)
        append_cells(source, numbered(top[header]), rows[header + 1 :])


def _sheet_of_events(path: Path, book: fastexcel.ExcelReader, options: ReadOptions) -> str:
    sheets = book.sheet_names
    if options.sheet is not None:
        if options.sheet not in sheets:
            raise OptionError(f"{path} has no sheet {options.sheet!r}. It has {listed(sheets)}.")
        return options.sheet
    if len(sheets) > 1:
        tops = {sheet: _cells(book, sheet, HEADER_ROWS).rows() for sheet in sheets}
        filled = [sheet for sheet in sheets if tops[sheet]]
        sheets = [s for s in filled if find_header(tops[s], options)[1][0]] or filled or sheets
    if len(sheets) != 1:
        raise SourceError(f"{path} has the sheets {listed(sheets)}. Choose one with --sheet.")
    return sheets[0]


def _cells(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pl.DataFrame:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes="string")
    # A cell with only a time of day comes with the date before Excel's first.
    texts = pl.all().str.strip_chars().str.strip_prefix("1899-12-31 ")
    return loaded.to_polars().select(texts.fill_null(""))

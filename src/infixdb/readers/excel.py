"""Workbooks. Every cell is read as text, in which a date is ISO 8601."""

import re
import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from infixdb.errors import LimitError, OptionError, SourceError
from infixdb.readers.grid import HEADER_ROWS, append_cells, find_header, take_header
from infixdb.readers.names import listed
from infixdb.readers.options import ReadOptions
from infixdb.readers.sheet_cells import sheet_cells, swapped_dates, with_bare_dates
from infixdb.readers.staging import Source
from infixdb.readers.text import ARCHIVE_FAULTS, check_expansion

MAX_CELLS = 100_000_000
# How damage shows, in the archive or in what it holds.
_DAMAGE = (fastexcel.FastExcelError, pl.exceptions.PanicException, *ARCHIVE_FAULTS)


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    source.unit = "row"
    for file, path in enumerate(paths):
        try:
            if zipfile.is_zipfile(path):
                _check_size(path)
            book = fastexcel.read_excel(path)
            sheet = _sheet_of_events(path, book, options)
            cells = with_bare_dates(sheet_cells(book, sheet), path, sheet)
        except _DAMAGE as error:
            reason = str(error).partition("\n")[0]
            raise SourceError(
                f"{path} is not a whole Excel workbook ({reason}). "
                "If it is text, say --source-format csv."
            ) from error
        if cells.is_empty():
            raise SourceError(f"The sheet {sheet!r} of {path} is empty.")
        top = cells.head(HEADER_ROWS).rows()
        header, _ = find_header(top, options)
        others = listed(name for name in book.sheet_names if name != sheet)
        source.note("sheet", f"Read the sheet {sheet!r}{others and f', and not {others}'}.")
        rows = cells.with_columns(line=pl.int_range(pl.len()) + 1, file=file)
        names = take_header(source, top[: header + 1])
        append_cells(source, names, rows[header + 1 :])
        for name, texts in zip(names, cells, strict=True):
            if example := swapped_dates(texts):
                source.rows.column(name).time_fault = (
                    f"In {source.names[file]}, {name!r} has dates only up to the 12th of a month, "
                    f"and text such as {example!r} for later days, so the spreadsheet seems to "
                    "have swapped day and month. Load the file that it was made from, or make "
                    "every cell a date."
                )


def _check_size(path: Path) -> None:
    """A sheet is held as a full rectangle, so one stray cell far out could use up all memory."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(path, sum(part.file_size for part in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            sheet = archive.read(name)
            # Cells that hold something. Those within the first 26 columns always fit.
            far_columns = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^<>/]*>', sheet))
            last_row = re.match(rb'.*<c r="[A-Z]+(\d{1,7})"[^<>/]*>', sheet, re.S)
            width = max(map(_column_number, far_columns), default=0)
            if last_row and width * int(last_row[1]) > MAX_CELLS:
                raise LimitError(
                    f"A sheet of {path} spans {width:,} columns and {int(last_row[1]):,} rows, and "
                    f"the limit is {MAX_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _sheet_of_events(path: Path, book: fastexcel.ExcelReader, options: ReadOptions) -> str:
    sheets = book.sheet_names
    if options.sheet is not None:
        if options.sheet not in sheets:
            raise OptionError(f"{path} has no sheet {options.sheet!r}. It has {listed(sheets)}.")
        return options.sheet
    if len(sheets) > 1:
        tops = {sheet: sheet_cells(book, sheet, HEADER_ROWS).rows() for sheet in sheets}
        filled = [sheet for sheet in sheets if tops[sheet]]
        sheets = [s for s in filled if find_header(tops[s], options)[1][0]] or filled or sheets
    if len(sheets) != 1:
        raise SourceError(f"{path} has the sheets {listed(sheets)}. Choose one with --sheet.")
    return sheets[0]

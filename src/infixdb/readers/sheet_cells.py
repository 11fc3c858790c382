"""The cells of a worksheet as text that keeps their values. A date is ISO 8601."""

import io
import re
import zipfile
from pathlib import Path

import fastexcel
import polars as pl

# By the names that fastexcel reports.
_ERRORS = {"NA": "#N/A", "Div0": "#DIV/0!", "Name": "#NAME?", "GettingData": "#GETTING_DATA"}
_ERROR = re.compile(r"Error\((\w+)\)")
_DAYS = re.compile(r"ExcelDateTime \{ value: ([^,]+), datetime_type: (\w+)")
# As text, fastexcel rounds a number to nine decimals, and shows a duration or a time of day as a
# date near the workbook's first.
_MAY_BE_CHANGED = r"\A(?:-?\d+\.\d+\z|-?0\z|(?:18\d|19[01])\d-\d\d-\d\d )"
_MIDNIGHT = r"\A(\d{4}-\d\d-\d\d) 00:00:00\z"
# The built-in formats of bare dates, and any other without hours.
_SHOWS_NO_HOURS = rb'(numFmtId)="1[4-7]"|(formatCode)="(?:\[[^]"]*]|[^"\[hH])*"'
_OPEN_DOCUMENT_DURATION = re.compile(r'DurationIso\("(-?)PT(\d+)H(\d+)M([\d.]+)S')


def sheet_cells(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pl.DataFrame:
    def load(
        dtype: "fastexcel.DType", names: list[str] | None = None
    ) -> tuple[pl.DataFrame, list[fastexcel.CellError]]:
        """The cells of one type, and a report of each other one."""
        cells, others = book.load_sheet(
            sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype, use_columns=names
        ).to_arrow_with_errors()
        return pl.DataFrame(cells), others.errors if others else []

    texts, errors = load("string")
    mended: list[tuple[tuple[int, int], str | None]] = [
        (cell.position, _unwritten(cell.detail)) for cell in errors
    ]
    if names := [it.name for it in texts if it.str.contains(_MAY_BE_CHANGED).any()]:
        numbers, others = load("float", names)
        texts = texts.with_columns(_unrounded(texts[name], numbers[name]) for name in names)
        mended += [(cell.position, _hours(cell.detail)) for cell in others]
    places = [(*position, text) for position, text in mended if text]
    found = pl.DataFrame(places, ["row", "column", "text"], orient="row")
    for (column,), cells in found.group_by("column"):
        texts = texts.with_columns(texts.to_series(column).scatter(cells["row"], cells["text"]))
    return texts.select(pl.all().str.strip_chars().fill_null(""))


def with_bare_dates(texts: pl.DataFrame, path: Path, sheet: str) -> pl.DataFrame:
    """A date and its midnight are one number. Among times of day, the cell's format tells which."""
    dated = [it for it in texts if it.str.contains(_MIDNIGHT).any()]
    mixed = [it.name for it in dated if it.str.contains(r"\d [\d:.]*[1-9]").any()]
    book = _without_date_formats(path) if mixed else None
    undated = sheet_cells(book, sheet) if book else None
    for cells in dated:
        dates = cells.str.replace(_MIDNIGHT, "$1")
        if undated is not None and cells.name in mixed:
            dates = dates.zip_with(undated[cells.name] != cells, cells)
        texts = texts.with_columns(dates)
    return texts


def _without_date_formats(path: Path) -> fastexcel.ExcelReader | None:
    """fastexcel reports no formats. In this copy, a cell that shows a bare date is a number."""
    if not (zipfile.is_zipfile(path) and zipfile.Path(path, "xl/styles.xml").exists()):
        return None
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(copy, "w") as plain:
        for name in book.namelist():
            part = book.read(name)
            if name == "xl/styles.xml":
                part = re.sub(_SHOWS_NO_HOURS, rb'\1\2="0"', part)
            plain.writestr(name, part)
    return fastexcel.read_excel(copy.getvalue())


def _unwritten(report: str) -> str:
    """A cell that fastexcel has no text for. None of them is blank."""
    if duration := _OPEN_DOCUMENT_DURATION.search(report):
        return duration.expand(r"\1\2:\3:\4")
    error = _ERROR.search(report)
    return _ERRORS.get(error[1], f"#{error[1].upper()}!") if error else "#VALUE!"


def _hours(report: str) -> str | None:
    """A duration or a time of day, such as 30:00:00."""
    cell = _DAYS.search(report)
    if not cell or not (cell[2] == "TimeDelta" or 0 <= float(cell[1]) < 1):
        return None
    minutes, milliseconds = divmod(round(abs(float(cell[1])) * 86_400_000), 60_000)
    sign = "-" * cell[1].startswith("-")
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(
        ".000"
    )


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """A spreadsheet shows 15 digits. Those after them are the noise of its arithmetic."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False).arg_true()
    shown = [f"{number:.15g}" for number in numbers.gather(rounded)]
    return texts.clone().scatter(rounded, shown) if shown else texts


def swapped_dates(texts: pl.Series) -> str | None:
    """An example of the text left behind by a program that took days for months where it could."""
    typed = texts.filter(texts.str.contains(r"\A\d\d?[-/.]\d\d?[-/.]\d\d"))
    if typed.is_empty():
        return None

    def pairs(pattern: str) -> set[tuple[int, int]]:
        found = texts.str.extract_groups(pattern).struct.unnest().drop_nulls().unique()
        return {(int(first), int(second)) for first, second in found.rows()}

    dates, left = pairs(r"\A\d{4}-(\d\d)-(\d\d)"), pairs(r"\A(\d\d?)[-/.](\d\d?)[-/.]\d\d")
    months, days = ({date[part] for date in dates} for part in (0, 1))
    if all(month == day for month, day in dates) or max(days) > 12 or min(map(max, left)) <= 12:
        return None
    typed_months = set(map(min, left))
    return str(typed[0]) if len(days | typed_months) <= len(months | typed_months) else None

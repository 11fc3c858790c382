"""CSV and TSV. The dialect comes from the header alone, and every cell is read as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.csv

from infixdb.errors import SourceError
from infixdb.readers.grid import HEADER_ROWS, append_cells, find_header, take_header
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.readers.text import check_record_size, text_chunks

SEPARATORS = ",;\t|"
# A file with more is not CSV with a few slips, and each of them starts the parser anew.
MAX_OPEN_QUOTES = 100
# Programs that write these often quote nothing, and cells hardly ever hold them.
UNQUOTED = "\t|"
_SWALLOWS = "quotes join it with the lines below, which look like rows of their own"
_OPEN_QUOTE = "a quote is not closed at the end of its cell"


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    for file, path in enumerate(paths):
        chunks = text_chunks(path, options.encoding or "utf-8")
        head = next(chunks, "")
        if not head.strip():
            raise SourceError(f"{path} is empty.")
        separator, top, line = _top_rows(head, options)
        names, dialect = take_header(source, top), _Dialect(separator)
        below = "".join(head.split("\n", line)[line:])
        for first_line, text, is_whole in dialect.pieces(path, chain([below], chunks), line + 1):
            if not is_whole:
                broken = {"file": file, "line": first_line, "fault": _OPEN_QUOTE, "content": text}
                source.rows.append_text(pl.DataFrame(broken), {}, {})
                continue
            unpadded = dialect.unpadded(text)
            if len(unpadded) < len(text):
                source.note("spaces", "Dropped the spaces round cells that are not in quotes.")
            rows = dialect.cells(unpadded, len(names), first_line)
            append_cells(source, names, rows.with_columns(file=file))


def _top_rows(head: str, options: ReadOptions) -> tuple[str, list[list[str]], int]:
    """The separator, the rows down to the header, and the line on which the header ends."""
    found = []
    for separator in options.separator or SEPARATORS:
        reader = csv.reader(io.StringIO(head[: 1 << 17]), delimiter=separator)
        rows, lines = [], []
        with suppress(csv.Error):
            for cells in islice(reader, HEADER_ROWS):
                rows.append([re.sub(r'^\s+"(.*)"\s*$', r"\1", cell) for cell in cells])
                lines.append(reader.line_num)
        header, merit = find_header(rows or [[]], options)
        found.append((merit, separator, rows[: header + 1], lines[header]))
    return max(found, key=lambda candidate: candidate[0])[1:]


class _Dialect:
    """RFC 4180, with spaces allowed round a cell, and quotes inside one that has none round it.

    Arrow's parser is more lenient, and would let a stray quote swallow the rows below it.
    """

    def __init__(self, separator: str) -> None:
        self.separator = separator
        between = f"\\x{ord(separator):02x}"
        blanks = " \t\xa0".replace(separator, "")
        pad, inside = f"[{blanks}]", '(?:[^"]|"")*'
        word = f'[^"{blanks}{between}\\n](?:[^{between}\\n]*[^{blanks}{between}\\n])?'
        cell = f'{pad}*(?:"{inside}"|{word})?{pad}*'
        self.rows = f"\\A(?:(?:{cell}{between})*{cell}\\n)*"
        self.row_so_far = f'\\A(?:{cell}{between})*(?:{cell}|{pad}*"{inside})\\z'
        self.padding = f"{pad}[{between}\\n]|(?:\\A|[{between}\\n]){pad}"
        self.padded_cell = f'{pad}*("{inside}"|{word})?{pad}*([{between}\\n])'
        self.empty_row = f"\\A[{blanks}{between}]*\\z"

    def pieces(
        self, path: Path, chunks: Iterable[str], line: int
    ) -> Iterator[tuple[int, str, bool]]:
        """Runs of whole rows, and single lines that start no row: (first line, text, is whole)."""
        rest, broken = "", []
        for chunk in chain(chunks, [None]):
            rest += "\n" * bool(rest) if chunk is None else chunk
            while True:
                if whole := self._whole_rows(rest):
                    yield line, whole, True
                    line, rest = line + whole.count("\n"), rest[len(whole) :]
                if "\n" not in rest or (chunk is not None and _contains(rest, self.row_so_far)):
                    break
                text, _, rest = rest.partition("\n")
                yield line, text, False
                broken.append(line)
                line += 1
                if len(broken) > MAX_OPEN_QUOTES:
                    raise SourceError(
                        f"{path}, line {broken[0]} and at least {MAX_OPEN_QUOTES} more: "
                        f'{_OPEN_QUOTE}. Put such cells in quotes, and write each " in them twice.'
                    )
            check_record_size(path, rest, f"a row, from line {line},")

    def _whole_rows(self, text: str) -> str:
        if '"' not in text:
            return text[: text.rfind("\n") + 1]
        return str(pl.Series([text]).str.extract(self.rows, 0).item())

    def unpadded(self, text: str) -> str:
        if not _contains(text, self.padding):
            return text
        return str(pl.Series([text]).str.replace_all(self.padded_cell, "${1}${2}").item())

    def cells(self, text: str, width: int, first_line: int) -> pl.DataFrame:
        """A row for each in the text: its cells or else its fault and content, and its line."""
        rows, ragged = self._parsed(text, width)
        cells = rows.columns
        if ragged.height:
            rows = self._with_ragged(rows, ragged)
        line = first_line + pl.int_range(pl.len())
        if rows.height == text.count("\n"):
            return rows.with_columns(line=line)
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        rows = rows.with_columns(line=line + breaks.cum_sum() - breaks)
        if self.separator not in UNQUOTED:
            return rows
        # Two stray quotes make one cell of all between them, and each line has a row's cells.
        content = pl.concat_str(cells, separator=self.separator)
        widths = content.str.split("\n").list.eval(
            pl.element().str.count_matches(self.separator, literal=True) == width - 1
        )
        swallows = widths.list.all() & (widths.list.len() > 1)
        bad = rows.filter(swallows).select("line", fault=pl.lit(_SWALLOWS), content=content)
        return pl.concat([rows.remove(swallows), bad], how="diagonal").sort("line")

    def _parsed(self, text: str, width: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows of this width, and Arrow's report of the others."""
        ragged: list[tuple[int, int, str]] = []

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged.append((row.number, row.actual_columns, row.text))
            return "skip"

        names, data = [str(position) for position in range(width)], text.encode()
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            # Only on one thread does Arrow know the number of a row.
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return pl.DataFrame(table), pl.DataFrame(
            ragged, ["number", "cells", "content"], orient="row"
        )

    def _with_ragged(self, rows: pl.DataFrame, ragged: pl.DataFrame) -> pl.DataFrame:
        numbers = pl.int_range(1, rows.height + ragged.height + 1, eager=True)
        parts = [
            rows.with_columns(number=numbers.filter(~numbers.is_in(ragged["number"].implode())))
        ]
        content, surplus = pl.col("content"), pl.col("cells") - rows.width
        is_padded = (surplus > 0) & (
            content.str.tail(surplus).str.strip_chars(self.separator) == ""
        )
        padded = ragged.filter(is_padded)
        # Where last cells can be empty, a few longer rows may have been shifted by a separator.
        if padded.height and (padded.height >= rows.height or (rows[:, -1] != "").all()):
            text = padded.select((content.str.head(-surplus) + "\n").str.join()).item()
            parts.append(self._parsed(text, rows.width)[0].with_columns(padded["number"]))
            ragged = ragged.remove(is_padded)
        has_text = pl.when(~content.str.contains(self.empty_row))
        fault = pl.format(f"the header has {rows.width} cells, and this row {{}}", "cells")
        bad = ragged.select("number", fault=has_text.then(fault), content=has_text.then(content))
        return pl.concat([*parts, bad], how="diagonal").sort("number").drop("number")


def _contains(text: str, pattern: str) -> bool:
    return bool(pl.Series([text]).str.contains(pattern).item())

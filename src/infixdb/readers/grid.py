"""What CSV files and worksheets share: a header below some titles, and untyped cells."""

import re
from collections.abc import Sequence

import polars as pl

from infixdb.readers.names import bare, clarity, numbered
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import UNDECLARED, Source

# How far down a header is looked for.
HEADER_ROWS = 100
# A row with a date is most likely an event, even if it also has cells such as Task and Complete.
_DATE = re.compile(r"\s*\d+[-/.]\w+[-/.]\d+")
# What SQL clients print below the header and below the rows.
_DECORATION = (
    r"(?i)\A(?:--[-+| ]*|\(\d[\d,.]* \pL[\pL ()]*\)|(?:completion time|elapsed|time): .*"
    r"|\d[\d,.]* (?:row|record)(?:s|\(s\))? (?:affected|fetched|in set|returned|selected).*)\z"
)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, tuple[int, int]]:
    """The index of the first row that is most like a header, and its merit."""
    given = {role: options.names_for(role) for role in ("case", "activity", "timestamp")}
    given["timestamp"] += options.names_for("start")

    def merit(cells: Sequence[str]) -> tuple[int, int]:
        filled = sum(bool(cell.strip()) for cell in cells)
        if any(map(_DATE.match, cells)):
            return 0, (filled + 1) // 2
        named = sum(
            any(clarity(role, it) is not None or bare(it) in map(bare, names) for it in cells)
            for role, names in given.items()
        )
        # A cell that names one of case, activity and time may do so by chance.
        return (named, 0) if named > 1 else (0, filled)

    merits = [merit(cells) for cells in rows]
    return merits.index(max(merits)), max(merits)


def take_header(source: Source, top: Sequence[Sequence[str]]) -> list[str]:
    """From the next file's rows down to its header, the names of its columns."""
    *titles, header = top
    if count := sum(any(cell.strip() for cell in cells) for cells in titles):
        file = source.names[len(source.headers)]
        source.note("titles", f"Passed over the top of {file}, above its header.", count)
    names = numbered(header)
    # An earlier file may spell a name in another way.
    spare = {bare(name): name for name in source.rows.columns if bare(name) and name not in names}
    names = [name if name in source.rows.columns else spare.pop(bare(name), name) for name in names]
    source.headers.append(names)
    source.rows.include(name for name, cell in zip(names, header, strict=True) if cell.strip())
    return names


def append_cells(source: Source, names: list[str], rows: pl.DataFrame) -> None:
    """Stage the rows that are not empty. `rows` has the cells first, and then their places."""
    cells, places = rows.columns[: len(names)], rows.columns[len(names) :]
    rows = rows.with_columns(pl.when(pl.col(cell) != "").then(cell) for cell in cells)
    rows = rows.filter(pl.any_horizontal(pl.exclude("file", "line").is_not_null()))
    if len(names) > 1:
        # Files that were pasted together repeat the header.
        alike = (pl.col(cell).eq_missing(name) for name, cell in zip(names, cells, strict=True))
        rows = _without(source, rows, pl.all_horizontal(alike), "the rows that repeat the header")
        first = pl.coalesce(name for name in ("content", cells[0]) if name in rows.columns)
        others_blank = pl.all_horizontal(pl.col(cells[1:]).str.contains(r"\A-+\z").fill_null(True))
        if rows.select(first.str.contains(_DECORATION).any()).item():
            is_decoration = first.str.contains(_DECORATION) & others_blank
            rows = _without(source, rows, is_decoration, "a SQL client's ruled line or footer")
    texts = {name: rows[cell] for name, cell in zip(names, cells, strict=True)}
    # A separator at the end of every line makes a column with neither name nor values.
    for position, name in enumerate(names, 1):
        if name == f"column_{position}" and texts[name].count() == 0:
            del texts[name]
    source.rows.append_text(rows.select(places), texts, dict.fromkeys(texts, (UNDECLARED,)))


def _without(source: Source, rows: pl.DataFrame, is_no_event: pl.Expr, what: str) -> pl.DataFrame:
    kept = rows.remove(is_no_event)
    if kept.height < rows.height:
        source.note("titles", f"Passed over {what}.")
    return kept

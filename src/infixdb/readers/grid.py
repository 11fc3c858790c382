"""What CSV files and worksheets share: a header below some titles, and untyped cells."""

from collections.abc import Sequence

import polars as pl

from infixdb.readers.names import bare, clarity
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import UNDECLARED, Source

# How far down a header is looked for.
HEADER_ROWS = 100


def likeness_to_header(cells: Sequence[str], options: ReadOptions) -> int:
    """How many of case, activity and time a row names. One alone may be chance, and counts as 0."""
    given = {
        "case": [options.case],
        "activity": options.activity,
        "timestamp": [options.timestamp, options.start],
    }
    named = sum(
        any(clarity(role, cell) is not None for cell in cells)
        or not {bare(name) for name in names if name}.isdisjoint(map(bare, cells))
        for role, names in given.items()
    )
    return named if named > 1 else 0


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, tuple[int, int]]:
    """The index of the first row that is most like a header, and its merit against rivals."""

    def merit(cells: Sequence[str]) -> tuple[int, int]:
        likeness = likeness_to_header(cells, options)
        return likeness, 0 if likeness else sum(bool(cell.strip()) for cell in cells)

    merits = [merit(cells) for cells in rows]
    return merits.index(max(merits)), max(merits)


def note_titles(source: Source, file: int, rows: Sequence[Sequence[str]]) -> None:
    if count := sum(any(cell.strip() for cell in cells) for cells in rows):
        source.note(
            "titles", f"Passed over the top of {source.names[file]}, above its header.", count
        )


def append_cells(source: Source, names: list[str], rows: pl.DataFrame) -> None:
    """Stage the rows that are not empty. `rows` has the cells first, and then their places."""
    cells, places = rows.columns[: len(names)], rows.columns[len(names) :]
    rows = rows.with_columns(pl.when(pl.col(cell) != "").then(cell) for cell in cells)
    rows = rows.filter(pl.any_horizontal(pl.exclude("file", "line").is_not_null()))
    texts = {name: rows[cell] for name, cell in zip(names, cells, strict=True)}
    # A separator at the end of every line makes a column with neither name nor values.
    for position, name in enumerate(names, 1):
        if name == f"column_{position}" and texts[name].count() == 0:
            del texts[name]
    source.rows.append_text(rows.select(places), texts, dict.fromkeys(texts, (UNDECLARED,)))

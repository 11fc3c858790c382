"""Figures as Markdown, and their places in the page and in the data file beside it."""

import csv
import os
import platform
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path

# How many of a part's tables the page shows, unless it is all. The others go to the data file.
SHOWN_TABLES = {"causes": 2, "peers": 1} | dict.fromkeys(
    ("explorer", "findings", "memory", "rules", "sources", "surfaces", "sweeps", "wide"), 0
)
_MACHINE = "Machine"


def seconds(value: float) -> str:
    return f"{value:,.{3 if value < 1 else 2 if value < 10 else 1}f} s"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def rewrite(page: Path, part: str, section: str, runs: int = 3) -> None:
    blocks = section.split("\n\n")
    tables = [it for it in blocks if it.startswith("| ")]
    matrices = tables[SHOWN_TABLES.get(part, len(tables)) :]
    measured = _machine() + ("" if runs == 3 else f" With `--runs {runs}`.")
    lines = [[part, _MACHINE, "", "", measured]]
    lines += [[part, *cell] for matrix in matrices for cell in _cells(matrix)]
    lines = _replace_data(page.with_suffix(".csv"), part, lines)
    if shown := [it for it in blocks if it not in matrices]:
        _replace_section(page, part, "\n\n".join(shown))
    parts = defaultdict(list)
    for name, corner, *_, value in lines:
        if corner == _MACHINE:
            parts[value].append(name)
    machines = (f"- {machine} Parts: {', '.join(names)}." for machine, names in parts.items())
    _replace_section(page, "machines", "\n".join(machines))


def _replace_section(page: Path, name: str, section: str) -> None:
    """Replace what stands between the two marks of that name, or add it if the page has none."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    if opening not in text:
        text += f"\n{opening}\n{closing}\n"
    before, after = text.partition(opening)[0], text.partition(closing)[2]
    page.write_text(f"{before}{opening}\n{section}\n{closing}{after}", "utf-8")


def _cells(matrix: str) -> list[list[str]]:
    """Each with its table's corner, the first cell of its row, and the head of its column."""
    plain = re.sub(r"`|\*\*", "", matrix).splitlines()
    (corner, *columns), _, *rows = (line[2:-2].split(" | ") for line in plain)
    return [
        [corner, name, column, cell]
        for name, *cells in rows
        for column, cell in zip(columns, cells, strict=True)
        if cell
    ]


def _replace_data(path: Path, part: str, lines: list[list[str]]) -> list[list[str]]:
    """Returns the lines of all parts."""
    stored = path.read_text(encoding="utf-8").splitlines()[1:] if path.exists() else []
    lines = sorted([it for it in csv.reader(stored) if it[0] != part] + lines, key=lambda it: it[0])
    with path.open("w", encoding="utf-8", newline="") as file:
        header = ["part", "table", "row", "column", "value"]
        csv.writer(file, lineterminator="\n").writerows([header, *lines])
    return lines


def _machine() -> str:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"Measured on {date.today()}: {os.cpu_count()} cores "
        f"({model[1] if model else platform.machine()}), {memory / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, DuckDB {version('duckdb')}, "
        f"Polars {version('polars')}."
    )

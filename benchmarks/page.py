"""Figures as Markdown, and their places in the page."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path


def seconds(value: float) -> str:
    return f"{value:,.{3 if value < 1 else 2 if value < 10 else 1}f} s"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def rewrite(page: Path, part: str, section: str, runs: int = 3) -> None:
    """Replace what stands between the part's two marks, or add it if the page has none."""
    opening, closing = f"<!-- {part} -->", f"<!-- /{part} -->"
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    if opening not in text:
        text += f"\n{opening}\n{closing}\n"
    before, after = text.partition(opening)[0], text.partition(closing)[2]
    method = "" if runs == 3 else f" With `--runs {runs}`."
    page.write_text(
        f"{before}{opening}\n{section}\n\n{_machine()}{method}\n{closing}{after}", "utf-8"
    )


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

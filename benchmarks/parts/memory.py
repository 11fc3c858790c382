"""Peak memory and time of each command under a limit, on logs that are large in different ways."""

import re
from contextlib import chdir
from tempfile import TemporaryDirectory

from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import UnfinishedError, alone
from benchmarks.operations import COMMANDS
from benchmarks.parts.wide import command, prepare
from benchmarks.settings import Settings, progress

GIGABYTES, TOLERANCE = 1, 1.05
# A tiny run takes a thousandth of the first size.
SHAPES = {
    "realistic": {"events": 10_000_000},
    "one_event_cases": {"cases": 3_000_000},
    "many_variants": {"variants": 200_000},
    "many_activities": {"cases": 20_000, "activities": 2_000},
}
# These read next to nothing.
_LEFT_OUT = ("model", "draw a variant", "sql", "tables", "logs")
STEPS = [step for step in COMMANDS if step not in _LEFT_OUT]


def run(settings: Settings) -> str:
    columns = {name: _cells(settings, name) for name in SHAPES if name in (settings.only or SHAPES)}
    rows = [
        [f"`{step}`" if step in STEPS else step, *(it.get(step, "") for it in columns.values())]
        for step in ("events", "variants", *STEPS)
    ]
    return f"{_summary(columns)}\n\n{page.table([f'Under {GIGABYTES} GB', *columns], rows)}"


def _summary(columns: dict[str, dict[str, str]]) -> str:
    cells = [(name, step, it[step]) for name, it in columns.items() for step in STEPS if it[step]]
    refused = [f"`{step}` on {name}" for name, step, cell in cells if cell.startswith("under")]
    over = [f"`{step}` on {name}" for name, step, cell in cells if "**" in cell]
    return (
        f"- Of {len(cells)} runs, these ask for a higher limit: {'; '.join(refused) or 'none'}.\n"
        f"- Failed, or past the limit by over {TOLERANCE - 1:.0%}: {'; '.join(over) or 'none'}."
    )


def _cells(settings: Settings, name: str) -> dict[str, str]:
    sizes = SHAPES[name]
    if settings.is_tiny:
        sizes = {size: count // 1_000 for size, count in list(sizes.items())[:1]}
    facts, cells = {"source": str(generated(settings, name, ".parquet", **sizes))}, {}
    with TemporaryDirectory(dir=settings.scratch) as folder, chdir(folder):
        for step in STEPS:
            cells[step] = _cell(step, facts)
            progress(f"{name}, {step}: {cells[step]}")
            if step == "load":
                facts |= alone(prepare)
    return cells | {size: facts[size] for size in ("events", "variants")}


def _cell(step: str, facts: dict[str, str], gigabytes: float = GIGABYTES) -> str:
    try:
        figures = alone(command, step, facts, "--memory-limit", f"{gigabytes}GB")
    except UnfinishedError as error:
        if error.outcome != "refused":
            return f"**{error.outcome}**"
        if "memory limit" not in error.detail:
            return ""
        named = re.search(r"memory-limit to ([\d.]+)GB", error.detail)
        wanted = float(named[1]) if named else 2 * gigabytes
        then = _cell(step, facts, wanted)
        return then and f"under {wanted:g} GB: {then}"
    peak = page.megabytes(figures["peak_bytes"])
    is_over = figures["peak_bytes"] > TOLERANCE * gigabytes * 1e9
    return f"{f'**{peak}**' if is_over else peak}, {figures['seconds']:.1f} s"

"""The peak memory of each command under a limit, on logs that are large in different ways."""

import re
from contextlib import chdir
from tempfile import TemporaryDirectory

from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, UnfinishedError, alone
from benchmarks.operations import COMMANDS
from benchmarks.parts.wide import command, prepare
from benchmarks.settings import Settings, progress

LIMIT, MOST_BYTES = "1GB", 1.05e9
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
    return page.table([f"Peak under {LIMIT}", *columns], rows)


def _cells(settings: Settings, name: str) -> dict[str, str]:
    sizes = SHAPES[name]
    if settings.is_tiny:
        sizes = {size: count // 1_000 for size, count in list(sizes.items())[:1]}
    facts, cells = {"source": str(generated(settings, name, ".parquet", **sizes))}, {}
    with TemporaryDirectory(dir=settings.scratch) as folder, chdir(folder):
        for step in STEPS:
            try:
                cells[step] = _cell(alone(command, step, facts, "--memory-limit", LIMIT))
            except UnfinishedError as error:
                cells[step] = _excuse(error)
            progress(f"{name}, {step}: {cells[step]}")
            if step == "load":
                facts |= alone(prepare)
    return cells | {size: facts[size] for size in ("events", "variants")}


def _cell(figures: Figures) -> str:
    peak = page.megabytes(figures["peak_bytes"])
    return f"**{peak}**" if figures["peak_bytes"] > MOST_BYTES else peak


def _excuse(error: UnfinishedError) -> str:
    if error.outcome != "refused":
        return f"**{error.outcome}**"
    if needed := re.search(r"memory-limit to ([\d.]+)GB", error.detail):
        return f"asks for {needed[1]} GB"
    return "asks for more" if "memory limit" in error.detail else ""

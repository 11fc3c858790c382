"""Every command, method and SQL function, on logs of many shapes."""

import gzip
import json
import os
import pkgutil
from collections import defaultdict
from collections.abc import Collection
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from shlex import split
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import TypeAlias
from xml.sax.saxutils import quoteattr

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, TimeCapError, UnfinishedError, alone, measured
from benchmarks.operations import COMMANDS, METHODS, OPERATIONS, QUERIES, RULES
from benchmarks.settings import ROOT, SIZES, BenchmarkError, Settings, progress
from infixdb.errors import LimitError

Outcomes: TypeAlias = dict[str, Figures | UnfinishedError]

# The argument that sets a shape's size, and its value for each of SIZES.
SHAPES = {
    "realistic": ("events", 500, 20_000, 200_000),
    "date_only": ("events", 500, 20_000, 200_000),
    "one_date": ("cases", 10, 200, 1_000),
    "deep_nesting": ("depth", 4, 10, 100),
    "long_loops": ("repeats", 3, 50, 500),
    "long_case": ("events", 30, 5_000, 50_000),
    "one_event_cases": ("cases", 200, 20_000, 200_000),
    "many_activities": ("cases", 10, 500, 5_000),
    "many_variants": ("variants", 50, 2_000, 20_000),
}
# Ten times the size may take so many times as long.
MOST_GROWTH = 15
# Without a loaded log there is nothing else to time, so loading gets longer.
LOAD_CAPS = 10

_LIBRARIES = (
    *("duckdb", "polars", "pyarrow.compute", "pyarrow.csv", "scipy.cluster", "scipy.sparse"),
    *("flask", "holidays", "lightgbm", "pm4py", "pygraphviz"),
)
_NEW_CASES = """
    SELECT * REPLACE ($batch || case_id AS case_id) FROM query_table($source)
    WHERE case_id::TEXT IN (SELECT case_id FROM cases ORDER BY case_id LIMIT 1%)
      OR case_id::TEXT = (SELECT min(case_id) FROM cases)
"""
_INSTANCES = (
    "CREATE TABLE work AS SELECT case_id, activity, start_time, end_time FROM activity_instances"
)


def _open_page(log: "infixdb.Log", path: str) -> Figures:
    """Until it is whole, on an explorer that has shown no other page but the list of variants."""
    from infixdb.explorer import app
    from infixdb.explorer.lease import letting_go
    from infixdb.explorer.workspace import Explorer

    with letting_go(log.store) as lease, closing(Explorer(lease)) as explorer:
        browser = app.make_app(explorer, "token").test_client()
        browser.get("/variants?token=token")
        with measured() as figures:
            while (status := browser.get(path).status_code) == 202:
                pass
    if status != 200:
        raise (LimitError if status == 400 else BenchmarkError)(f"{path} answered {status}.")
    return figures


def run(settings: Settings) -> str:
    names = ["sample", "bpi2012", *SHAPES]
    for unknown in set(settings.only) - set(names):
        raise BenchmarkError(f"There is no log {unknown!r}. There are: {', '.join(names)}.")
    cap = settings.cap or (60 if settings.size == "full" else 5)
    columns, sizes, growths, reasons = {}, [], [], defaultdict(list)
    for name in settings.only or names:
        outcomes, size = alone(_try_all, _source(settings, name), settings.scratch, OPERATIONS, cap)
        sizes.append(size)
        columns[name] = {step: _cell(outcome) for step, outcome in outcomes.items()}
        progress(f"{name}: " + ", ".join(f"{step} {cell}" for step, cell in columns[name].items()))
        for step, outcome in outcomes.items():
            if isinstance(outcome, UnfinishedError) and outcome.detail:
                reasons[name, outcome.outcome, _gist(outcome.detail)].append(step)
        if name in SHAPES:
            growths.append(_growth(settings, name, outcomes, cap))
            progress(" | ".join(growths[-1]))
    rows = [[size, *(found.get(size, "") for found in sizes)] for size in ("events", "variants")]
    rows += [[f"`{op}`", *(cells.get(op, "") for cells in columns.values())] for op in OPERATIONS]
    notes = [
        [f"{name}, {outcome}: {'; '.join(steps)}", detail]
        for (name, outcome, detail), steps in reasons.items()
    ]
    header = [
        "Ten times the size",
        "Events",
        "Median growth",
        f"Over {MOST_GROWTH}-fold",
        "Ended otherwise",
    ]
    tables = [(["Seconds", *columns], rows), (["Unfinished", "Why"], notes), (header, growths)]
    return "\n\n".join([_summary(columns, growths), *(page.table(*it) for it in tables)])


def _summary(columns: dict[str, dict[str, str]], growths: list[list[str]]) -> str:
    cells = [(name, step, cell) for name, steps in columns.items() for step, cell in steps.items()]
    times = [float(cell) for *_, cell in cells if cell[0].isdigit()]
    refused = sum(cell == "refused" for *_, cell in cells)
    stopped = [f"`{step}` on {name}, {cell}" for name, step, cell in cells if "**" in cell]
    steep = [f"{it} on {name}" for name, _, _, *rest in growths for it in rest if "`" in it]
    return (
        f"- Of {len(cells)} runs, {len(times)} finish, in a median of {median(times or [0]):.2f} s."
        f" {refused} are refused, at a stated limit or for want of anything to work on.\n"
        f"- Stopped: {'; '.join(stopped) or 'none'}.\n"
        f"- At ten times the size, stopped or over {MOST_GROWTH} times the seconds: "
        f"{'; '.join(steep) or 'none'}."
    )


def _gist(message: str) -> str:
    return " ".join(message.split()).partition(". ")[0][:200].rstrip(".") + "."


def _growth(settings: Settings, name: str, before: Outcomes, cap: float) -> list[str]:
    """A row on what finished before. A method does the work of its command, so it is left out."""
    seconds = {step: it["seconds"] for step, it in before.items() if isinstance(it, dict)}
    steps = [step for step in seconds if step in COMMANDS or step in QUERIES]
    after, size = alone(_try_all, _source(settings, name, 10), settings.scratch, steps, 2 * cap)
    ratios, steep, others = [], [], []
    for step, outcome in after.items():
        # What was stopped took at least until then.
        took = (
            outcome["seconds"]
            if isinstance(outcome, dict)
            else 2 * cap * isinstance(outcome, TimeCapError)
        )
        if took > MOST_GROWTH * seconds[step]:
            steep.append(f"`{step}` {seconds[step]:.2f} to {_cell(outcome)}")
        elif not isinstance(outcome, dict):
            others.append(f"`{step}` {_cell(outcome)}")
        ratios += [took / seconds[step]] if took else []
    growth = f"{median(ratios):.1f}" if ratios else ""
    return [name, size.get("events", ""), growth, ", ".join(steep) or "none", ", ".join(others)]


def _source(settings: Settings, name: str, times: int = 1) -> Path:
    if name not in SHAPES:
        return ROOT / "datasets" / "loans.csv" if name == "sample" else settings.public_log(name)
    argument, *sizes = SHAPES[name]
    size = times * sizes[SIZES.index(settings.size)]
    return generated(settings, name, ".parquet", **{argument: size})


def _try_all(
    source: Path, scratch: Path, steps: Collection[str], cap: float
) -> tuple[Outcomes, dict[str, str]]:
    """Each in a fork of this process, which imports the libraries for all."""
    with Path(os.devnull).open("w", encoding="utf-8") as quiet, redirect_stdout(quiet):
        for library in _LIBRARIES:
            import_module(library)
    outcomes: Outcomes = {}
    facts = {"source": str(source)}
    with TemporaryDirectory(dir=scratch) as folder, chdir(folder):
        for step in steps:
            try:
                its_cap = cap * LOAD_CAPS if step == "load" else cap
                outcomes[step] = alone(_perform, step, facts, cap=its_cap, forked=True)
            except UnfinishedError as error:
                outcomes[step] = error
                if step == "load":
                    break
            if step == "load":
                facts |= alone(prepare, forked=True)
    return outcomes, facts


def _import_infixdb() -> None:
    """Only after the fork, which would hang if a module had started the threads of Polars."""
    for module in pkgutil.walk_packages(infixdb.__path__, "infixdb."):
        if module.name.split(".")[1] not in ("__main__", "dbt", "distributed"):
            import_module(module.name)


def _cell(outcome: Figures | UnfinishedError) -> str:
    if isinstance(outcome, UnfinishedError):
        return outcome.outcome if outcome.outcome == "refused" else f"**{outcome.outcome}**"
    return f"{outcome['seconds']:.2f}"


def prepare() -> dict[str, str]:
    """The log's size and names. Also writes rules, more events, and a model of anything."""
    with infixdb.open("log.duckdb") as log:
        totals = log.totals()
        query = "SELECT activity FROM events GROUP BY ALL ORDER BY count(*) DESC, activity"
        names = [name for (name,) in log.sql(query).fetchall()]
        for batch in ("more", "further"):
            _write_new_cases(log, batch)
        log.sql(_INSTANCES)
    nodes = [("xorLoop", "", None), ("xor", "", 0), *[("automaticTask", "", 0)] * 2]
    nodes += [("manualTask", name, 1) for name in names]
    tags = [f'<{tag} id="{n}" name={quoteattr(name)}/>' for n, (tag, name, _) in enumerate(nodes)]
    tags += [
        f'<parentsNode id="to{n}" sourceId="{parent}" targetId="{n}"/>'
        for n, (*_, parent) in enumerate(nodes[1:], 1)
    ]
    tree = f'<processTree id="flower" name="" root="0">{"".join(tags)}</processTree>'
    Path("model.ptml").write_text(f"<ptml>{tree}</ptml>", encoding="utf-8")
    sizes = {size: f"{totals[size]:,}" for size in ("events", "variants")}
    first, second = names[:2]
    Path("rules.toml").write_text(RULES.format(*map(json.dumps, names[:2])), encoding="utf-8")
    searches = {"search": f'"{first}"', "pair": f'"{first}" -> "{second}"'}
    return sizes | searches | {"first": first, "second": second}


def _write_new_cases(log: "infixdb.Log", batch: str) -> None:
    """Copies of a hundredth of the cases. `append` wants them in the form of the source."""
    source, target = log.store.require("load")["source"], Path(f"{batch}.events")
    if not source.endswith(".xes.gz"):
        log.sql(_NEW_CASES, {"batch": batch, "source": source}).pl().write_parquet(target)
        return
    head, *traces = gzip.decompress(Path(source).read_bytes()).decode().split("<trace>")
    name = 'key="concept:name" value="'
    copies = (it.replace(name, name + batch, 1) for it in traces[: len(traces) // 100])
    target.write_text("<trace>".join([head, *copies]) + "</log>", encoding="utf-8")


def _perform(step: str, facts: dict[str, str]) -> Figures:
    """Opening the database counts, as it does for a user."""
    _import_infixdb()
    if step.startswith("explore "):
        with infixdb.open("log.duckdb", read_only=True) as log:
            return _open_page(log, step.removeprefix("explore "))
    if step in COMMANDS:
        return command(step, facts)
    with measured() as figures, infixdb.open("log.duckdb") as log:
        if step in METHODS:
            METHODS[step](log, SimpleNamespace(**facts))
        else:
            values = {name: it for name, it in facts.items() if f"${name}" in QUERIES[step]}
            log.sql(QUERIES[step], values or None).pl()
    return figures


def command(step: str, facts: dict[str, str], *options: str) -> Figures:
    from infixdb.cli import main

    words = [word.format(**facts) for word in split(COMMANDS[step])]
    with (
        Path(os.devnull).open("w", encoding="utf-8") as quiet,
        redirect_stdout(quiet),
        redirect_stderr(quiet),
        measured() as figures,
    ):
        main([*words, *options], standalone_mode=False)
    return figures

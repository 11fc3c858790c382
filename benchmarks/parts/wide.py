"""Every command, method and SQL function, on logs of many shapes."""

import os
from collections import defaultdict
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from pathlib import Path
from shlex import split
from tempfile import TemporaryDirectory
from xml.sax.saxutils import quoteattr

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import Figures, UnfinishedError, alone, measured
from benchmarks.settings import ROOT, SIZES, BenchmarkError, Settings, progress
from infixdb.errors import LimitError

# The argument that sets a shape's size, and its value for each of SIZES.
SHAPES = {
    "realistic": ("events", 2_000, 50_000, 1_000_000),
    "date_only": ("events", 2_000, 50_000, 1_000_000),
    "one_date": ("cases", 100, 1_000, 1_000),
    "deep_nesting": ("depth", 10, 100, 100),
    "long_loops": ("repeats", 10, 200, 1_000),
    "long_case": ("events", 200, 20_000, 100_000),
    "one_event_cases": ("cases", 200, 50_000, 1_000_000),
    "many_activities": ("cases", 100, 2_000, 20_000),
    "many_variants": ("variants", 200, 20_000, 200_000),
}

# In the order in which they run on one database. `_prepare` fills the braces.
COMMANDS = {
    "analyze": "analyze {source} --db analyzed.duckdb",
    "load": "load log.duckdb {source}",
    "derive": "derive log.duckdb",
    "mine": "mine log.duckdb",
    "skeleton": "skeleton log.duckdb",
    "check": "check log.duckdb",
    "filter": "filter log.duckdb part --containing {search}",
    "filter, reshaping": "filter log.duckdb cut --start-at {first} --rename {second} {first} "
    "--events-where 'event_id % 10 > 0'",
    "classify": "classify log.duckdb --against main",
    "contrast": "contrast log.duckdb",
    "cluster": "cluster log.duckdb",
    "fit": "fit log.duckdb model.ptml",
    "align": "align log.duckdb model.ptml",
    "discover": "discover log.duckdb",
    "grow": "grow log.duckdb --variant 2",
    "model": "model log.duckdb --output model.pnml",
    "compare": "compare log.duckdb --against part",
    "map": "map log.duckdb --output map.svg",
    "between": "between log.duckdb {first} {second}",
    "draw a variant": "draw log.duckdb --variant 1",
    "draw the skeleton": "draw log.duckdb --skeleton",
    "report": "report log.duckdb --output report.html",
    "export to Parquet": "export log.duckdb tables",
    "export to XES": "export log.duckdb log.xes",
    "sql": "sql log.duckdb 'FROM cases LIMIT 10'",
    "tables": "tables log.duckdb",
    "append": "append log.duckdb {source}",
    "logs": "logs log.duckdb",
    "drop": "drop log.duckdb --log part",
}
QUERIES = {
    "mine_infixes": "FROM mine_infixes()",
    "contains_infix": "FROM variants WHERE contains_infix(variant, {pair})",
    "concurrency_variants": "FROM concurrency_variants('activity_instances')",
    "log_skeleton": "FROM log_skeleton()",
    "activity_relations": "FROM activity_relations",
    "waits": "FROM waits",
    "pattern_occurrences": "FROM pattern_occurrences WHERE pattern_id = 1",
}


PAGES = [
    *("/", "/map", "/findings", "/compare", "/patterns", "/variants", "/skeleton", "/model"),
    "/cases",
]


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


# The methods that no command calls.
METHODS = {
    "log.features": lambda log: log.features(sparse=True),
    "log.table": lambda log: log.table("events").collect(),
    "log.to_pm4py": lambda log: log.to_pm4py(),
}
OPERATIONS = [*COMMANDS, *QUERIES, *METHODS, *(f"explore {path}" for path in PAGES)]

# Without a loaded log there is nothing else to time, so loading gets longer.
LOAD_CAPS = 10


def run(settings: Settings) -> str:
    names = ["sample", "bpi2012", *SHAPES]
    for unknown in set(settings.only) - set(names):
        raise BenchmarkError(f"There is no log {unknown!r}. There are: {', '.join(names)}.")
    cap = settings.cap or (60 if settings.size == "full" else 10)
    columns, sizes, reasons = {}, [], defaultdict(list)
    for name in settings.only or names:
        source = _source(settings, name)
        with TemporaryDirectory(dir=settings.scratch) as folder:
            outcomes, size = _try_all(source, Path(folder), cap)
        sizes.append(size)
        columns[name] = {step: _cell(outcome) for step, outcome in outcomes.items()}
        progress(f"{name}: " + ", ".join(f"{step} {cell}" for step, cell in columns[name].items()))
        for step, outcome in outcomes.items():
            if isinstance(outcome, UnfinishedError) and outcome.detail:
                reasons[name, outcome.outcome, " ".join(outcome.detail.split())[:200]].append(step)
    rows = [[size, *(found.get(size, "") for found in sizes)] for size in ("events", "variants")]
    rows += [[f"`{op}`", *(cells.get(op, "") for cells in columns.values())] for op in OPERATIONS]
    notes = [
        f"- {name}, {outcome} ({', '.join(steps)}): {detail}"
        for (name, outcome, detail), steps in reasons.items()
    ]
    return "\n".join([page.table(["Seconds", *columns], rows), "", *notes]).strip()


def _source(settings: Settings, name: str) -> Path:
    if name not in SHAPES:
        return ROOT / "datasets" / "loans.csv" if name == "sample" else settings.public_log(name)
    argument, *sizes = SHAPES[name]
    return generated(settings, name, ".parquet", **{argument: sizes[SIZES.index(settings.size)]})


def _try_all(
    source: Path, folder: Path, cap: float
) -> tuple[dict[str, Figures | UnfinishedError], dict[str, str]]:
    outcomes: dict[str, Figures | UnfinishedError] = {}
    facts = {"source": str(source)}
    for step in OPERATIONS:
        try:
            its_cap = cap * LOAD_CAPS if step == "load" else cap
            outcomes[step] = alone(_perform, step, folder, facts, cap=its_cap)
        except UnfinishedError as error:
            outcomes[step] = error
            if step == "load":
                break
        if step == "load":
            facts |= alone(_prepare, folder)
    return outcomes, facts


def _cell(outcome: Figures | UnfinishedError) -> str:
    if isinstance(outcome, UnfinishedError):
        return outcome.outcome if outcome.outcome == "refused" else f"**{outcome.outcome}**"
    return f"{outcome['seconds']:.2f}"


def _prepare(folder: Path) -> dict[str, str]:
    """The log's size and searches that suit it. Also writes a model that allows anything."""
    with infixdb.open(folder / "log.duckdb") as log:
        totals = log.totals()
        query = "SELECT activity FROM events GROUP BY ALL ORDER BY count(*) DESC, activity"
        names = [name for (name,) in log.sql(query).fetchall()]
    nodes = [("xorLoop", "", None), ("xor", "", 0), *[("automaticTask", "", 0)] * 2]
    nodes += [("manualTask", name, 1) for name in names]
    tags = [f'<{tag} id="{n}" name={quoteattr(name)}/>' for n, (tag, name, _) in enumerate(nodes)]
    tags += [
        f'<parentsNode id="to{n}" sourceId="{parent}" targetId="{n}"/>'
        for n, (*_, parent) in enumerate(nodes[1:], 1)
    ]
    tree = f'<processTree id="flower" name="" root="0">{"".join(tags)}</processTree>'
    (folder / "model.ptml").write_text(f"<ptml>{tree}</ptml>", encoding="utf-8")
    sizes = {size: f"{totals[size]:,}" for size in ("events", "variants")}
    first, second = names[:2]
    searches = {"search": f'"{first}"', "pair": f'"{first}" -> "{second}"'}
    return sizes | searches | {"first": first, "second": second}


def _perform(step: str, folder: Path, facts: dict[str, str]) -> Figures:
    """Imports and opening the database count, as they do for a user."""
    if step.startswith("explore "):
        with infixdb.open(folder / "log.duckdb", read_only=True) as log:
            return _open_page(log, step.removeprefix("explore "))
    with (
        Path(os.devnull).open("w", encoding="utf-8") as quiet,
        redirect_stdout(quiet),
        redirect_stderr(quiet),
        chdir(folder),
        measured() as figures,
    ):
        if step in COMMANDS:
            from infixdb.cli import main

            main([word.format(**facts) for word in split(COMMANDS[step])], standalone_mode=False)
        else:
            with infixdb.open("log.duckdb") as log:
                if step in METHODS:
                    METHODS[step](log)
                else:
                    pair = [facts["pair"]] if "{pair}" in QUERIES[step] else None
                    log.sql(QUERIES[step].format(pair="?"), pair).pl()
    return figures

"""How soon each page of the explorer answers, and how soon the results of its jobs are there."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import infixdb
from benchmarks import page
from benchmarks.generated import generated
from benchmarks.measure import alone
from benchmarks.settings import Settings, progress
from infixdb.explorer.address import SECTIONS

COLUMNS = ["First answer", "Content", "Whole", "Repeated"]
PAGES = {
    "Overview": "/?",
    "Map": "/map?",
    "Time": "/time?",
    "Resources": "/resources?",
    "Running cases": "/running?",
    "Findings": "/findings?",
    "Compare, half with half": "/compare?log=late&against=early",
    "Patterns": "/patterns?",
    "Patterns, mined again": "/patterns?min_support=0.1",
    "A pattern": "/patterns/1?",
    "Variants": "/variants?",
    "A variant": "/variants/1?",
    "All cases": "/cases?",
    "The cases of a path": "/cases?of=path&{path}",
    "The cases of a wait": "/cases?of=wait&{path}",
    "A case": "/case?pattern=1&{case}",
    "Rules": "/skeleton?",
    "Rules at 5% noise": "/skeleton?noise=0.05",
    "Model, none stored": "/model?",
    **{
        f"{name}, of the later half": f"{path}?{{half}}"
        for path, name in SECTIONS.items()
        if path != "/model"
    },
    "A pattern, of the later half": "/patterns/1?{half}",
    "Cases, of the later half": "/cases?{half}",
}

Get = Callable[[str], str]


def run(settings: Settings) -> str:
    events = 5_000 if settings.is_tiny else 10_000_000
    sources = {
        "BPI 2012": settings.public_log("bpi2012"),
        f"{events:,} events": generated(settings, "realistic", ".parquet", events=events),
    }
    tables, database = [], settings.scratch / "explorer.duckdb"
    for name, source in sources.items():
        progress(f"The explorer: {name}")
        chosen = alone(_prepare, source, database)
        runs = [alone(_visit_all, database, chosen) for _ in range(settings.runs)]
        rows = []
        for title in runs[0]:
            cells = [
                page.seconds(median(it)) for it in zip(*(it[title] for it in runs), strict=True)
            ]
            rows.append([title, *cells, *[""] * (len(COLUMNS) - len(cells))])
        tables.append(page.table([name, *COLUMNS], rows))
    return "\n\n".join(tables)


def _prepare(source: Path, database: Path) -> dict[str, str]:
    """Returns the path with the most waiting, a case and a choice, for the addresses."""
    database.unlink(missing_ok=True)
    with infixdb.analyze(source, database) as log:
        halves = "SELECT median(start_time)::VARCHAR, min(case_id) FROM cases"
        ((middle, case),) = log.sql(halves).fetchall()
        log.filter("early", where=f"start_time < '{middle}'")
        log.filter("late", where=f"start_time >= '{middle}'")
        path = log.map().paths.top_k(1, by="total_waiting_seconds").select("source", "target")
    chosen = {
        "path": path.row(0, named=True),
        "case": {"id": case},
        "half": {"only_from": middle[:10]},
    }
    return {name: urlencode(state) for name, state in chosen.items()}


def _visit_all(database: Path, chosen: dict[str, str]) -> dict[str, list[float]]:
    found = {}
    for title, address in PAGES.items():
        with _explorer(database) as (get, start):
            found.setdefault("Starting, imports aside", [start])
            first, again = (_visit(get, address.format(**chosen)) for _ in range(2))
            found[title] = [*first, again[-1]]
    with _explorer(database) as (get, _):
        get("/model?")
        first, again = (_visit(get, "/variants?") for _ in range(2))
        found["Variants, while a model is sought"] = [*first, again[-1]]
        # Chosen cases are aligned with the model of the whole log.
        _visit(get, "/model?")
        first, again = (_visit(get, f"/model?{chosen['half']}") for _ in range(2))
        found["Model, once found, of the later half"] = [*first, again[-1]]
    return found


@contextmanager
def _explorer(database: Path) -> Iterator[tuple[Get, float]]:
    """As `infixdb explore` serves it, with the seconds that it took to start."""
    from infixdb.explorer.lease import letting_go
    from infixdb.explorer.server import serving

    browser, began = build_opener(ProxyHandler({})), perf_counter()
    store = infixdb.open(database, read_only=True).store
    with letting_go(store) as lease, serving(lease, 0) as url:
        origin, token = url.split("/?")

        def get(address: str) -> str:
            with browser.open(f"{origin}{address}&{token}") as response:
                return response.read().decode()

        yield get, perf_counter() - began


def _visit(get: Get, address: str) -> list[float]:
    """Ask as the page's script does. The seconds until any answer, some content, and all of it."""
    began, answers = perf_counter(), []
    while True:
        text = get(address)
        answers.append((perf_counter() - began, "data-ready" in text))
        if not (job := re.search(r'id="cancel" value="(\d+)"', text)):
            return [answers[0][0], next(at for at, is_ready in answers if is_ready), answers[-1][0]]
        while get(f"/jobs/{job[1]}?"):
            pass

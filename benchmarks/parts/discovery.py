"""`discover` beside pm4py's inductive miner, and the infix paper's example beside Cortado."""

import json
import subprocess
from functools import partial
from pathlib import Path

import infixdb
from benchmarks import page
from benchmarks.measure import Figures, alone, measured
from benchmarks.settings import ROOT, SAMPLE, Settings, progress
from infixdb.models.extra import import_pm4py
from infixdb.phrases import figure, percent

_LOGS = {"Sepsis": "sepsis", "BPI 2020 prepaid": "bpi2020_prepaid", "BPI 2012": "bpi2012"}
_COMPLETIONS = """
    SELECT list(activity ORDER BY event_id) FROM events
    WHERE coalesce(lower(lifecycle), 'complete') = 'complete' GROUP BY case_id ORDER BY case_id
"""


def run(settings: Settings) -> str:
    logs = {"Sample": SAMPLE}
    if not settings.is_tiny:
        logs = {name: settings.public_log(stem) for name, stem in _LOGS.items()}
    rows = []
    for name, source in logs.items():
        progress(f"Discovery: {name}")
        theirs = settings.peer_result(
            f"pm4py-discover-{name}", partial(alone, _mined, source, True)
        )
        for miner, found in {"infixdb": alone(_mined, source, False), "pm4py": theirs}.items():
            fitness, precision = found["fitness"], found["precision"]
            mean = 2 * fitness * precision / (fitness + precision)
            figures = map(figure, (fitness, precision, mean))
            rows.append([name, miner, *figures, page.seconds(found["seconds"])])
    table = page.table(["Log", "Miner", "Fitness", "Precision", "F", "Time"], rows)
    return f"{table}\n\n{_example(settings, [*logs.values()][-1], 3 if settings.is_tiny else 25)}"


def _mined(source: Path, by_pm4py: bool) -> Figures:
    pm4py, log = import_pm4py(), infixdb.load(source)
    from pm4py.objects.log.obj import Event, EventLog, Trace

    traces = log.sql(_COMPLETIONS).fetchall()
    events = EventLog([Trace([Event({"concept:name": it}) for it in names]) for (names,) in traces])
    infixdb.load(SAMPLE).discover(top_variants=1)  # so that imports are not timed
    with measured() as figures:
        model = pm4py.discover_process_tree_inductive(events, 0.2) if by_pm4py else log.discover()
    net = pm4py.convert_to_petri_net(model if by_pm4py else model.to_pm4py(as_tree=True))
    return figures | {
        "fitness": pm4py.fitness_token_based_replay(events, *net)["log_fitness"],
        "precision": pm4py.precision_token_based_replay(events, *net),
    }


def _example(settings: Settings, source: Path, top: int) -> str:
    progress("Discovery: growing")
    log = infixdb.load(source)
    log.mine(min_support="5%", keep="closed")
    rows = []

    def add_row(name: str, model: str, seconds: float) -> None:
        found = log.align(model)
        share = percent(found.fitting_count / found.case_count)
        rows.append([name, share, figure(found.precision), page.seconds(seconds)])

    with measured() as figures:
        log.discover(top_variants=top)
    add_row(f"The top {top} variants", "main", figures["seconds"])
    lacking = log.fit("main").filter(fits=False).sort("support", descending=True)
    for name, patterns in {"most frequent lacking": lacking, "best suggested": log.grow()}.items():
        with measured() as figures:
            log.grow(pattern=patterns["pattern"][0], save_as=name)
        add_row(f"Grown by the {name} infix", name, figures["seconds"])
    if settings.cortado and not settings.is_tiny:
        theirs = settings.peer_result("cortado-grow", partial(_cortado, settings, source, top))
        (model := settings.scratch / "cortado.ptml").write_text(theirs["model"])
        add_row(f"Cortado, the top {top} variants", str(model), theirs["seconds"])
    return page.table(["Model", "Fitting cases", "Precision", "Time"], rows)


def _cortado(settings: Settings, source: Path, top: int) -> Figures:
    script, model = ROOT / "benchmarks/peers/cortado_growing.py", settings.scratch / "cortado.ptml"
    command = [settings.cortado, "-I", script, source, top, model]
    printed = subprocess.run([*map(str, command)], capture_output=True, check=True).stdout
    return {**json.loads(printed), "model": model.read_text()}

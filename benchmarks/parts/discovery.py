"""`discover` beside pm4py's inductive miner, and the infix paper's example beside Cortado."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import infixdb
from benchmarks import page
from benchmarks.measure import Figures, alone, measured, median_run
from benchmarks.settings import ROOT, SAMPLE, Settings, progress
from infixdb.models.extra import import_pm4py
from infixdb.models.pm4py_models import pm4py_tree
from infixdb.models.process_tree import Block
from infixdb.phrases import figure, percent

_LOGS = {
    "Production": "production",
    "Sepsis": "sepsis",
    "BPI 2020 prepaid": "bpi2020_prepaid",
    "BPI 2012": "bpi2012",
}
_FIGURE_10 = "W_Nabellen offertes || ((O_CANCELLED || O_SELECTED) -> O_CREATED -> O_SENT)"
_CAP = 900
_COMPLETIONS = """
    SELECT list(activity ORDER BY event_id) FROM events
    WHERE coalesce(lower(lifecycle), 'complete') = 'complete' GROUP BY case_id ORDER BY case_id
"""

os.environ["PM4PY_SHOW_PROGRESS_BAR"] = "False"


def run(settings: Settings) -> str:
    logs = {"Sample": SAMPLE}
    if not settings.is_tiny:
        logs = {name: settings.public_log(stem) for name, stem in _LOGS.items()}
    rows = []
    for name, source in logs.items():
        progress(f"Discovery: {name}")
        theirs = settings.peer_result(f"pm4py-discovery-{name}", partial(alone, _theirs, source))
        ours = median_run(_ours, source, runs=settings.runs)
        # pm4py's measures take minutes, so they are kept for as long as the tree is the same.
        key = f"pm4py-judge-{name}-{crc32(repr(ours['tree']).encode()):x}"
        ours |= settings.peer_result(key, partial(alone, _judged_ours, source, ours["tree"]))
        for miner, found in {"infixdb": ours, "pm4py": theirs}.items():
            fitness, precision = found["fitness"], found["precision"]
            mean = 2 * fitness * precision / (fitness + precision)
            figures = map(figure, (fitness, precision, mean))
            rows.append(
                [name, miner, *figures, percent(found["fitting"]), page.seconds(found["seconds"])]
            )
    header = ["Log", "Miner", "Fitness", "Precision", "F", "Fitting cases", "Time"]
    table = page.table(header, rows)
    return f"{table}\n\n{_example(settings, [*logs.values()][-1])}"


def _judged(source: Path, tree: Any) -> Figures:
    log = infixdb.load(source)
    pm4py, events, aligned = import_pm4py(), _events(log), log.align(tree)
    net = pm4py.convert_to_petri_net(tree)
    return {
        "fitting": aligned.fitting_count / aligned.case_count,
        "fitness": pm4py.fitness_token_based_replay(events, *net)["log_fitness"],
        "precision": pm4py.precision_token_based_replay(events, *net),
    }


def _events(log: infixdb.Log) -> Any:
    from pm4py.objects.log.obj import Event, EventLog, Trace

    traces = log.sql(_COMPLETIONS).fetchall()
    return EventLog([Trace([Event({"concept:name": it}) for it in names]) for (names,) in traces])


def _theirs(source: Path) -> Figures:
    pm4py, events = import_pm4py(), _events(infixdb.load(source))
    with measured() as figures:
        tree = pm4py.discover_process_tree_inductive(events, 0.2)
    return figures | _judged(source, tree)


def _ours(source: Path) -> Figures:
    infixdb.load(SAMPLE).discover(top_variants=1)  # so that imports are not timed
    log = infixdb.load(source)
    with measured() as figures:
        model = log.discover()
    return figures | {"tree": model.tree}


def _judged_ours(source: Path, tree: Block) -> Figures:
    return _judged(source, pm4py_tree(tree))


def _example(settings: Settings, source: Path) -> str:
    progress("Discovery: growing")
    log, top = infixdb.load(source), 3 if settings.is_tiny else 25
    log.mine(min_support="5%", keep="closed")
    rows = []

    def add_row(name: str, tool: str, model: str | Path, seconds: float) -> None:
        found = log.align(model)
        share = percent(found.fitting_count / found.case_count)
        rows.append([name, tool, share, figure(found.precision), page.seconds(seconds)])

    log.discover(top_variants=1)  # so that imports are not timed
    with measured() as figures:
        log.discover(top_variants=top)
    names = f"The top {top} variants", "Grown by the paper's infix"
    add_row(names[0], "infixdb", "main", figures["seconds"])
    lacking = log.fit("main").filter(fits=False).sort("support", descending=True)
    infixes = {} if settings.is_tiny else {names[1]: _FIGURE_10}
    infixes["Grown by the most frequent lacking infix"] = lacking["pattern"][0]
    infixes["Grown by the first suggestion"] = log.grow()["pattern"][0]
    for name, infix in infixes.items():
        with measured() as figures:
            log.grow(pattern=infix, save_as=name)
        add_row(name, "infixdb", name, figures["seconds"])
    if settings.cortado and not settings.is_tiny:
        steps = settings.peer_result("cortado-grow", partial(_cortado, settings, source, top))
        for name, step in zip(names, steps, strict=False):
            (model := settings.scratch / "cortado.ptml").write_text(step["model"])
            add_row(name, "Cortado", model, step["seconds"])
        if len(steps) < len(names):
            rows.append([names[len(steps)], "Cortado", "", "", f"over {_CAP} s in all"])
    return page.table(["Model", "Tool", "Fitting cases", "Precision", "Time"], rows)


def _cortado(settings: Settings, source: Path, top: int) -> list[Figures]:
    """The steps that it finishes in time."""
    command = [settings.cortado, "-I", ROOT / "benchmarks/peers/cortado_growing.py", source, top]
    try:
        done = subprocess.run([*map(str, command)], capture_output=True, check=True, timeout=_CAP)
    except subprocess.TimeoutExpired as error:
        return [json.loads(line) for line in (error.stdout or b"").splitlines()]
    return [json.loads(line) for line in done.stdout.splitlines()]

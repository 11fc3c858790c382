"""`align` beside r4pm and pm4py, on the `complete` events in the order of the file."""

import logging
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import polars as pl

import infixdb
from benchmarks import page
from benchmarks.measure import Figures, UnfinishedError, alone, measured, median_run
from benchmarks.settings import ROOT, SAMPLE, BenchmarkError, Settings, progress
from infixdb.models.extra import import_pm4py

_CASE, _ACTIVITY = "case:concept:name", "concept:name"
_STEPS, _PM4PY_SAMPLE, _CAP = 7, 30, 120
_COMPLETIONS = f"""
    SELECT case_id AS "{_CASE}", activity AS "{_ACTIVITY}" FROM events
    WHERE coalesce(lower(lifecycle), 'complete') = 'complete' ORDER BY event_id
"""


def run(settings: Settings) -> str:
    rows, runs = [], settings.runs
    for name, events, model in _inputs(settings):
        progress(f"Alignments: {name}")
        ours = median_run(_ours, events, model, settings.scratch / "align.duckdb", runs=runs)
        if None in ours["costs"].values():
            raise BenchmarkError(f"infixdb gives up on some cases of {name}.")
        row = [name, f"{len(ours['costs']):,}", page.seconds(ours["seconds"])]
        for peer, job in {"r4pm": _r4pm, "pm4py": _pm4py}.items():
            measure = partial(_capped, job, events, model, runs if peer == "r4pm" else 1)
            theirs = settings.peer_result(f"{peer}-align-{name}", measure)
            if "outcome" in theirs:
                row += theirs["outcome"], ""
            elif theirs["costs"].items() <= ours["costs"].items():
                note = f", giving up on {theirs['unsolved']}" if theirs.get("unsolved") else ""
                ratio = theirs["seconds"] / ours["seconds"]
                row += page.seconds(theirs["seconds"]) + note, f"{ratio:,.1f}"
            else:
                raise BenchmarkError(f"{peer} finds other costs on {name}.")
        rows.append(row)
    return page.table(["Log and net", "Traces", "infixdb", "r4pm", "Ratio", "pm4py", "Ratio"], rows)


def _inputs(settings: Settings) -> Iterator[tuple[str, pl.DataFrame, Path]]:
    if not settings.is_tiny:
        models, contest = (settings.public_logs() / it for it in ("models", "logs/pdc2025"))
        for name, stem in {"Sepsis": "sepsis", "BPI 2012": "bpi2012"}.items():
            yield name, alone(_completions, settings.public_log(stem)), models / f"{stem}.pnml"
        for model in sorted((contest / "models").glob("*.pnml")):
            source = contest / "base" / f"{model.stem}.xes.gz"
            yield f"PDC 2025, {model.stem}", alone(_completions, source), model
    branches, cases = (2, 10) if settings.is_tiny else (6, 500)
    model = settings.scratch / "branches.pnml"
    model.write_text(_parallel_net(branches))
    yield f"{(_STEPS + 1) ** branches + 2:,} markings", _noisy_runs(branches, cases), model


def _parallel_net(branches: int) -> str:
    """Between a first and a last activity, each branch is a sequence."""
    arcs = [("source", "first"), ("last", "sink")]
    for b in range(branches):
        arcs += ("first", f"p{b}_0"), (f"p{b}_{_STEPS}", "last")
    for b, n in product(range(branches), range(_STEPS)):
        arcs += (f"p{b}_{n}", f"t{b}_{n}"), (f"t{b}_{n}", f"p{b}_{n + 1}")
    nodes = sorted({node for arc in arcs for node in arc} - {"source"})
    one = "<text>1</text>"
    parts = [f'<place id="source"><initialMarking>{one}</initialMarking></place>']
    for node in nodes:
        tag = "place" if node[0] in "ps" else "transition"
        parts.append(f'<{tag} id="{node}"><name><text>{node}</text></name></{tag}>')
    parts += (f'<arc id="{a}-{b}" source="{a}" target="{b}"/>' for a, b in arcs)
    final = f'<finalmarkings><marking><place idref="sink">{one}</place></marking></finalmarkings>'
    return f'<pnml><net id="n"><page id="g">{"".join(parts)}</page>{final}</net></pnml>'


def _noisy_runs(branches: int, cases: int) -> pl.DataFrame:
    """In each, up to three events are lost, repeated or moved."""
    chance, rows = random.Random(1), []
    for case in range(cases):
        turns = chance.sample([*range(branches)] * _STEPS, branches * _STEPS)
        trace = ["first", *(f"t{b}_{turns[:n].count(b)}" for n, b in enumerate(turns)), "last"]
        for _ in range(chance.randrange(4)):
            activity = trace.pop(chance.randrange(len(trace)))
            for _ in range(chance.randrange(3)):
                trace.insert(chance.randrange(len(trace)), activity)
        rows += ((str(case), activity) for activity in trace)
    return pl.DataFrame(rows, [_CASE, _ACTIVITY], orient="row")


def _completions(source: Path) -> pl.DataFrame:
    return infixdb.load(source).sql(_COMPLETIONS).pl()


def _capped(job: Callable[..., Figures], events: pl.DataFrame, model: Path, runs: int) -> Figures:
    try:
        found = [alone(job, events, model, cap=_CAP) for _ in range(runs)]
    except UnfinishedError as error:
        return {"outcome": error.outcome}
    median: Figures = sorted(found, key=lambda run: run["seconds"])[runs // 2]
    return median


def _traces(events: pl.DataFrame) -> dict[str, str]:
    """By case, with a line per activity."""
    return dict(events.group_by(_CASE).agg(pl.col(_ACTIVITY).str.join("\n")).rows())


def _ours(events: pl.DataFrame, model: Path, database: Path) -> Figures:
    # It first runs on a small log, so that imports are not timed.
    logging.disable(logging.WARNING)
    infixdb.load(SAMPLE).align(ROOT / "datasets" / "loans.ptml")
    database.unlink(missing_ok=True)
    with infixdb.load(events, database, order_by="row") as log:
        with measured() as figures:
            log.align(model)
        costs, traces = log.sql("SELECT case_id, cost FROM alignments").fetchall(), _traces(events)
    return figures | {"costs": {traces[case]: cost for case, cost in costs}}


def _r4pm(events: pl.DataFrame, model: Path) -> Figures:
    import r4pm

    traces = r4pm.bindings.log_to_activity_projection(r4pm.import_item_from_df("EventLog", events))
    net = r4pm.petri_net.import_pnml(str(model))
    with measured() as figures:
        found = r4pm.bindings.align_variants(net, traces)
    solved = [it for it in found if "Ok" in it["result"]]
    costs = {"\n".join(it["activities"]): it["result"]["Ok"]["cost"] for it in solved}
    return figures | {"costs": costs, "unsolved": len(found) - len(solved)}


def _pm4py(events: pl.DataFrame, model: Path) -> Figures:
    """The time is extrapolated from a sample of the distinct traces."""
    net = import_pm4py().read_pnml(str(model))
    from pm4py.algo.conformance.alignments.petri_net.algorithm import apply_trace
    from pm4py.objects.log.obj import Event, Trace

    distinct = sorted(set(_traces(events).values()))
    sample = random.Random(1).sample(distinct, min(_PM4PY_SAMPLE, len(distinct)))
    traces = [Trace([Event({_ACTIVITY: name}) for name in it.split("\n")]) for it in sample]
    apply_trace(traces[0], *net)
    with measured() as figures:
        # A deviation costs 10,000 there, and a silent step 1.
        costs = [apply_trace(trace, *net)["cost"] // 10_000 for trace in traces]
    seconds = figures["seconds"] * len(distinct) / len(sample)
    return {"seconds": seconds, "costs": dict(zip(sample, costs, strict=True))}

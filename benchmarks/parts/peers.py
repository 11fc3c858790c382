"""infixdb beside Cortado, pm4py and r4pm. A ratio is given only where the results agree."""

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from benchmarks import page
from benchmarks.measure import Figures, alone, median_run
from benchmarks.peers import agreement, frames, libraries, ours
from benchmarks.settings import ROOT, BenchmarkError, Settings, progress


class Comparison(NamedTuple):
    work: str
    peer: str
    our: Figures
    their: Figures
    check: Callable[[], str]
    shows_memory: bool = False


def run(settings: Settings) -> str:
    for name in ("pm4py", "r4pm"):
        if not find_spec(name):
            raise BenchmarkError(f"This part needs `pip install {name}`.")
    rows, notes, checks = [], [], set()
    for comparisons in (_bpi_mining, _sepsis_mining, _mining_with_gaps, _skeletons, _reading):
        for found in comparisons(settings):
            row, note = reported(found)
            progress(" | ".join(row))
            rows.append(row)
            if found.check not in checks:
                checks.add(found.check)
                notes.append([found.work, note])
    header = ["Work", "Peer", "Its time", "infixdb", "Ratio", "Its memory", "infixdb's"]
    return f"{page.table(header, rows)}\n\n{page.table(['Work', 'What was compared'], notes)}"


def reported(found: Comparison) -> tuple[list[str], str]:
    our, their = found.our, found.their
    ratio = their["seconds"] / our["seconds"]
    try:
        note, shown = found.check(), f"{ratio:,.{2 if ratio < 10 else 1}f}x"
    except agreement.DisagreementError as error:
        note, shown = f"**the results disagree**: {error}", "**disagree**"
    times = [page.seconds(side["seconds"]) for side in (their, our)]
    peaks = [
        page.megabytes(side["peak_bytes"]) if found.shows_memory else "" for side in (their, our)
    ]
    return [found.work, found.peer, *times, shown, *peaks], note


def _cortado(settings: Settings, log: str, miner: str, min_count: int) -> Figures:
    """One setting per process, so that the peak memory is its own."""

    def measure() -> Figures:
        if settings.cortado is None:
            raise BenchmarkError("Give --cortado PYTHON, or --reuse with saved results.")
        script = ROOT / "benchmarks" / "peers" / "cortado.py"
        weight = "cases" if miner == "gaps" else "variants"
        setting = ["--mine", miner, weight, "transaction", str(min_count)]
        command = [settings.cortado, "-I", script, settings.public_log(log), *setting]
        try:
            return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        except (OSError, subprocess.CalledProcessError) as error:
            detail = getattr(error, "stderr", b"").decode(errors="replace")[-1000:]
            raise BenchmarkError(f"Cortado did not run: {error}\n{detail}") from error

    report = settings.peer_result(f"cortado-{log}-{miner}-{min_count}", measure)
    (mined,) = report["runs"]
    return {
        "seconds": sum(mined["seconds"].values()),
        "peak_bytes": mined["peak_memory_bytes"],
        "patterns": mined["patterns"],
        "loading": report["seconds"],
        "counts": (report["case_count"], report["variant_count"]),
    }


def _bpi_mining(settings: Settings) -> Iterator[Comparison]:
    their = _cortado(settings, "bpi2012", "all", 39)
    source, database = settings.public_log("bpi2012"), settings.scratch / "bpi2012.duckdb"
    alone(ours.store, source, database)
    cut = median_run(ours.variants, database)
    agree = partial(
        agreement.same_patterns, theirs=their["patterns"], unfinished_cases=cut["unfinished_cases"]
    )

    our = median_run(ours.mine, database, "all", 39)
    work = "`log.mine()`, BPI 2012, all patterns, 39 variants"
    yield Comparison(work, "Cortado", our, their, partial(agree, our["patterns"]))

    cutting = {"seconds": their["loading"]["variants"] + their["loading"]["treebank"]}
    check = partial(agreement.same_counts, cut["counts"], their["counts"])
    yield Comparison("BPI 2012, events to variants", "Cortado", cut, cutting, check)

    in_memory = median_run(ours.variants_in_memory, source)
    yield Comparison("The same, in a database in memory", "Cortado", in_memory, cutting, check)

    our = median_run(ours.file_to_patterns, source, 39)
    whole = {"seconds": sum(their["loading"].values()) + their["seconds"]}
    work = "BPI 2012, from the XES file to stored patterns"
    yield Comparison(work, "Cortado", our, whole, partial(agree, our["patterns"]))


def _sepsis_mining(settings: Settings) -> Iterator[Comparison]:
    database = settings.scratch / "sepsis.duckdb"
    alone(ours.store, settings.public_log("sepsis"), database)
    for keep, peer in {"all": "Cortado", "closed": "Cortado's closed miner"}.items():
        their = _cortado(settings, "sepsis", keep, 8)
        our = median_run(ours.mine, database, keep, 8)
        check = partial(agreement.same_patterns, our["patterns"], their["patterns"])
        yield Comparison(
            f"Sepsis, {keep} patterns, 8 variants", peer, our, their, check, keep == "all"
        )


def _mining_with_gaps(settings: Settings) -> Iterator[Comparison]:
    for log, name, min_count in (("sepsis", "Sepsis", 315), ("bpi2012", "BPI 2012", 3927)):
        database = settings.scratch / f"{log}-gaps.duckdb"
        alone(ours.store, settings.public_log(log), database)
        unfinished = alone(ours.variants, database)["unfinished_cases"]
        their = _cortado(settings, log, "gaps", min_count)
        our = median_run(ours.mine_with_gaps, database, min_count)
        check = partial(agreement.same_patterns, our["patterns"], their["patterns"], unfinished)
        work = f"{name}, all patterns with gaps, {min_count:,} cases"
        yield Comparison(work, "Cortado", our, their, check, shows_memory=True)


def _skeletons(settings: Settings) -> Iterator[Comparison]:
    events = settings.scratch / "completions.parquet"
    for copies, name in {1: "BPI 2012", 20: "20 copies of BPI 2012"}.items():
        count = alone(frames.write_completions, settings.public_log("bpi2012"), copies, events)
        measure = partial(alone, libraries.pm4py_skeleton, events)
        their = settings.peer_result(f"pm4py-skeleton-{copies}", measure)
        our = median_run(ours.skeleton, events)
        peer, check = f"pm4py {their['version']}", partial(agreement.same_skeleton, our, their)
        work = f"Skeleton, discover and check, {name} ({count:,} events)"
        yield Comparison(work, peer, our, their, check)
        with_loading = {"seconds": our["loading_seconds"] + our["seconds"]}
        yield Comparison(
            f"Skeleton with loading the frame, {name}", peer, with_loading, their, check
        )


def _reading(settings: Settings) -> Iterator[Comparison]:
    source = settings.public_log("bpi2012")
    their = settings.peer_result(
        "r4pm-bpi2012", partial(median_run, libraries.r4pm_read_xes, source)
    )
    our = median_run(ours.read_xes, source)
    work, check = (
        "Reading BPI 2012's XES, with all checks",
        partial(agreement.same_events, our, their),
    )
    yield Comparison(work, f"r4pm {their['version']}", our, their, check, shows_memory=True)

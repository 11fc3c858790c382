"""Patterns, time and memory against support, as in Figures 11 to 13 of Martini et al."""

from collections.abc import Callable
from hashlib import sha256
from importlib.util import find_spec
from math import ceil
from pathlib import Path

import infixdb
from benchmarks import page
from benchmarks.baselines.enumeration import Weighted
from benchmarks.baselines.freqt import freqt
from benchmarks.baselines.valid_tree_miner import valid_tree_miner
from benchmarks.measure import Figures, TimeCapError, alone, measured
from benchmarks.settings import BenchmarkError, Settings, progress
from infixdb.trees.parser import parse

LOGS = {"Sepsis": "sepsis", "BPI 2012": "bpi2012"}
PERCENTS = (40, 20, 10, 5, 2.5, 1.5, 1.1)
BASELINES = {"Valid Tree Miner": valid_tree_miner, "FREQT": freqt}
MINERS = ("infixdb", *BASELINES)

# By the support in percent, and then by miner. A miner that passed the time cap is missing.
Sweep = dict[float, dict[str, Figures]]


def run(settings: Settings) -> str:
    if not find_spec("matplotlib"):
        raise BenchmarkError("This part needs `pip install matplotlib`.")
    cap = settings.cap or (120 if settings.size == "full" else 30)
    sweeps = {title: _sweep(settings, name, cap) for title, name in LOGS.items()}
    if settings.page:
        _draw(sweeps, settings.page.parent / "images" / "sweeps.svg")
    rows = [
        [f"{title}, {percent:g}%", f"{point['infixdb']['frequent']:,}"]
        + [page.seconds(point[m]["seconds"]) if m in point else f"over {cap:g} s" for m in MINERS]
        for title, sweep in sweeps.items()
        for percent, point in sweep.items()
    ]
    picture = "![Patterns, time and memory against support](images/sweeps.svg)"
    return f"{picture}\n\n{page.table(['Log and support', 'Patterns', *MINERS], rows)}"


def _sweep(settings: Settings, name: str, cap: float) -> Sweep:
    database = settings.scratch / f"{name}.duckdb"
    variants = alone(_store, settings.public_log(name), database)
    sweep: Sweep = {}
    running = dict(BASELINES)
    for percent in PERCENTS[:3] if settings.is_tiny else PERCENTS:
        progress(f"{name} at {percent:g}%")
        min_count = ceil(len(variants) * percent / 100)
        point = sweep[percent] = {"infixdb": alone(_ours, database, min_count)}
        for miner, mine in list(running.items()):
            try:
                point[miner] = alone(_baseline, mine, variants, min_count, cap=cap)
            except TimeCapError:
                del running[miner]  # lower supports take longer still
        if len({figures["digest"] for figures in point.values()}) > 1:
            raise BenchmarkError(f"The miners disagree on {name} at {min_count} variants.")
    return sweep


def _store(source: Path, database: Path) -> list[str]:
    with infixdb.load(source, database) as log:
        return [text for (text,) in log.sql("SELECT variant FROM variants").fetchall()]


def _ours(database: Path, min_count: int) -> Figures:
    with infixdb.open(database) as log:
        log.mine(min_support=1)  # to leave imports out
        with measured() as figures:
            patterns = log.mine(keep="all", weight="variants", min_count=min_count)
    supports = {parse(text): count for text, count in patterns.select("pattern", "support").rows()}
    return figures | {
        "digest": _digest(supports),
        "frequent": len(patterns),
        "closed": patterns["is_closed"].sum(),
        "maximal": patterns["is_maximal"].sum(),
    }


def _baseline(mine: Callable[..., Weighted], variants: list[str], min_count: int) -> Figures:
    trees = dict.fromkeys(map(parse, variants), 1)
    with measured() as figures:
        supports = mine(trees, min_count)
    return figures | {"digest": _digest(supports)}


def _digest(supports: Weighted) -> str:
    return sha256("".join(sorted(map(repr, supports.items()))).encode()).hexdigest()


def _draw(sweeps: dict[str, Sweep], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    # Per panel, each line's miner, figure and unit.
    panels = {
        "Patterns": {kind: ("infixdb", kind, 1) for kind in ("frequent", "closed", "maximal")},
        "Seconds": {miner: (miner, "seconds", 1) for miner in MINERS},
        "Peak memory, MB": {miner: (miner, "peak_bytes", 1e6) for miner in MINERS},
    }
    colours = ["#333333", "#777777", "#bbbbbb"], *[["#0072b2", "#e69f00", "#009e73"]] * 2
    figure = Figure(figsize=(11, 3.2 * len(sweeps)), layout="constrained")
    for row, (title, sweep) in zip(figure.subplots(len(sweeps), 3), sweeps.items(), strict=True):
        for axes, (panel, lines), shades in zip(row, panels.items(), colours, strict=True):
            axes.set_prop_cycle(color=shades, marker=["o", "s", "^"])
            for label, (miner, key, unit) in lines.items():
                found = {
                    x: point[miner][key] / unit for x, point in sweep.items() if miner in point
                }
                axes.loglog(list(found), list(found.values()), label=label, markersize=4)
            axes.set(
                title=f"{title}: {panel[0].lower()}{panel[1:]}", xlabel="Support, % of variants"
            )
            axes.set_xticks(list(sweep), [f"{percent:g}" for percent in sweep], fontsize="small")
            axes.set_yticks([], minor=True)
            axes.set_xticks([], minor=True)
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.yaxis.set_major_formatter("{x:,g}")
            axes.invert_xaxis()
            axes.grid(alpha=0.25)
        row[-1].set(yscale="linear", ylim=(0, None))
    for axes in row:
        axes.legend(
            frameon=False,
            loc="upper center",
            bbox_to_anchor=(0.5, -0.2),
            ncols=3,
            columnspacing=0.8,
            fontsize="small",
        )
    path.parent.mkdir(exist_ok=True)
    with rc_context({"svg.hashsalt": "sweeps", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})

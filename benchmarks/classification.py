"""How well `classify` tells the cases of a process from near misses.

Run `python -m benchmarks.classification`. It scores logs played out from generated models and,
if INFIXDB_REFERENCE names the folder of public logs, the Process Discovery Contests of 2019
and 2025.
"""

import gzip
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter
from xml.etree import ElementTree

import polars as pl

import infixdb
from datasets.process_models import NOISE, contest, frame_of

# The classifier was designed on seeds below 100.
FRESH_SEEDS = range(1000, 1012)
_LABELS = 'SELECT case_id, "pdc:isPos"::BOOLEAN AS label FROM cases'

# From a training log and a test log to case_id and fits.
Judge = Callable[[infixdb.Log, infixdb.Log], pl.DataFrame]


@dataclass(frozen=True)
class Result:
    name: str
    cases: int
    wrongly_rejected: int
    wrongly_accepted: int
    f_score: float
    seconds: float  # To learn and to classify, once both logs are loaded.

    @property
    def correct(self) -> int:
        return self.cases - self.wrongly_rejected - self.wrongly_accepted


def by_rules(training: infixdb.Log, test: infixdb.Log) -> pl.DataFrame:
    return test.classify(training)


def by_skeleton_net(training: infixdb.Log, test: infixdb.Log) -> pl.DataFrame:
    with TemporaryDirectory() as folder:
        training.discover(method="skeleton").save(path := Path(folder) / "net.pnml")
        # Only the costs are wanted, and a lower bound gives up on precision sooner.
        test.align(path, max_states=20_000)
    return test.sql("SELECT case_id, coalesce(cost = 0, false) AS fits FROM alignments").pl()


def contest_2019(reference: Path, judge: Judge = by_rules) -> list[Result]:
    folder = reference / "logs" / "pdc2019"
    results = []
    for number in range(1, 11):
        name = f"pdc_2019_{number}"
        with (
            infixdb.load(folder / "train" / f"{name}.xes.gz") as training,
            infixdb.load(folder / "truth" / f"{name}.xes.gz") as test,
        ):
            results.append(_judged(name, judge, training, test, test.sql(_LABELS).pl()))
    return results


def contest_2025(reference: Path) -> list[Result]:
    """A label says whether a case fits better than that at the same place in a base log."""
    folder = reference / "logs" / "pdc2025"
    results = []
    for path in sorted((folder / "train").iterdir()):
        pair = [folder / part / f"{path.name[:6]}.xes.gz" for part in ("truth", "base")]
        with infixdb.load(path) as training:
            (test, seconds), (base, _) = (_scores(it, training) for it in pair)
        answers = test.select("label", fits=test["score"] > base["score"])
        results.append(_scored(path.name[:8], answers, seconds))
    return results


def generated(
    noise: str, seeds: Iterable[int] = FRESH_SEEDS, judge: Judge = by_rules
) -> list[Result]:
    results = []
    for seed in seeds:
        logs = contest(seed, noise)
        labels = pl.DataFrame({"label": logs.labels}).with_row_index("case_id")
        with (
            infixdb.load(frame_of(logs.training), order_by="row") as training,
            infixdb.load(frame_of(logs.test), order_by="row") as test,
        ):
            labels = labels.cast({"case_id": pl.String})
            results.append(_judged(str(seed), judge, training, test, labels))
    return results


def figures() -> dict[str, list[Result]]:
    """The results per log, by collection."""
    found = {f"generated, noise: {noise}": generated(noise) for noise in NOISE}
    if "INFIXDB_REFERENCE" in os.environ:
        reference = Path(os.environ["INFIXDB_REFERENCE"])
        found["contest 2019"] = contest_2019(reference)
        found["contest 2019, nets from skeletons"] = contest_2019(reference, by_skeleton_net)
        found["contest 2025"] = contest_2025(reference)
    return found


def _scores(path: Path, training: infixdb.Log) -> tuple[pl.DataFrame, float]:
    """The traces of a file in its order, with their scores. Their names are not unique."""
    rows, labels = [], []
    with gzip.open(path) as file:
        for number, trace in enumerate(ElementTree.parse(file).iterfind("{*}trace")):
            labels.append(trace.find("*[@key='pdc:isPos'][@value='true']") is not None)
            names = trace.iterfind("{*}event/*[@key='concept:name']")
            rows += [(str(number), name.get("value")) for name in names]
    events = pl.DataFrame(rows, ["case_id", "activity"], orient="row").with_row_index("row")
    with infixdb.load(events, order_by="row") as log:
        started = perf_counter()
        scores = dict(log.classify(training).select("case_id", "score").rows())
        seconds = perf_counter() - started
    in_order = [scores.get(str(number), 0.0) for number in range(len(labels))]
    return pl.DataFrame({"label": labels, "score": in_order}), seconds


def _judged(
    name: str, judge: Judge, training: infixdb.Log, test: infixdb.Log, labels: pl.DataFrame
) -> Result:
    started = perf_counter()
    verdicts = judge(training, test)
    return _scored(name, verdicts.join(labels, "case_id"), perf_counter() - started)


def _scored(name: str, verdicts: pl.DataFrame, seconds: float) -> Result:
    proper, deviant = (verdicts.filter(label=label)["fits"].to_numpy() for label in (True, False))
    accepted, rejected = float(proper.mean()), float(1 - deviant.mean())
    # The contests' F-score: the harmonic mean of the two rates.
    f_score = 2 * accepted * rejected / (accepted + rejected)
    return Result(name, len(verdicts), int((~proper).sum()), int(deviant.sum()), f_score, seconds)


def main() -> None:
    for collection, results in figures().items():
        scores = [result.f_score for result in results]
        correct, cases, rejected, accepted = (
            sum(getattr(result, figure) for result in results)
            for figure in ("correct", "cases", "wrongly_rejected", "wrongly_accepted")
        )
        print(f"{collection} ({len(results)} logs)")
        print(f"  correct: {correct:,} of {cases:,} ({[result.correct for result in results]})")
        print(f"  wrongly rejected: {rejected}, wrongly accepted: {accepted}")
        print(f"  F-score: mean {mean(scores):.3f}, lowest {min(scores):.3f}")
        print(f"  slowest log: {max(result.seconds for result in results):.2f} s")
    if "INFIXDB_REFERENCE" not in os.environ:
        print(
            "The contests were skipped: INFIXDB_REFERENCE does not name the folder of public logs."
        )


if __name__ == "__main__":
    main()

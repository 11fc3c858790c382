"""How well `classify` tells the cases of a process from near misses.

Run `python -m benchmarks.classification`. It scores logs played out from generated models and,
if INFIXDB_REFERENCE names the folder of public logs, the Process Discovery Contest 2019.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from time import perf_counter

import polars as pl

import infixdb
from datasets.process_models import NOISE, contest, frame_of

# The classifier was designed on seeds below 100.
FRESH_SEEDS = range(1000, 1012)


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


def contest_2019(reference: Path) -> list[Result]:
    folder = reference / "logs" / "pdc2019"
    results = []
    for number in range(1, 11):
        name = f"pdc_2019_{number}"
        with (
            infixdb.load(folder / "train" / f"{name}.xes.gz") as training,
            infixdb.load(folder / "truth" / f"{name}.xes.gz") as test,
        ):
            labels = test.sql('SELECT case_id, "pdc:isPos"::BOOLEAN AS label FROM cases').pl()
            results.append(_scored(name, training, test, labels))
    return results


def generated(noise: str, seeds: Iterable[int] = FRESH_SEEDS) -> list[Result]:
    results = []
    for seed in seeds:
        logs = contest(seed, noise)
        labels = pl.DataFrame({"label": logs.labels}).with_row_index("case_id")
        with (
            infixdb.load(frame_of(logs.training), order_by="row") as training,
            infixdb.load(frame_of(logs.test), order_by="row") as test,
        ):
            results.append(_scored(str(seed), training, test, labels.cast({"case_id": pl.String})))
    return results


def figures() -> dict[str, list[Result]]:
    """The results per log, by collection."""
    found = {f"generated, noise: {noise}": generated(noise) for noise in NOISE}
    if "INFIXDB_REFERENCE" in os.environ:
        found["contest 2019"] = contest_2019(Path(os.environ["INFIXDB_REFERENCE"]))
    return found


def _scored(name: str, training: infixdb.Log, test: infixdb.Log, labels: pl.DataFrame) -> Result:
    started = perf_counter()
    verdicts = test.classify(training)
    seconds = perf_counter() - started
    verdicts = verdicts.join(labels, "case_id")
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
        print("The contest was skipped: INFIXDB_REFERENCE does not name the folder of public logs.")


if __name__ == "__main__":
    main()

"""The accuracy and time of `classify`."""

from statistics import mean

from benchmarks import page
from benchmarks.classification import (
    FRESH_SEEDS,
    NOISE,
    Result,
    by_skeleton_net,
    contest_2019,
    contest_2025,
    generated,
)
from benchmarks.settings import Settings


def run(settings: Settings) -> str:
    found = {}
    if not settings.is_tiny:
        found["Process Discovery Contest 2019"] = contest_2019(settings.public_logs())
        found["The same, by nets from skeletons"] = contest_2019(
            settings.public_logs(), by_skeleton_net
        )
        found["Process Discovery Contest 2025"] = contest_2025(settings.public_logs())
    seeds = FRESH_SEEDS[:1] if settings.is_tiny else FRESH_SEEDS
    found |= {f"Generated, noise: {noise}": generated(noise, seeds) for noise in NOISE}
    header = ["Collection", "Logs", "Correct", "Wrongly rejected", "Wrongly accepted"]
    return page.table(
        [*header, "Mean F-score", "Lowest", "Slowest log"],
        ([name, *_summary(results)] for name, results in found.items()),
    )


def _summary(results: list[Result]) -> list[object]:
    def total(figure: str) -> str:
        return f"{sum(getattr(result, figure) for result in results):,}"

    scores = [result.f_score for result in results]
    return [
        len(results),
        f"{total('correct')} of {total('cases')}",
        total("wrongly_rejected"),
        total("wrongly_accepted"),
        f"{mean(scores):.3f}",
        f"{min(scores):.3f}",
        page.seconds(max(result.seconds for result in results)),
    ]

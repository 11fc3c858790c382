"""The list of the steps."""

from typing import Any

from infixdb.steps import (
    analysis,
    conformance,
    discovery,
    mining,
    models,
    prediction,
    timing,
    trends,
)
from infixdb.steps.step import Step


class Steps:
    """A line here makes a step a method of `Log` and a command, and keeps its results current.

    Each comes after those that it reads.
    """

    calendar = timing.calendar.method()
    causes = timing.causes.method()
    mine = mining.mine.method()
    skeleton = conformance.skeleton.method()
    check = conformance.check.method()
    classify = conformance.classify.method()
    contrast = analysis.contrast.method()
    compare = analysis.compare.method()
    cluster = analysis.cluster.method()
    trend = trends.trend.method()
    discover = discovery.discover.method()
    grow = discovery.grow.method()
    fit = models.fit.method()
    align = models.align.method()
    predict = prediction.predict.method()


def registered() -> dict[str, Step[..., Any]]:
    return {name: it.step for name, it in vars(Steps).items() if hasattr(it, "step")}

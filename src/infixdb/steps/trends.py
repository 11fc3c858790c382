"""The step that follows the process over time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from infixdb.options import Option, Options
from infixdb.steps.step import step

if TYPE_CHECKING:
    from infixdb.steps.run import Run
    from infixdb.trends.trend import Trend


@dataclass(frozen=True, kw_only=True)
class TrendOptions(Options):
    every: Annotated[
        Literal["day", "week", "month", "quarter"] | None,
        Option("The length of a period.", default="to suit the log"),
    ] = None


@step(
    TrendOptions,
    reads=["variants"],
    uses=["mine"],
    tables="trend",
    holds={"cases": 200, "order_instances": 150},
)
def trend(run: "Run", options: TrendOptions) -> "Trend":
    """Follow the process over time, and find when it changed.

    Fills periods, changes and, if patterns are stored, pattern_periods.
    """
    from infixdb.trends.trend import store_trend

    found = store_trend(run.session, options.every)
    run.settled.update(every=found.every, recent_from=found.recent_from)
    return found

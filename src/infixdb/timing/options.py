"""The options of `map` and `between`."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Literal, TypeAlias

from infixdb.options import Option, Options, Share

Show: TypeAlias = Literal["frequency", "waiting"]


@dataclass(frozen=True, kw_only=True)
class MapOptions(Options):
    show: Annotated[Show, Option("What the paths are weighed and labelled by.")] = "frequency"
    activities: Annotated[
        int, Option("How many activities: those in the most cases, or in the costliest waits.")
    ] = 25
    paths: Annotated[
        Share | None,
        Option(
            "The share of the paths to draw, heaviest first, beside those that connect the map.",
            "SHARE",
            default="about one per activity",
        ),
    ] = None


@dataclass(frozen=True)
class BetweenOptions(Options):
    source: Annotated[str, Option("The activity whose end starts the clock.", is_argument=True)]
    target: Annotated[str, Option("The activity whose start stops it.", is_argument=True)]
    every: Annotated[bool, Option("Time each instance of the source, not a case's first.")] = False
    within: Annotated[
        str | timedelta | None, Option("A deadline, such as 90min, 1h or 2d.", "DURATION")
    ] = None
    by: Annotated[str | None, Option("A column of cases to split by.", "COLUMN")] = None

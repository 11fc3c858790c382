"""The options of `calendar`, `causes`, `map` and `between`."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Literal, TypeAlias

from infixdb.options import Names, Option, Options, Share

Show: TypeAlias = Literal["frequency", "waiting"]
Clock: TypeAlias = Literal["elapsed", "working"]

CLOCK = Option("Count all time, or only the working time of the log's calendar.")


@dataclass(frozen=True, kw_only=True)
class CalendarOptions(Options):
    hours: Annotated[
        Names, Option("Days and their working hours.", "TEXT", default="Mon-Fri 09:00-17:00")
    ] = ("Mon-Fri 09:00-17:00",)
    holiday: Annotated[Names, Option("A day without work, such as 2024-12-25.", "DATE")] = ()
    country: Annotated[
        str | None, Option("Add its public holidays: NL, or DE-BY for a region.", "CODE")
    ] = None


@dataclass(frozen=True, kw_only=True)
class CausesOptions(Options):
    planned: Annotated[
        Names, Option("An activity that has a date of its own, such as a journey.", "ACTIVITY")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class MapOptions(Options):
    of: Annotated[
        Literal["activities", "resources"], Option("Draw what is done, or who hands work to whom.")
    ] = "activities"
    show: Annotated[Show, Option("What the paths are weighed and labelled by.")] = "frequency"
    activities: Annotated[
        int,
        Option(
            "How many activities or resources: those in the most cases, or in the costliest waits."
        ),
    ] = 25
    paths: Annotated[
        Share | None,
        Option(
            "The share of the paths to draw, heaviest first, beside those that connect the map.",
            "SHARE",
            default="about one per activity",
        ),
    ] = None
    clock: Annotated[Clock, CLOCK] = "elapsed"


@dataclass(frozen=True)
class BetweenOptions(Options):
    source: Annotated[Names, Option("An activity whose end starts the clock.", "ACTIVITY")]
    target: Annotated[Names, Option("An activity whose start stops it.", "ACTIVITY")]
    every: Annotated[bool, Option("Time each instance of the source, not a case's first.")] = False
    within: Annotated[
        str | timedelta | None, Option("A deadline, such as 90min, 1h or 2d.", "DURATION")
    ] = None
    by: Annotated[
        str | None,
        Option(
            "Split by day, week, month or quarter, or by a column or expression of cases.", "TEXT"
        ),
    ] = None
    clock: Annotated[Clock, CLOCK] = "elapsed"

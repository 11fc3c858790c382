"""The steps that say when work is done, and why cases wait."""

from typing import TYPE_CHECKING

from infixdb.steps.step import step
from infixdb.timing.options import CalendarOptions, CausesOptions

if TYPE_CHECKING:
    import polars as pl

    from infixdb.steps.run import Run


@step(CalendarOptions, reads=["variants"], tables="calendar")
def calendar(run: "Run", options: CalendarOptions) -> None:
    """Set the working hours and holidays, on the clock of the log's time zone.

    Fills working_periods, for working_seconds and --clock working.
    """
    from infixdb.timing.calendar import store_calendar

    store_calendar(run.session, options)


@step(CausesOptions, reads=["variants"], uses=["calendar"], tables="causes")
def causes(run: "Run", options: CausesOptions) -> "pl.DataFrame":
    """Find why cases wait: a date, a timer, a batch, off hours or a queue.

    Fills wait_causes and path_causes.
    """
    from infixdb.timing.causes import store_causes

    return store_causes(run.session, options)

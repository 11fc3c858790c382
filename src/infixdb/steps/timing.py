"""The steps that say when work is done."""

from typing import TYPE_CHECKING

from infixdb.steps.step import step
from infixdb.timing.options import CalendarOptions

if TYPE_CHECKING:
    from infixdb.steps.run import Run


@step(CalendarOptions, reads=["variants"], tables="calendar")
def calendar(run: "Run", options: CalendarOptions) -> None:
    """Set the working hours and holidays, on the clock of the log's time zone.

    Fills working_periods, for working_seconds and --clock working.
    """
    from infixdb.timing.calendar import store_calendar

    store_calendar(run.session, options)

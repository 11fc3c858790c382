"""The options of a contrast, and of a comparison of two logs."""

from dataclasses import dataclass
from typing import Annotated

from infixdb.errors import OptionError
from infixdb.options import LogName, Names, Option, Options
from infixdb.timing.options import CLOCK, Clock

# In bytes per row.
CONTRAST_HOLDS = {"cases": 300, "activity_instances": 20, "order_instances": 150}
WITHHELD = "a chosen condition holds"


@dataclass(frozen=True, kw_only=True)
class ContrastOptions(Options):
    measure: Annotated[
        str | None, Option("A numeric column of `cases`.", "COLUMN", "duration_seconds")
    ] = None
    where: Annotated[
        str | None, Option("Or a condition on the columns of `cases`.", "SQL", withheld_as=WITHHELD)
    ] = None
    among: Annotated[
        str | None, Option("Compare only the cases that meet this.", "SQL", withheld_as=WITHHELD)
    ] = None
    outcome: Annotated[
        str | None,
        Option("The column that says how a case ended, or none.", "COLUMN", "from the log"),
    ] = None
    start_at: Annotated[str | None, Option("Ask only about what follows the first A.", "A")] = None
    end_at: Annotated[str | None, Option("Ask only about what precedes the last B.", "B")] = None
    clock: Annotated[Clock, CLOCK] = "elapsed"
    label: Annotated[
        str | None, Option("What readers call the cases of where, or else of among.", "TEXT")
    ] = None
    ignore: Annotated[Names, Option("An attribute that is to be no finding.", "COLUMN")] = ()
    top: Annotated[int, Option("The most findings to look for.", most=100)] = 10

    @property
    def has_stretch(self) -> bool:
        return self.start_at is not None or self.end_at is not None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.measure is not None and self.where is not None:
            raise OptionError(
                "Give only one of --measure and --where. To compare a measure among some of the "
                "cases, use --among."
            )
        if self.label is not None and self.where is None and self.among is None:
            raise OptionError("--label names a condition, so give --where or --among too.")


@dataclass(frozen=True)
class CompareOptions(Options):
    against: Annotated[LogName, Option("The log to compare this one with.", "LOG")]
    top: Annotated[int, Option("The most findings to look for.", most=100)] = 10

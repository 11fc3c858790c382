"""The options of a contrast."""

from dataclasses import dataclass
from typing import Annotated

from infixdb.errors import OptionError
from infixdb.options import Option, Options


@dataclass(frozen=True, kw_only=True)
class ContrastOptions(Options):
    measure: Annotated[
        str | None, Option("A numeric column of `cases`.", "COLUMN", "duration_seconds")
    ] = None
    where: Annotated[
        str | None,
        Option(
            "Or a condition on the columns of `cases`.",
            "SQL",
            withheld_as="a chosen condition holds",
        ),
    ] = None
    top: Annotated[int, Option("The most findings to look for.", most=100)] = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.measure is not None and self.where is not None:
            raise OptionError(
                "Give only one of measure and where. To compare a measure among some of the cases, "
                "make a sub-log with `infixdb filter`."
            )

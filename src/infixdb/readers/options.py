"""What a user can say about how a source is to be read."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from infixdb.arguments import names
from infixdb.errors import OptionError
from infixdb.options import Names, Option, Options


def _column(help: str) -> Option:
    return Option(help, "COLUMN")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Columns that are left out are found by their usual names. docs/loading.md has the rules."""

    case: Annotated[Names, _column("The case id, or each of its parts.")] = ()
    activity: Annotated[Names, _column("The activity. Several columns are joined by +.")] = ()
    timestamp: Annotated[
        Names, _column("When an event happened, or ended. Two for a date and a time of day.")
    ] = ()
    start: Annotated[Names, _column("When an activity started, likewise. '' for none.")] = ()
    lifecycle: Annotated[
        str | None, _column("The transition, such as start or complete. '' for none.")
    ] = None
    instance: Annotated[
        str | None, _column("The id that ties a start to its completion. '' for none.")
    ] = None
    resource: Annotated[str | None, _column("Who or what did the work. '' for none.")] = None
    key: Annotated[
        Names, _column("Rows that agree in these are one event, and the latest source's stands.")
    ] = ()
    milestones: Annotated[
        bool, Option("Each row is a case, and each column of times an activity.")
    ] = False
    object_type: Annotated[
        str | None, Option("The objects of an OCEL log that are the cases.", "TYPE")
    ] = None
    classifier: Annotated[
        str | None, Option("Take the activity from an XES classifier.", "NAME")
    ] = None
    order_by: Annotated[
        str | None,
        _column("Break ties in time by this column, or by `row` for the source's order."),
    ] = None
    timestamp_format: Annotated[str | None, Option("As '%d/%m/%Y %H:%M'.", "FORMAT")] = None
    time_zone: Annotated[
        str | None, Option("Of times without an offset, as Europe/Paris.", "ZONE", "UTC")
    ] = None
    bad_rows: Annotated[
        Literal["error", "skip"], Option("Stop at bad rows, or set them aside in rejected_rows.")
    ] = "error"
    source_format: Annotated[
        Literal["csv", "excel", "parquet", "jsonl", "xes", "mxml", "ocel", "duckdb"] | None,
        Option("If the file's name does not say."),
    ] = None
    encoding: Annotated[str | None, Option("Of a text file, as cp1252.", "NAME", "utf-8")] = None
    separator: Annotated[str | None, Option("Between the cells of a CSV file.", "CHARACTER")] = None
    sheet: Annotated[
        str | None, Option("The sheet of a workbook that holds the events.", "NAME")
    ] = None
    table: Annotated[str | None, Option("The table or view of a DuckDB source.", "NAME")] = None

    def names_for(self, role: str) -> tuple[str, ...]:
        """The columns that an option names."""
        return tuple(filter(None, names(getattr(self, role))))

    def __post_init__(self) -> None:
        super().__post_init__()
        for role in ("timestamp", "start"):
            if len(self.names_for(role)) > 2:
                raise OptionError(f"{role} takes one column, or a date and a time of day.")
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not re.fullmatch(r"[\t -!#-~]", self.separator):
            raise OptionError(f"separator must be one plain character, not {self.separator!r}.")
        if self.activity and self.classifier:
            raise OptionError("Give --activity or --classifier, not both.")
        if self.object_type is not None and (self.case or self.milestones):
            raise OptionError("--object-type names the cases, so give no --case or --milestones.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise OptionError(
                f"There is no encoding {self.encoding!r}. Usual ones are utf-8, cp1252 and utf-16."
            ) from None

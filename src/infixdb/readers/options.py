"""What a user can say about how a source is to be read."""

import re
from dataclasses import dataclass, fields
from typing import Any

from infixdb.arguments import require_choice
from infixdb.errors import OptionError

FORMATS = ("csv", "excel", "parquet", "jsonl", "xes", "mxml", "duckdb")


@dataclass(frozen=True)
class ReadOptions:
    """Columns that are left out are found by their usual names. docs/loading.md has the rules."""

    case: str | None = None
    activity: tuple[str, ...] = ()
    timestamp: str | None = None
    start: str | None = None
    lifecycle: str | None = None
    instance: str | None = None
    classifier: str | None = None
    order_by: str | None = None
    timestamp_format: str | None = None
    time_zone: str | None = None
    bad_rows: str = "error"
    source_format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    table: str | None = None

    @classmethod
    def of(cls, **options: Any) -> "ReadOptions":
        """Checked options. `activity` is one column or several, and None means the default."""
        known = [field.name for field in fields(cls)]
        given = {name: value for name, value in options.items() if value is not None}
        for name in options.keys() - known:
            raise OptionError(f"There is no option {name!r}. For reading: {', '.join(known)}.")
        activity = given.pop("activity", ())
        activity = tuple(activity) if isinstance(activity, list | tuple) else (activity,)
        for name, value in [*given.items(), *(("activity", column) for column in activity)]:
            if not isinstance(value, str):
                raise OptionError(f"{name} must be text, not {value!r}.")
        if given.get("separator") in ("tab", "\\t"):
            given["separator"] = "\t"
        return cls(activity=activity, **given)

    def __post_init__(self) -> None:
        require_choice("bad_rows", self.bad_rows, ("error", "skip"))
        if self.source_format is not None:
            require_choice("source_format", self.source_format, FORMATS)
        if self.separator is not None and not re.fullmatch(r"[\t -!#-~]", self.separator):
            raise OptionError(f"separator must be one plain character, not {self.separator!r}.")
        if self.activity and self.classifier:
            raise OptionError("Give --activity or --classifier, not both.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise OptionError(
                f"There is no encoding {self.encoding!r}. Usual ones are utf-8, cp1252 and utf-16."
            ) from None

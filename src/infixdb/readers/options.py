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

    case: str | tuple[str, ...] | None = None
    activity: tuple[str, ...] = ()
    timestamp: str | tuple[str, str] | None = None
    start: str | tuple[str, str] | None = None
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
        """Checked options. None means the default, and a column can come in a list of one."""
        known = [field.name for field in fields(cls)]
        given = {name: value for name, value in options.items() if value is not None}
        for name in options.keys() - known:
            raise OptionError(f"There is no option {name!r}. For reading: {', '.join(known)}.")
        given = {name: _texts(name, value) for name, value in given.items()}
        activity = given.pop("activity", ())
        given = {name: it if len(it) > 1 else it[0] for name, it in given.items() if it}
        if given.get("separator") in ("tab", "\\t"):
            given["separator"] = "\t"
        return cls(activity=activity, **given)

    def names_for(self, role: str) -> tuple[str, ...]:
        """The columns that an option names."""
        given = getattr(self, role) or ()
        return (given,) if isinstance(given, str) else given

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


def _texts(option: str, given: object) -> tuple[str, ...]:
    texts = tuple(given) if isinstance(given, list | tuple) else (given,)
    for text in texts:
        if not isinstance(text, str):
            raise OptionError(f"{option} must be text, not {text!r}.")
    if option in ("timestamp", "start") and len(texts) > 2:
        raise OptionError(f"{option} takes one column, or a date and a time of day.")
    if option not in ("case", "activity", "timestamp", "start") and len(texts) > 1:
        raise OptionError(f"{option} takes one value, not {' and '.join(map(repr, texts))}.")
    return texts

"""Rows that cannot be events: stop at them, or set them aside."""

import re

from infixdb.errors import SourceError
from infixdb.phrases import counted
from infixdb.readers.staging import Source
from infixdb.storage.templates import Slot, Sql, literal, render

# A terminal would obey these.
_CONTROLS = r"[\x00-\x1f\x7f-\x9f]"


def reject_bad_rows(source: Source) -> int:
    """Copy the bad rows to `rejected_rows`, and count them."""
    cells: list[Slot] = [
        Sql(f"{literal(name).text}, {column.id}") for name, column in source.rows.columns.items()
    ]
    rejects = render("readers/reject_rows", cells=cells)
    return int(source.session.row(rejects, names=source.names)["row_count"])


def bad_rows_error(source: Source, count: int) -> SourceError:
    first = source.session.row("readers/first_bad_row")
    more = f" {counted(count - 1, 'more row is', 'more rows are')} bad." if count > 1 else ""
    if count == source.rows.row_count:
        remedy = "No row is good, so check the columns and --timestamp-format before --bad-rows."
    else:
        them = "them" if count > 1 else "it"
        remedy = f"Mend {them}, or set {them} aside with --bad-rows skip."
    reason, content = (re.sub(_CONTROLS, " ", first[part]) for part in ("reason", "content"))
    place = f"{first['source']}, {source.unit} {first['line']}"
    return SourceError(f"{place}: {reason}.{more} {remedy}\n  {content}")

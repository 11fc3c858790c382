"""Rows that cannot be events: stop at them, or set them aside."""

import re

from infixdb.errors import SourceError
from infixdb.phrases import counted
from infixdb.readers.staging import Source
from infixdb.storage.templates import Sql, literal

# A terminal would obey these.
_CONTROLS = r"[\x00-\x1f\x7f-\x9f]"


def reject_bad_rows(source: Source) -> int:
    """Copy the bad rows to `rejected_rows`, and count them."""
    columns = source.rows.columns
    cells = ", ".join(f"{literal(name).text}, {column.id}" for name, column in columns.items())
    insert = (
        "INSERT INTO rejected_rows "
        f"SELECT $names[file + 1], line, reason, coalesce(content, json_object({cells})::VARCHAR) "
        "FROM source_checked WHERE reason IS NOT NULL ORDER BY number"
    )
    return int(source.session.column(Sql(insert), names=source.names)[0])


def bad_rows_error(source: Source, count: int) -> SourceError:
    """Of the last `count` rejected rows."""
    newest = Sql("FROM rejected_rows ORDER BY rowid DESC LIMIT 1 OFFSET $later")
    first = source.session.row(newest, later=count - 1)
    more = f" {counted(count - 1, 'more row is', 'more rows are')} bad." if count > 1 else ""
    if count == source.rows.row_count:
        remedy = "No row is good, so check the columns and --timestamp-format before --bad-rows."
    else:
        them = "them" if count > 1 else "it"
        remedy = f"Mend {them}, or set {them} aside with --bad-rows skip."
    reason, content = (re.sub(_CONTROLS, " ", first[part]) for part in ("reason", "content"))
    place = f"{first['source']}, {source.unit} {first['line']}"
    return SourceError(f"{place}: {reason}.{more} {remedy}\n  {content[:300]}")

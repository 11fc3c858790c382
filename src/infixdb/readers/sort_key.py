"""The order that order_by asks for, as an integer."""

import re

from infixdb.errors import SourceError
from infixdb.readers.options import ReadOptions
from infixdb.readers.roles import Roles
from infixdb.readers.staging import Source
from infixdb.storage.templates import Sql


def sort_key(source: Source, roles: Roles, options: ReadOptions, types: dict[str, str]) -> Sql:
    """An expression over `source_checked`. `types` are those in which columns are stored."""
    if not roles.order_by:
        return Sql("number" if options.order_by or roles.layout == "sequence" else "NULL")
    (column,) = roles.order_by
    kind = types.get(column.id, column.type)
    value = f"{column.id}::{kind}"
    if kind == "VARCHAR":
        words = f"FROM source_rows WHERE try_cast({value} AS DOUBLE) IS NULL"
        word = source.session.row(Sql(f"SELECT min({value}) AS word {words}"))["word"]
        if word is None:
            # Long integers differ where their nearest doubles do not.
            value = f"{value}::DOUBLE, try_cast({value} AS HUGEINT)"
        elif re.match(r"\d\d?[-/.]\w+[-/.]\d{4}", word):
            raise SourceError(
                f"{column.name!r} holds dates such as {word[:80]!r}, which --order-by would "
                "compare as text. Name it with --timestamp, or write the year first."
            )
        else:
            reason = f"since {word[:80]!r} is not a number"
            source.note("order_by", f"Compared the values of {column.name!r} as text, {reason}.")
    return Sql(f"dense_rank() OVER (ORDER BY {value})")

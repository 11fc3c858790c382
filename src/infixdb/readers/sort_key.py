"""The order that order_by asks for, as an integer."""

import re

from infixdb.errors import SourceError
from infixdb.readers.decisions import Decisions
from infixdb.readers.staging import Column, Source
from infixdb.storage.schema import columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote, render


def find_order_word(source: Source, column: Column) -> str | None:
    """A value of a column of text that is no number."""
    words = f"FROM source_rows WHERE try_cast({column.id} AS DOUBLE) IS NULL"
    (word,) = source.session.column(Sql(f"SELECT min({column.id}) {words}"))
    if word and re.match(r"\d\d?[-/.]\w+[-/.]\d{4}", word):
        raise SourceError(
            f"{column.name!r} holds dates such as {word[:80]!r}, which --order-by would "
            "compare as text. Name it with --timestamp, or write the year first."
        )
    return word and str(word[:80])


def rank_sort_keys(session: Session, decisions: Decisions) -> None:
    """In the `source_cases`. The values of new rows may fall between those of the stored ones."""
    for name in decisions.columns.get("order_by", ()):
        column = decisions.column_of(name)
        (kind,) = (it.type for it in columns_of(session, "events") if it.name == column)
        value = quote(str(column))
        if kind == "VARCHAR" and decisions.order_word is None:
            # Long integers differ where their nearest doubles do not.
            value = f"{value}::DOUBLE, try_cast({value} AS HUGEINT)"
        session.run(render("readers/sort_keys", value=Sql(value)))

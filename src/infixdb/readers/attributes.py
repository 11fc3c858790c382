"""Storing a source's other columns, in a table that may hold those of earlier sources."""

from dataclasses import dataclass

from infixdb.readers.attribute_types import (
    Typing,
    count_none_words,
    currencies,
    doubt_of,
    has_values,
    note_text,
    signs_of,
    typing_of,
)
from infixdb.readers.decisions import Attribute
from infixdb.readers.staging import Column, Source, Stage
from infixdb.storage.altering import rebuild
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote

# A double holds every whole number up to this.
_EXACT = 2**53


@dataclass(frozen=True)
class Attributes:
    """Those of events, or of traces, by their names in the source."""

    session: Session
    known: dict[str, Attribute]
    # The tables that store them, and the column that tells their rows.
    tables: tuple[str, ...]
    key: str
    zone: str

    def decide_types(
        self, source: Source, stage: Stage, columns: list[Column], resources: list[Column]
    ) -> None:
        """Add the signs of a stage's columns, and give the stored values any new type."""
        for column, signs in signs_of(source, stage, columns).items():
            attribute = self.known[column.name]
            if column in resources:
                signs |= {"resource", *(["none"] if count_none_words(stage, column) else [])}
            before, attribute.signs = (
                attribute.typing,
                self._united(attribute, signs, stage, column),
            )
            if attribute.typing != before:
                self._retype(column.name, before)
            if attribute.typing.has_blanks and (count := count_none_words(stage, column)):
                words = "?, -, N/A, NULL, NaN and errors such as #DIV/0!"
                source.note("no_values", f"Read {words} in {column.name!r} as none.", count)
            if doubt := doubt_of(attribute.signs):
                note_text(source, column, doubt)
            for currency in currencies(attribute.signs) if attribute.typing.is_dressed else ():
                source.note("currency", f"Read {column.name!r} as numbers, without {currency}.")

    def value(self, column: Column) -> Sql:
        """What is stored, from the stage's column."""
        typing, signs = self.known[column.name].typing, self.known[column.name].signs
        # People are compared by their names, as activities are.
        if typing.type == "VARCHAR" and "resource" in signs:
            return Sql(typing.value(f"nfc_normalize({column.as_text.text})"))
        is_stated = f"is {typing.type}" in signs and not typing.has_blanks
        if is_stated and column.type.replace(" WITH TIME ZONE", "TZ").startswith(typing.type):
            return Sql(f"{column.id}::{typing.type}")
        return Sql(typing.value(column.as_text.text))

    def keep_spellings(self, columns: list[Column], rows: Sql) -> None:
        """`rows` has the key, and the columns as they were read."""
        for column in columns:
            attribute = self.known[column.name]
            is_plain = {*attribute.signs} <= {
                "number",
                "date",
                "string",
                ". ungrouped",
                ", ungrouped",
            }
            if attribute.typing.type not in ("VARCHAR", column.type) and not is_plain:
                self._insert_spellings(column.name, column.as_text.text, rows)

    def written(self, name: str, table: str, typing: Typing | None = None) -> Sql:
        """A query for the key of each row of a table, and the value as it was `written`."""
        attribute = self.known[name]
        text = self._text(f"stored.{quote(attribute.column)}", typing or attribute.typing)
        spelt = f"FROM infixdb_spellings WHERE attribute = {literal(name).text}"
        return Sql(
            f"SELECT stored.{self.key}, coalesce(spelt.written, {text}) AS written "
            f"FROM {table} AS stored LEFT JOIN ({spelt}) AS spelt USING ({self.key})"
        )

    def holding(self, name: str) -> list[str]:
        """The tables that have a column for an attribute."""
        column = self.known[name].column
        return [it for it in self.tables if column in self.session.cursor.table(it).columns]

    def _united(
        self, attribute: Attribute, new: set[str], stage: Stage, column: Column
    ) -> list[str]:
        """The type of a column without values says nothing."""
        old, name = {*attribute.signs}, quote(attribute.column)
        types = {typing_of(it).type for it in (old, new) if it}
        if len(types) > 1:
            stored = f"SELECT {name} AS value FROM {self.tables[0]} WHERE value NOTNULL"
            if not has_values(stage, column):
                new = set()
            elif "none" not in old and not self.session.rows(Sql(f"{stored} LIMIT 1")):
                old = set()
            elif {"BIGINT", "DOUBLE"} <= types | {typing_of(old | new).type}:
                whole = f"{stored} UNION ALL SELECT {column.as_text.text} FROM {stage.table}"
                is_long = f"abs(try_cast(value AS BIGINT)) > {_EXACT} AND value NOT LIKE '%.%'"
                if self.session.rows(Sql(f"FROM ({whole}) WHERE {is_long} LIMIT 1")):
                    new.add("text")
        return sorted(old | new)

    def _retype(self, name: str, before: Typing) -> None:
        session, attribute = self.session, self.known[name]
        if not (tables := self.holding(name)):
            return
        every = " UNION ".join(self.written(name, table, before).text for table in tables)
        session.run(Sql(f"CREATE OR REPLACE TEMP TABLE written_values AS {every}"))
        forget = f"DELETE FROM infixdb_spellings WHERE attribute = $name AND {self.key} NOTNULL"
        session.run(Sql(forget), name=name)
        self._insert_spellings(name, "written", Sql("written_values"))
        value = f"{attribute.typing.value('spelt.written')} AS {quote(attribute.column)}"
        for table in tables:
            rows = f"{table} AS stored LEFT JOIN written_values AS spelt USING ({self.key})"
            order = self.key if self.key == "event_id" else "rowid"
            query = f"SELECT stored.* REPLACE ({value}) FROM {rows} ORDER BY stored.{order}"
            rebuild(session, table, Sql(query))

    def _insert_spellings(self, name: str, written: str, rows: Sql) -> None:
        typing = self.known[name].typing
        stored = self._text(typing.value(written), typing)
        insert = (
            f"INSERT INTO infixdb_spellings (attribute, {self.key}, written) "
            f"SELECT $name, {self.key}, {written} FROM {rows.text} "
            f"WHERE {written} NOTNULL AND {written} IS DISTINCT FROM {stored}"
        )
        self.session.run(Sql(insert), name=name)

    def _text(self, value: str, typing: Typing) -> str:
        """A time is spelled as on the log's clock, which is how most sources have it."""
        if typing.type == "TIMESTAMPTZ":
            value = f"timezone({literal(self.zone).text}, {value})"
        return f"({value})::VARCHAR"

"""Reading without the steps that follow it, which makes a test several times as quick."""

import duckdb
import pytest

from infixdb.readers.decisions import Decisions
from infixdb.readers.intake import take_in
from infixdb.readers.options import ReadOptions
from infixdb.storage import tables
from infixdb.storage.session import Session


class Read:
    def __init__(self, source, **options):
        self.connection = duckdb.connect()
        self.session = Session(self.connection)
        self.session.cursor.begin()
        self.session.use("memory", "main")
        for table in tables.tables_in("load") + tables.tables_in("variants")[:1]:
            self.session.run(table.definition())
        take_in(self.session, source, ReadOptions.as_written(**options), decisions := Decisions())
        self.settings = decisions.settings()

    def rows(self, query):
        return self.session.cursor.sql(query).fetchall()

    def column(self, expression):
        return [
            value for (value,) in self.rows(f"SELECT {expression} FROM events ORDER BY event_id")
        ]

    def times(self, column="timestamp"):
        return self.column(f"replace(\"{column}\"::VARCHAR, '+00', '')")

    def types(self, table="events"):
        return {name: kind for name, kind, *_ in self.rows(f"DESCRIBE {table}")}

    @property
    def notes(self):
        return " ".join(note for (note,) in self.rows("SELECT note FROM load_notes"))


@pytest.fixture(scope="session")
def read():
    return Read


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    def write_file(content, name="log.csv"):
        path = tmp_path_factory.mktemp("source") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def read_text(write):
    return lambda content, name="log.csv", **options: Read(write(content, name), **options)

"""A source's rows as a temporary table: the form in which every format hands over its data."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from infixdb.errors import LimitError
from infixdb.readers.names import bare
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote, render

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

MAX_COLUMNS = 2_000
_ROW_GROUP = 122_880

# In place of a declared type, for formats that have none: the values are to decide.
UNDECLARED = "undeclared"


class Note(NamedTuple):
    """A row of `load_notes`."""

    topic: str
    note: str
    row_count: int | None = None


@dataclass(eq=False)
class Column:
    name: str
    # Its name in the temporary table. The source's names may differ only in letter case.
    id: str
    type: str = "VARCHAR"
    # The types that the source says its text has.
    declared: set[str] = field(default_factory=set)
    # Why it must not be taken for the times of the events.
    time_fault: str | None = None

    @property
    def as_text(self) -> Sql:
        return Sql(f"{self.id}::VARCHAR")


class Stage:
    """A temporary table that gains a column whenever a batch of rows brings a new one."""

    def __init__(self, session: Session, table: str, prefix: str) -> None:
        self.session, self.table, self.prefix = session, table, prefix
        self.columns: dict[str, Column] = {}
        self.row_count = 0
        # The format of the rows, if they are left where they are.
        self.scanned: str | None = None
        self._frames = ArrowStream(None)
        self._create()

    def declare(self, name: str, column_type: str = "VARCHAR") -> Column:
        if len(self.columns) == MAX_COLUMNS:
            raise LimitError(
                f"The source has more than {MAX_COLUMNS:,} columns or attribute keys, which is "
                "the limit. Export it without those that you do not need."
            )
        self.columns[name] = Column(name, f"{self.prefix}{len(self.columns)}", column_type)
        return self.columns[name]

    def include(self, names: Iterable[str]) -> None:
        """Add a column of text for each name that is new."""
        self._add({name: "VARCHAR" for name in names if name not in self.columns})

    def column(self, name: str) -> Column:
        self.include([name])
        return self.columns[name]

    def append_text(
        self,
        places: "pl.DataFrame",
        texts: Mapping[str, "pl.Series"],
        declared: Mapping[str, Collection[str]],
    ) -> None:
        """Add rows of text. `places` has some of the fixed columns of create_stage.sql."""
        self.include(texts)
        for name in texts:
            self.columns[name].declared.update(declared[name])
        rows = places.with_row_index("number", self.row_count + 1).with_columns(
            values.alias(self.columns[name].id) for name, values in texts.items()
        )
        with as_batch(self.session, rows):
            self.session.run(Sql(f"INSERT INTO {self.table} BY NAME FROM source_batch"))
        self.row_count += places.height

    def append_typed(self, data: object) -> None:
        """Take all rows of some Arrow data, with their types."""
        with as_batch(self.session, data):
            batch = self.session.cursor.table("source_batch")
            self._add(
                dict(zip(batch.columns, (_plain(str(it)) for it in batch.types), strict=True))
            )
            if ids := ", ".join(column.id for column in self.columns.values()):
                rows = "SELECT row_number() OVER (), row_number() OVER (), * FROM source_batch"
                self.session.run(Sql(f"INSERT INTO {self.table} (number, line, {ids}) {rows}"))
        self.row_count = len(self.session.cursor.table(self.table))
        for id in self._retype_binary_text(self.table):
            self.session.run(
                Sql(f"ALTER TABLE {self.table} ALTER {id} TYPE TEXT USING decode({id})")
            )

    def _retype_binary_text(self, rows: str) -> list[str]:
        """Some writers store text as bytes. Returns the ids of such columns, to be decoded."""
        found = []
        for column in (it for it in self.columns.values() if it.type == "BLOB"):
            is_text = f"count({column.id}) = count(try(decode({column.id}))) AS is_text"
            if self.session.row(Sql(f"SELECT {is_text} FROM {rows}"))["is_text"]:
                column.type = "VARCHAR"
                found.append(column.id)
        return found

    def stand_for_frames(self, table: "pa.Table", sizes: list[int]) -> None:
        """Become a view of some frames, which follow each other in an Arrow table."""
        import polars as pl

        with as_batch(self.session, table):
            batch = self.session.cursor.table("source_batch")
            types = dict(zip(batch.columns, map(str, batch.types), strict=True))
        table = table.rename_columns([f"c{number}" for number in range(len(types))])
        places = pl.concat(
            pl.select(file_row_number=pl.int_range(size)).with_columns(file_index=file)
            for file, size in enumerate(sizes)
        )
        for place in places:
            table = table.append_column(place.name, place.to_arrow())
        # A thread scans whole batches.
        table = table.from_batches(table.to_batches(_ROW_GROUP), table.schema)
        self._frames.data = table
        self.session.register(source_frames=self._frames)
        self.stand_for("Arrow", "source_frames", types, sizes)

    def stand_for(
        self,
        kind: str,
        scan: str,
        types: Mapping[str, str],
        sizes: Iterable[int],
        in_utc: Collection[str] = (),
    ) -> None:
        """Leave the rows where they are, and become a view. Times `in_utc` lack only its label."""
        columns = [self.declare(name, _plain(it)) for name, it in types.items()]
        if columns:
            scan += f" AS scanned ({', '.join(column.id for column in columns)})"
        values = {it.id: it.as_text.text if it.type == "VARCHAR" else it.id for it in columns}
        values |= {id: f"decode({id})" for id in self._retype_binary_text(scan)}
        for column in (it for it in columns if it.name in in_utc and it.type == "TIMESTAMP"):
            column.type = "TIMESTAMP WITH TIME ZONE"
            values[column.id] = f"make_timestamptz(epoch_us({column.id}))"
        *before, self.row_count = accumulate(sizes, initial=0)
        view = render(
            "readers/scanned_rows",
            scan=Sql(scan),
            columns=[Sql(f"{value} AS {id}") for id, value in values.items()],
            rows_before=Sql(str(before)),
        )
        self.session.run(Sql(f"DROP TABLE {self.table}"))
        self.session.run(Sql(f"CREATE TEMP VIEW {self.table} AS {view.text}"))
        self.scanned = kind

    def refill(self, rows: Sql, values: Mapping[Column, str]) -> None:
        """Take other rows, with a column like each of these. Those that stay get new ids."""
        self.columns = {column.name: column for column in values}
        for number, column in enumerate(values):
            column.id = f"{self.prefix}{number}"
        columns: list[Slot] = [Sql(f"{value} AS {it.id}") for it, value in values.items()]
        self.session.run(render("readers/refill_stage", rows=rows, columns=columns))
        self.drop()
        self.session.run(Sql(f"ALTER TABLE refilled_rows RENAME TO {self.table}"))
        self.row_count, self.scanned = len(self.session.cursor.table(self.table)), None

    def drop(self) -> None:
        self.session.run(Sql(f"DROP {'VIEW' if self.scanned else 'TABLE'} {quote(self.table)}"))
        self._frames.data = None

    def _add(self, types: Mapping[str, str]) -> None:
        added = [self.declare(name, kind) for name, kind in types.items()]
        if self.row_count:
            for it in added:
                self.session.run(Sql(f"ALTER TABLE {self.table} ADD COLUMN {it.id} {it.type}"))
        elif added:
            self._create()  # Each ALTER would keep a copy of the table's definition.

    def _create(self) -> None:
        columns = Sql("".join(f"{it.id} {it.type}, " for it in self.columns.values()))
        self.session.run(render("readers/create_stage", stage=self.table, columns=columns))


class Source:
    """All that has been read: rows, the traces that hold them if any, and notes on both."""

    def __init__(self, session: Session, names: list[str]) -> None:
        self.session = session
        self.names = names
        # What the `line` of a row counts.
        self.unit = "line"
        self.rows = Stage(session, "source_rows", "c")
        # The columns of each file, in formats that list them.
        self.headers: list[list[str]] = []
        self.traces: Stage | None = None
        # Whether the traces are the objects of one type.
        self.is_flattened = False
        self.classifiers: dict[str, list[str]] = {}
        self.notes: list[Note] = []

    @property
    def title(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"{self.names[0]} and the other files"

    def lacking(self, column: str) -> list[str]:
        """The files whose header does not have a column that another's has."""
        files = zip(self.names, self.headers, strict=False)
        found = [name for name, header in files if column not in header]
        return found if len(found) < len(self.headers) else []

    def spell_like(self, earlier: Collection[str]) -> None:
        """An earlier source may have spelled the name of a column in another way."""
        columns = self.rows.columns
        spare = {bare(name): name for name in earlier if bare(name) and name not in columns}
        names = {it: it if it in earlier else spare.pop(bare(it), it) for it in columns}
        for name, column in columns.items():
            column.name = names[name]
        self.rows.columns = {column.name: column for column in columns.values()}
        self.headers = [[names.get(it, it) for it in header] for header in self.headers]

    def trace_stage(self) -> Stage:
        self.traces = self.traces or Stage(self.session, "source_traces", "t")
        return self.traces

    def dissolve_traces(self) -> None:
        """Make the attributes of the traces columns of their rows, named as pm4py names them."""
        traces, self.traces = self.trace_stage(), None
        for column in traces.columns.values():
            copy = self.rows.column(f"case:{column.name}")
            copy.declared |= column.declared
            value = f"SELECT {column.id} FROM source_traces WHERE number = source_rows.trace"
            self.session.run(Sql(f"UPDATE source_rows SET {copy.id} = ({value})"))

    def note(self, topic: str, sentence: str, row_count: int | None = None) -> None:
        if (note := Note(topic, sentence, row_count)) not in self.notes:
            self.notes.append(note)


@contextmanager
def as_batch(session: Session, data: object) -> Iterator[None]:
    """Let SQL read some Arrow data as `source_batch`."""
    stream = ArrowStream(data)
    session.register(source_batch=stream)
    yield
    # A transaction holds on to all that was ever registered in it.
    stream.data = None


@dataclass
class ArrowStream:
    """Shows only the Arrow interface of some data, which spares its reader imports from pyarrow."""

    data: Any

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.data.__arrow_c_stream__(requested_schema)


def _plain(column_type: str) -> str:
    return "VARCHAR" if column_type.startswith(("ENUM", '"NULL"')) else column_type

"""Making, emptying and dropping a log's tables, and never those of the user."""

from collections.abc import Iterable
from typing import NamedTuple

from infixdb.errors import StorageError
from infixdb.storage.session import Session
from infixdb.storage.tables import MARK, Table
from infixdb.storage.templates import Sql, quote

_COLUMNS = Sql(
    "SELECT column_name, data_type, comment FROM duckdb_columns() WHERE table_name = $table "
    "AND database_name = coalesce($catalog, current_database()) "
    "AND lower(schema_name) = lower(coalesce($log, current_schema())) ORDER BY column_index"
)
_LOGS = Sql(
    "SELECT schema_name FROM duckdb_tables() WHERE database_name = $catalog "
    "AND table_name = 'runs' AND starts_with(comment, $mark) ORDER BY schema_name"
)


def logs_in(session: Session, catalog: str) -> list[str]:
    """A log is a schema with our `runs` table."""
    return session.column(_LOGS, catalog=catalog, mark=MARK)


class Relation(NamedTuple):
    name: str
    kind: str
    is_ours: bool
    comment: str | None
    column_count: int | None


class StoredColumn(NamedTuple):
    name: str
    type: str
    comment: str | None


# Not declared with `cases`, since a source or the user may have a name. The comment tells ours.
IS_OPEN = StoredColumn("is_open", "BOOLEAN", "True if the case is still running when the log ends.")
OUTCOME = StoredColumn(
    "outcome", "VARCHAR", "How a closed case ended, as `contrast` has worked it out."
)
MIRRORS = (IS_OPEN, OUTCOME)
CASE_ATTRIBUTE = "A case attribute from the source."
SOURCE_FILE = "The file or frame that the row came from."


class Schema:
    """The tables and views of a session's log, by their names in lower case."""

    def __init__(self, session: Session) -> None:
        self.session = session
        rows = session.rows("storage/relations", mark=MARK)
        self.relations = {row[0].lower(): Relation(*row) for row in rows}

    def ours(self) -> dict[str, Relation]:
        return {name: relation for name, relation in self.relations.items() if relation.is_ours}

    def taken(self, tables: Iterable[Table]) -> list[str]:
        """The names that the user has given to tables or views of their own."""
        found = (self.relations.get(table.name) for table in tables if not table.gives_way)
        return [relation.name for relation in found if relation and not relation.is_ours]

    def require_free(self, tables: Iterable[Table]) -> None:
        if taken := self.taken(tables):
            raise StorageError(
                f"The schema {self.session.log!r} already has {', '.join(taken)}, which infixdb "
                "did not make and will not replace. Rename it, give the log another name (--log), "
                "or use another database."
            )

    def create(self, tables: Iterable[Table]) -> None:
        """Those that are not there. A view takes the place of an earlier format's table."""
        for table in tables:
            if (found := self.relations.get(table.name)) and found.kind != table.kind == "VIEW":
                self.drop([table.name])
            if table.name not in self.relations:
                self.session.run(table.definition())
                made = Relation(table.name, table.kind, True, table.comment, len(table.columns))
                self.relations[table.name] = made

    def empty(self, tables: Iterable[Table]) -> None:
        for table in tables:
            if table.kind == "TABLE" and table.name in self.ours():
                if self.relations[table.name].column_count != len(table.columns):
                    refuse_losing(table.name, added_columns(self.session, table))
                self.session.run(Sql(f"TRUNCATE {quote(table.name)}"))

    def drop(self, names: Iterable[str]) -> None:
        for name in self.ours().keys() & set(names):
            place = (self.session.catalog, self.session.log, name)
            self.session.run(Sql(f"DROP {self.relations.pop(name).kind} {quote(place)}"))


def columns_of(
    session: Session, table: str, place: tuple[str, str] | None = None
) -> list[StoredColumn]:
    """Of a table of the current schema, or of that at another `place`."""
    catalog, log = place or (None, None)
    rows = session.rows(_COLUMNS, table=table, catalog=catalog, log=log)
    return [StoredColumn(*row) for row in rows]


def added_columns(session: Session, table: Table) -> list[StoredColumn]:
    """The columns of the source, and those that the user added."""
    return [it for it in columns_of(session, table.name) if it.name not in table.columns]


def is_of_a_load(column: StoredColumn) -> bool:
    """By how our comments start on the columns that a load adds."""
    return column in MIRRORS or (column.comment or "").startswith(
        ("The source's ", "A column of the source", CASE_ATTRIBUTE, SOURCE_FILE)
    )


def refuse_losing(table: str, columns: list[StoredColumn]) -> None:
    if columns:
        raise StorageError(
            f"infixdb did not make the column {columns[0].name} of {table}, and its values would "
            "be lost. Move them to a table of your own, and drop the column."
        )

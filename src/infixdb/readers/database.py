"""A table or view in a DuckDB file."""

from contextlib import ExitStack
from pathlib import Path

import duckdb

from infixdb.errors import OptionError, SourceError
from infixdb.readers.frames import read_frame
from infixdb.readers.names import listed
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.storage.database import connect
from infixdb.storage.faults import is_damage
from infixdb.storage.session import Session
from infixdb.storage.tables import MARK
from infixdb.storage.templates import Sql, quote

# The user's own come first, since a message lists only so many.
_TABLES = Sql(
    "SELECT table_catalog, table_schema, table_name FROM information_schema.tables "
    "WHERE table_catalog = $catalog "
    "ORDER BY starts_with(table_comment, $mark) IS TRUE, table_schema, table_name"
)


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    path, *others = paths
    if others:
        raise SourceError("Only one DuckDB database can be read at a time.")
    # A file cannot be opened twice, and it may be the very one that is being loaded into.
    is_open = _catalog(source.session, path) is not None
    with ExitStack() as held:
        connection = source.session.cursor if is_open else connect(held, path, read_only=True)
        session = held.enter_context(Session(connection))
        found = session.rows(_TABLES, catalog=_catalog(session, path), mark=MARK)
        tables = {
            table if schema == "main" else f"{schema}.{table}": (database, schema, table)
            for database, schema, table in found
        }
        name = _chosen(path, list(tables), options.table)
        source.note("table", f"Read the table {name!r}.")
        try:
            relation = session.query(Sql(f"FROM {quote(tables[name])}"))
        except duckdb.Error as error:
            raise SourceError(f"{name!r} in {path} cannot be read: {error}") from error
        try:
            read_frame(source, relation)
        except duckdb.Error as error:
            if is_damage(error):
                raise SourceError(f"{path} is damaged. Get a whole copy.") from error
            raise


def _catalog(session: Session, path: Path) -> str | None:
    files = session.rows(Sql("SELECT path, database_name FROM duckdb_databases()"))
    return {Path(file).resolve(): name for file, name in files if file}.get(path.resolve())


def _chosen(path: Path, names: list[str], wanted: str | None) -> str:
    fitting = [
        name
        for name in names
        if wanted is None or wanted.lower() in (name.lower(), f"main.{name.lower()}")
    ]
    if len(fitting) != 1:
        raise OptionError(
            f"Choose the table of events with --table. {path} has {listed(names) or 'none'}."
        )
    return fitting[0]

"""Views of Parquet files in the place of a log's largest tables."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from infixdb.storage import runs
from infixdb.storage.parquet_folder import KEPT, Folder
from infixdb.storage.schema import Column, Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote

logger = logging.getLogger(__name__)

_DECLARED = {table.name: table for file in ("load", "variants") for table in tables_in(file)}


def parquet_views(session: Session) -> list[str]:
    ours = Schema(session).ours()
    return [name for name in KEPT if name in ours and ours[name].kind == "VIEW"]


def create_views(session: Session, folder: Folder, partitions: int) -> None:
    """Replace each of the empty tables by a view with its columns and types."""
    session.run(Sql(f"INSERT INTO cases FROM {folder.scan('cases', range(partitions)).text}"))
    for table in KEPT[:2]:
        with _keeping_comments(session, table, "VIEW") as columns:
            typed = ", ".join(
                f"{quote(name)}::{kind} AS {quote(name)}" for name, kind, _ in columns
            )
            scan = folder.scan(table, range(partitions)).text
            session.run(
                Sql(f"DROP TABLE {table}; CREATE VIEW {table} AS SELECT {typed} FROM {scan}")
            )


def redefine(session: Session, view: str, query: Sql) -> None:
    """Make a view a query, in which its name means what it has been so far."""
    (statement,) = session.column(
        Sql(
            "SELECT sql FROM duckdb_views() WHERE view_name = $view "
            "AND database_name = current_database() AND schema_name = current_schema()"
        ),
        view=view,
    )
    before = statement.partition(f"{view} AS ")[2].rstrip(";\n")
    with _keeping_comments(session, view, "VIEW"):
        rows = f"WITH {view} AS NOT MATERIALIZED ({before}) FROM ({query.text})"
        session.run(Sql(f"CREATE OR REPLACE VIEW {view} AS {rows}"))


def embed(session: Session, view: str) -> None:
    """Turn a view into a table of its rows."""
    with _keeping_comments(session, view, "TABLE"):
        session.run(Sql(f"CREATE TABLE infixdb_embedded AS FROM {view}; DROP VIEW {view}"))
        session.run(Sql(f"ALTER TABLE infixdb_embedded RENAME TO {view}"))


def files_of(session: Session) -> dict[str, Any] | None:
    """The settings of the load on a cluster. A sub-log has them too, but tables of its own."""
    return runs.settings_of(session, "load") if parquet_views(session) else None


def remove_files(loaded: dict[str, Any] | None, database: Path | None) -> None:
    """Once a log is gone. A copy of the database shares its files, and must leave them."""
    if loaded is None:
        return
    if "database" in loaded and loaded["database"] == (database and str(database)):
        Folder(Path(loaded["folder"])).remove(loaded["partitions"])
    else:
        logger.warning("%s stays, since another database may read it.", loaded["folder"])


@contextmanager
def _keeping_comments(session: Session, table: str, new_kind: str) -> Iterator[list[Column]]:
    """Around making a table or view anew. Its comment holds our mark."""
    columns, comment = columns_of(session, table), Schema(session).relations[table].comment
    yield columns
    session.comment(new_kind, table, comment)
    comments = _DECLARED[table].columns | {column.name: column.comment for column in columns}
    for column in session.cursor.table(table).columns:
        session.comment("COLUMN", (table, column), comments.get(column))

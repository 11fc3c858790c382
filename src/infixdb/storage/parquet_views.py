"""Views of Parquet files in the place of a log's largest tables."""

import logging
from pathlib import Path
from typing import Any

from infixdb.storage.altering import rebuild
from infixdb.storage.parquet_folder import KEPT, Folder
from infixdb.storage.schema import Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

logger = logging.getLogger(__name__)


def parquet_views(session: Session) -> list[str]:
    ours = Schema(session).ours()
    return [name for name in KEPT if name in ours and ours[name].kind == "VIEW"]


def replace_by_view(session: Session, table: str, rows: Sql) -> None:
    """The view has the columns, types and comments of the table."""
    columns, comment = columns_of(session, table), Schema(session).relations[table].comment
    typed = ", ".join(f"{quote(name)}::{kind} AS {quote(name)}" for name, kind, _ in columns)
    session.run(
        Sql(f"DROP TABLE {table}; CREATE VIEW {table} AS SELECT {typed} FROM ({rows.text})")
    )
    session.comment("VIEW", table, comment)
    for column in columns:
        session.comment("COLUMN", (table, column.name), column.comment)


def embed_views(session: Session) -> None:
    """Before the log is changed, its rows move into the database. The files stay as they are."""
    for view in parquet_views(session):
        logger.info("Copying %s into the database", view)
        rebuild(session, view, Sql(f"FROM {view}"))


def remove_files(loaded: dict[str, Any] | None, database: Path | None) -> None:
    """Once a log is gone. A copy of the database shares its files, and must leave them."""
    if not loaded or not loaded.get("folder"):
        return
    if "database" in loaded and loaded["database"] == (database and str(database)):
        Folder(Path(loaded["folder"])).remove(loaded["partitions"])
    else:
        logger.warning("%s stays, since another database may read it.", loaded["folder"])

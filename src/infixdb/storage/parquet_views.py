"""Views of Parquet files in the place of a log's largest tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from infixdb.errors import StorageError
from infixdb.storage.parquet_folder import KEPT, Folder
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, literal, quote, render

if TYPE_CHECKING:
    from infixdb.storage.store import Store


class Column(NamedTuple):
    name: str
    type: str
    comment: str


def columns_of(session: Session, table: str) -> list[Column]:
    return [
        Column(*row) for row in session.query("storage/parquet/columns", table=table).fetchall()
    ]


def create_views(session: Session, folder: Folder, partitions: int) -> None:
    """Replace each of the empty tables by a view with its columns and types."""
    for table in KEPT:
        with _keeping_comments(session, table, "VIEW") as columns:
            typed: list[Slot] = [Sql(f"{quote(n)}::{kind} AS {quote(n)}") for n, kind, _ in columns]
            scan = folder.scan(table, range(partitions))
            session.run(render("storage/parquet/view", table=table, columns=typed, scan=scan))


def embed_files(session: Session) -> None:
    """Turn the views into tables, in a copy that has to outlive the files."""
    for table in parquet_views(session):
        with _keeping_comments(session, table, "TABLE"):
            session.run(render("storage/parquet/embed", table=table))


def parquet_views(session: Session) -> list[str]:
    return [name for (name,) in session.query("storage/parquet/views", names=list(KEPT)).fetchall()]


def drop_views(session: Session) -> None:
    for name in parquet_views(session):
        session.run(render("storage/drop", kind=Sql("VIEW"), table=name))


def refuse_deriving(session: Session) -> None:
    if parquet_views(session):
        raise StorageError(
            "This log was loaded on a cluster, so its cases are ordered there. Run "
            "`infixdb distribute` again with the new settings."
        )


@contextmanager
def removing_files(store: "Store") -> Iterator[None]:
    """Around replacing or dropping a log: once that has succeeded, remove its Parquet files."""
    loaded = None
    if store.exists():
        # A sub-log has the settings of its parent, but tables of its own.
        with store.session() as session:
            loaded = store.settings("load") if parquet_views(session) else None
    yield
    if loaded:
        Folder(Path(loaded["folder"])).remove(loaded["partitions"])


@contextmanager
def _keeping_comments(session: Session, table: str, new_kind: str) -> Iterator[list[Column]]:
    """Around making a table or view anew. Its comment holds our mark."""
    columns = columns_of(session, table)
    comments: list[tuple[str, Slot, str]] = [
        (new_kind, table, session.row("storage/parquet/table_comment", table=table)["comment"]),
        *(("COLUMN", (table, column.name), column.comment) for column in columns),
    ]
    yield columns
    for kind, name, text in comments:
        session.run(
            render("storage/parquet/comment", kind=Sql(kind), name=name, comment=literal(text))
        )

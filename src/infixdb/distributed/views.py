"""Views of Parquet files in the place of a log's largest tables. Nothing here needs Dask."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from infixdb.distributed.folder import KEPT, Folder
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, literal, quote, render

if TYPE_CHECKING:
    from infixdb.storage.store import Store


class Column(NamedTuple):
    name: str
    type: str
    comment: str


def columns_of(session: Session, table: str) -> list[Column]:
    return [Column(*row) for row in session.query("distributed/columns", table=table).fetchall()]


def create_views(session: Session, folder: Folder, partitions: int) -> None:
    """Replace each of the empty tables by a view with its columns, types and comments."""
    for table in KEPT:
        columns = columns_of(session, table)
        slots: dict[str, Slot] = {
            "columns": [Sql(f"{quote(c.name)}::{c.type} AS {quote(c.name)}") for c in columns],
            "scan": folder.scan(table, range(partitions)),
            "comment": literal(session.row("distributed/table_comment", table=table)["comment"]),
        }
        session.run(render("distributed/view", table=table, **slots))
        for column in columns:
            slots = {"column": column.name, "comment": literal(column.comment)}
            session.run(render("distributed/comment_column", table=table, **slots))


def parquet_views(session: Session) -> list[str]:
    return [name for (name,) in session.query("distributed/views", names=list(KEPT)).fetchall()]


def drop_views(session: Session) -> None:
    for name in parquet_views(session):
        session.run(render("storage/drop", kind=Sql("VIEW"), table=name))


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

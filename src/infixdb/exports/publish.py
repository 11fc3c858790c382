"""Publishing a copy of the database for dashboards.

The copy is renamed over the old one, so a reader keeps the old data until it connects again.
"""

import logging
import shutil
from pathlib import Path
from uuid import uuid4

import duckdb

from infixdb.errors import StorageError
from infixdb.exports.files import drafts_in, replacing
from infixdb.storage.database import STORAGE_VERSION, connect, storage_faults
from infixdb.storage.parquet_views import embed_files
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.tables import MARK
from infixdb.storage.templates import Slot, literal, render

logger = logging.getLogger(__name__)

_CONTENTS_COMMENT = (
    "One row per table and view that this copy was published with. While that still holds, the "
    "next export may replace the file."
)


def publish(store: Store, path: Path) -> None:
    """Copy the whole database: every log, the stored macros, and the user's own tables."""
    with storage_faults(store.catalog), store.session() as session:
        if store.file() == path.resolve():
            raise StorageError(f"{path} is the database itself. Give the copy another name.")
        with replacing(path, _is_unchanged_copy) as draft:
            logger.info("Copying the database")
            _copy(session, store.catalog, store.logs(), draft)
    if len(logs := store.logs()) > 1:
        logger.warning("The copy holds every log of the database: %s.", ", ".join(logs))


def _copy(session: Session, catalog: str, logs: list[str], draft: Path) -> None:
    copy = f"infixdb_{uuid4().hex}"
    slots: dict[str, Slot] = {"file": literal(str(draft)), "version": literal(STORAGE_VERSION)}
    session.run(render("exports/attach_copy", copy=copy, **slots))
    try:
        session.run(render("exports/copy_database", source=catalog, copy=copy))
        for log in logs:
            session.use(copy, log)
            embed_files(session)
        comment = literal(MARK + _CONTENTS_COMMENT)
        session.run(render("exports/fill_copy", copy=copy, comment=comment))
    finally:
        session.run(render("exports/detach_copy", source=catalog, copy=copy))


def _is_unchanged_copy(path: Path) -> bool:
    """A working database, or a copy that someone has stored things in, is not ours to replace."""
    if path.with_name(f"{path.name}.wal").exists():
        return False
    try:
        return _holds_what_was_published(path)
    except duckdb.Error as error:
        if "Could not set lock" not in str(error):
            return False
    # A client that connects with its defaults locks out readers, even if it never writes.
    with drafts_in(path.parent) as drafts:
        return _is_unchanged_copy(shutil.copyfile(path, drafts / path.name))


def _holds_what_was_published(path: Path) -> bool:
    with connect(None) as connection, Session(connection) as session:
        return bool(session.row(render("exports/is_unchanged", file=literal(str(path))))["is_so"])

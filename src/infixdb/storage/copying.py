"""Copying a database, and rewriting its file, whose free blocks keep what was removed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any
from uuid import uuid4

from infixdb.errors import StorageError
from infixdb.storage.database import once_unread
from infixdb.storage.files import drafts_in, file_faults, put_in_place
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote


@contextmanager
def attached(session: Session, file: Path, version: str) -> Iterator[str]:
    """The name of a new database in this file. Afterwards the session is on its own again."""
    name, own = f"infixdb_{uuid4().hex}", session.catalog
    options = f"READ_WRITE, STORAGE_VERSION {literal(version).text}"
    session.run(Sql(f"ATTACH {literal(str(file)).text} AS {name} ({options})"))
    try:
        yield name
    finally:
        session.use(own, "main")
        session.run(Sql(f"DETACH {name}"))


def copy_database(
    session: Session, source: str, target: str, prune: Callable[[], None] = lambda: None
) -> None:
    """Within a transaction. `prune` may drop tables of the target before they get their rows."""
    session.run(Sql(f"COPY FROM DATABASE {quote(source)} TO {quote(target)} (SCHEMA)"))
    prune()
    tables = {
        (it["schema_name"], it["table_name"].lower()): it
        for it in session.records("storage/tables_to_copy", catalog=target)
    }
    referenced = {
        place: {(place[0], key["table"].lower()) for key in table["foreign_keys"]} - {place}
        for place, table in tables.items()
    }
    for place in TopologicalSorter(referenced).static_order():
        _copy_rows(session, quote((source, *place)), quote((target, *place)), tables[place])


def _copy_rows(session: Session, source: str, target: str, table: dict[str, Any]) -> None:
    insert = f"INSERT INTO {target} SELECT {quote(table['columns'])} FROM {source}"
    own_keys = [it for it in table["foreign_keys"] if it["table"] == table["table_name"]]
    if not own_keys:
        session.run(Sql(insert))
        return
    # A row can only refer to one that an earlier statement has inserted.
    can_go_in = " AND ".join(
        f"({' OR '.join(f'{quote(column)} IS NULL' for column in key['columns'])} "
        f"OR ({quote(key['columns'])}) IN (SELECT {quote(key['targets'])} FROM {target}))"
        for key in own_keys
    )
    waiting = f"CREATE OR REPLACE TEMP TABLE waiting_rows AS SELECT rowid AS id FROM {source}"
    ready = f"SELECT rowid AS id FROM {source} WHERE rowid IN (FROM waiting_rows) AND {can_go_in}"
    session.run(Sql(waiting))
    while session.count("waiting_rows"):
        if not session.column(Sql(f"CREATE OR REPLACE TEMP TABLE ready_rows AS {ready}"))[0]:
            raise StorageError(f"Rows of {source} refer to each other, so it cannot be copied.")
        session.run(Sql(f"{insert} WHERE rowid IN (FROM ready_rows)"))
        session.run(Sql("DELETE FROM waiting_rows WHERE id IN (FROM ready_rows)"))


def rewrite(session: Session, path: Path, version: str, prune: Callable[[str], None]) -> None:
    """Put a copy of the session's database in the place of its file, or else change nothing.

    `prune` is given the name of the copy, as in `copy_database`.
    """

    def state() -> list[tuple[int, int]]:
        files = (it.stat() for it in (path, Path(f"{path}.wal")) if it.exists())
        return [(it.st_size, it.st_mtime_ns) for it in files]

    catalog = session.catalog
    with file_faults(path), drafts_in(path.parent) as drafts:
        session.run(Sql(f"CHECKPOINT {quote(catalog)}"))
        before, draft = state(), drafts / path.name
        with attached(session, draft, version) as copy:
            with session.transaction():
                copy_database(session, catalog, copy, lambda: prune(copy))
            session.run(Sql(f"CHECKPOINT {copy}"))
        if state() != before:
            raise StorageError(f"Another thread wrote to {path} while it was copied. Try again.")
        # While the old file is held, no other program can begin to write to it. Not every system
        # can replace a file that is open, but those cannot replace one that another has opened.
        with suppress(PermissionError):
            put_in_place(draft, path, None)
        with _detached(session, path):
            if draft.exists():
                put_in_place(draft, path, None)


@contextmanager
def _detached(session: Session, path: Path) -> Iterator[None]:
    """The database in use cannot be detached, so an empty one is used meanwhile."""
    database, aside = quote(session.catalog), f"infixdb_{uuid4().hex}"
    session.run(Sql(f"ATTACH ':memory:' AS {aside}; USE {aside}; DETACH {database}"))
    try:
        yield
    finally:
        attach = f"ATTACH {literal(str(path)).text} AS {database}"
        once_unread(path, lambda: session.cursor.execute(attach))
        session.run(Sql(f"USE {database}.main; DETACH {aside}"))

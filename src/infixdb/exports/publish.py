"""Publishing a log, or its whole database, as a DuckDB file for dashboards.

The copy is renamed over the old one, so a reader keeps the old data until it opens the file again.
It is written in one transaction, so that it has one checkpoint, and any change adds another.
"""

import logging
import shutil
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb

from infixdb.errors import StorageError
from infixdb.exports.catalog import rows_of
from infixdb.exports.columns import holds
from infixdb.exports.ownership import Sample, owner_of, refuse_sources, require_own, telling_rows
from infixdb.exports.redaction import REDACTED_TABLES, redacted
from infixdb.steps.functions import store_macros
from infixdb.steps.layout import create_tables, declared, migrate_logs, show_resources
from infixdb.storage.altering import widen
from infixdb.storage.copying import attached, copy_database
from infixdb.storage.database import STORAGE_VERSION, connect
from infixdb.storage.faults import is_in_use
from infixdb.storage.files import drafts_in, replacing
from infixdb.storage.parquet_views import parquet_views
from infixdb.storage.schema import Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.tables import MARK, Table
from infixdb.storage.templates import Slot, Sql, literal, quote, render

logger = logging.getLogger(__name__)

# Where each of the two headers of a DuckDB file counts the checkpoints that have changed it.
_CHECKPOINT_COUNTS = struct.Struct("<4104xQ4088xQ")

_CONTENTS = Sql("""
    SELECT schema_name, table_name, estimated_size
    FROM duckdb_tables() WHERE database_name = current_database()
    UNION ALL
    SELECT schema_name, view_name, NULL FROM duckdb_views() WHERE database_name = current_database()
""")


def publish(store: Store, path: Path, *, whole_database: bool) -> None:
    """Copy the log and the stored macros or, with `whole_database`, all that the database has."""
    with store.session() as session:
        if store.file() == path.resolve():
            raise StorageError(f"{path} is the database itself. Give the copy another name.")
        is_replaceable = partial(_is_replaceable, store, whole_database=whole_database)
        with replacing(path, is_replaceable, store.file()) as draft:
            logger.info("Copying the %s", "database" if whole_database else "log")
            owner = owner_of(store, path, whole_database=whole_database)
            with ExitStack() as held:
                if whole_database:
                    # What is redacted stays in a file's free blocks, so that file is copied again.
                    aside = Path(f"{draft}.all")
                    stage = held.enter_context(attached(session, aside, STORAGE_VERSION))
                    _copy_database(session, store, stage)
                copy = held.enter_context(attached(session, draft, STORAGE_VERSION))
                with session.transaction():
                    if whole_database:
                        copy_database(session, stage, copy)
                    else:
                        _copy_log(session, store, copy)
                    _list_contents(session, copy, owner)
                session.run(Sql(f"CHECKPOINT {copy}"))
    if not whole_database and len(store.logs()) > 1:
        logger.info("The copy holds the log %s alone. --whole-database copies all.", store.name)


def _copy_log(session: Session, store: Store, copy: str) -> None:
    ours = Schema(session).ours()
    session.run(Sql(f"CREATE SCHEMA IF NOT EXISTS {quote((copy, store.name))}"))
    session.use(copy, store.name)
    for table in declared().values():
        if table.kind == "TABLE" and table.name in ours:
            _copy_table(session, store, table)
    create_tables(Schema(session))
    show_resources(session)
    store_macros(session, default_log=store.name)


def _copy_database(session: Session, store: Store, copy: str) -> None:
    try:
        with session.transaction():
            copy_database(session, store.database, copy)
    except duckdb.InvalidInputException as error:
        raise StorageError(
            f"A copy has to open in DuckDB {STORAGE_VERSION}. {str(error).split(' (database')[0]}. "
            "Make such columns JSON, or publish without --whole-database."
        ) from error
    migrate_logs(replace(store, catalog=copy, original=None))
    with session.transaction():
        for name in store.logs():
            session.use(copy, name)
            # A log that was loaded on a cluster has views of files, which the copy has to outlive.
            for table in {*parquet_views(session), *REDACTED_TABLES}:
                Schema(session).drop([table])
                _copy_table(session, replace(store, name=name), declared()[table])


def _copy_table(session: Session, log: Store, table: Table) -> None:
    """Make one of the log's tables in the current schema, with the columns that it has there."""
    session.run(table.definition())
    name, columns = quote(table.name), columns_of(session, table.name, (log.catalog, log.name))
    for column in table.columns.keys() - {it.name for it in columns}:
        session.run(Sql(f"ALTER TABLE {name} DROP COLUMN {quote(column)}"))
    added = [it._replace(type=_for_old_clients(it.type)) for it in columns]
    widen(session, table.name, [it for it in added if it.name not in table.columns])
    session.run(Sql(f"INSERT INTO {name} BY NAME {redacted(log, table.name).text}"))


def _for_old_clients(kind: str) -> str:
    """DuckDB 1.4 has no such types."""
    return "JSON" if holds(kind, "VARIANT") else "VARCHAR" if holds(kind, "GEOMETRY") else kind


def _list_contents(session: Session, copy: str, owner: str) -> None:
    session.use(copy, "main")
    contents: list[Slot] = []
    for schema, table, size in _contents(session):
        # DuckDB's own figure leaves out rows that are not yet committed.
        count = "NULL" if size is None else f"(SELECT count(*) FROM {quote((copy, schema, table))})"
        contents.append(Sql(f"({literal(schema).text}, {literal(table).text}, {count})"))
    comment = literal(f"{MARK}One row per table and view that this copy was published with.")
    session.run(
        render("exports/published", contents=contents, owner=literal(owner), comment=comment)
    )


def _contents(session: Session) -> list[tuple[str, str, int | None]]:
    return session.query(_CONTENTS).filter("table_name <> 'infixdb_published'").fetchall()


def _is_replaceable(store: Store, path: Path, *, whole_database: bool) -> bool:
    """False unless the file is a published copy. One that has to stay is refused with a reason."""
    refuse_sources(store, [path])
    with ExitStack() as held:
        try:
            session = held.enter_context(_reading(path))
            listed = rows_of(session, "infixdb_published").pl()
        except (duckdb.Error, StorageError):
            return False
        contents = {(schema, table): size for schema, table, size in _contents(session)}
        if _was_written_to(path) or contents != {row[:2]: row[2] for row in listed.rows()}:
            raise StorageError(
                f"{path} has been changed since it was published, so it will not be replaced. "
                "Move it, or choose another name."
            )

        def sample() -> Sample | None:
            if (store.name, "events") not in contents:
                return None
            session.use("published", store.name)
            return "events", telling_rows(rows_of(session, "events"))

        owner = listed["owner"][0] if "owner" in listed.columns else None
        require_own(store, path, owner, sample, [owner_of(store, path, whole_database=True)])
    if not whole_database and any(
        schema != store.name or table not in declared() for schema, table in contents
    ):
        raise StorageError(
            f"{path} holds more than the log {store.name!r}, so it will not be replaced. Publish "
            "all of it again with --whole-database, or remove it."
        )
    return True


def _was_written_to(path: Path) -> bool:
    """A copy is published at its first checkpoint. Any change is in a later one, or awaits it."""
    with path.open("rb") as file:
        checkpoints = max(_CHECKPOINT_COUNTS.unpack(file.read(_CHECKPOINT_COUNTS.size)))
    return checkpoints > 1 or path.with_name(f"{path.name}.wal").exists()


@contextmanager
def _reading(path: Path) -> Iterator[Session]:
    with ExitStack() as held, Session(connect(held)) as session:

        def attach(file: Path) -> None:
            quoted = literal(str(file)).text
            session.run(Sql(f"ATTACH {quoted} AS published (TYPE duckdb, READ_ONLY)"))

        try:
            attach(path)
        # A client that connects with its defaults locks out readers, even if it never writes.
        except duckdb.Error as error:
            if not is_in_use(error) and "already attached" not in str(error):
                raise
            attach(shutil.copyfile(path, held.enter_context(drafts_in(path.parent)) / path.name))
        session.use("published", "main")
        yield session

"""A database in memory that stands in for a read-only one, so that its logs can be migrated."""

from collections.abc import Callable
from dataclasses import replace
from hashlib import blake2b

import duckdb

from infixdb.storage.schema import Relation, Schema, columns_of
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, quote

# Of our tables, these are not copied. Like the user's own, they are read where they are.
_LARGE = ("events", "activity_instances")
_SCHEMAS = Sql("SELECT schema_name FROM duckdb_schemas() WHERE database_name = $catalog")


def stand_in(store: Store, migrate: Callable[[Store], None]) -> Store:
    """It lasts as long as the connection, and is made again once any step has run on the file."""
    with store.cursor() as session:
        steps = [session.rows(_steps_of(store.catalog, log)) for log in store.logs()]
        state = ascii((store.catalog, steps)).encode()
        copy = replace(store, catalog=f"infixdb_{blake2b(state, digest_size=8).hexdigest()}")
        if not session.column(_SCHEMAS, catalog=copy.catalog):
            session.run(Sql(f"ATTACH ':memory:' AS {copy.catalog} (READ_WRITE)"))
            try:
                for schema in session.column(_SCHEMAS, catalog=store.catalog):
                    _copy_schema(store, replace(copy, name=schema))
                migrate(copy)
            except BaseException:
                session.run(Sql(f"DETACH {copy.catalog}"))
                raise
    return replace(copy, original=store.catalog)


def _steps_of(catalog: str, log: str) -> Sql:
    return Sql(f"SELECT step, epoch_us(run_at) FROM {quote((catalog, log, 'runs'))} ORDER BY step")


def _copy_schema(store: Store, copy: Store) -> None:
    with replace(store, name=copy.name).session() as session:
        relations = Schema(session).relations.values()
        session.run(Sql(f"CREATE SCHEMA IF NOT EXISTS {quote((copy.catalog, copy.name))}"))
        session.use(copy.catalog, copy.name)
        for relation in relations:
            try:
                _copy_relation(session, (store.catalog, copy.name), relation)
            except duckdb.Error:
                if relation.is_ours:
                    raise  # A view of the user's may well be broken, and is then left out.


def _copy_relation(session: Session, place: tuple[str, str], relation: Relation) -> None:
    name = relation.name
    is_copied = relation.is_ours and relation.kind == "TABLE" and name not in _LARGE
    kind = "TABLE" if is_copied else "VIEW"
    session.run(Sql(f"CREATE {kind} {quote(name)} AS FROM {quote((*place, name))}"))
    session.comment(kind, name, relation.comment)
    if is_copied or name in _LARGE:
        for column in columns_of(session, name, place):
            session.comment("COLUMN", (name, column.name), column.comment)

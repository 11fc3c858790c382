"""Checks side by side, each under its name.

All fill the same tables, which show the last, and leave what they found broken in one more. In
`runs` the last is "check", and each other one is "check/NAME".
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from infixdb.storage import runs
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql

LAST = "check"
OTHER = "check/"


def name_of(command: str, options: Mapping[str, Any]) -> str:
    if name := options.get("name"):
        return str(name)
    if isinstance(rules := options.get("rules"), str | PathLike):
        return Path(rules).stem
    return "rules" if rules is not None else "skeleton" if command == "check" else command


def stored(session: Session) -> dict[str, runs.Record]:
    """By name, the latest last."""
    found = (it for it in runs.records(session) if it.step == LAST or it.step.startswith(OTHER))
    return {name_of(str(it.command), it.options or {}): it for it in found}


def make_way_for(session: Session, name: str) -> None:
    """The last check becomes one of the others, and any of this name goes."""
    for other, record in stored(session).items():
        if other == name:
            runs.forget(session, record.step)
        elif record.step == LAST:
            runs.rename(session, LAST, OTHER + other)


def keep_violations(session: Session, name: str) -> None:
    """Those in the tables of the last check."""
    schema = Schema(session)
    schema.require_free(tables_in("checks"))
    schema.create(tables_in("checks"))
    remove_violations(session, name)
    session.run("checks/keep", name=name)


def remove_violations(session: Session, name: str) -> None:
    if "infixdb_broken_rules" in Schema(session).ours():
        session.run(Sql("DELETE FROM infixdb_broken_rules WHERE check_name = $name"), name=name)


@contextmanager
def sparing_the_last(session: Session, step: str) -> Iterator[None]:
    """If this step is one of the other checks, it leaves the tables as it found them."""
    ours = Schema(session).ours() if step.startswith(OTHER) else {}
    tables = [it.name for it in tables_in(LAST) if it.kind == "TABLE" and it.name in ours]
    for table in tables:
        session.run(Sql(f"CREATE TEMP TABLE spared_{table} AS FROM {table}"))
    yield
    for table in tables:
        session.run(Sql(f"TRUNCATE {table}; INSERT INTO {table} FROM spared_{table}"))

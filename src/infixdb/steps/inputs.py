"""Which results a step reads: those that it declares, and those that its conditions name."""

import re
from collections.abc import Iterable

import duckdb

from infixdb.steps import checks
from infixdb.steps.layout import tables_by_step
from infixdb.storage import runs
from infixdb.storage.schema import OUTCOME, Schema, columns_of, logs_in
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_NAME = re.compile(r'"((?:[^"]|"")*)"|(\w+)')
_OWN_VIEWS = Sql("SELECT lower(view_name), sql FROM duckdb_views() WHERE database_name = $catalog")


def read_by(session: Session, conditions: Iterable[str | None]) -> set[tuple[str, str]]:
    """The log and step of each result that some SQL on the session's log names.

    A name that merely looks like one of our tables counts too, which errs on the safe side.
    """
    texts = list(filter(None, conditions))
    if not texts:
        return set()
    steps = {table.name: step for step, tables in tables_by_step().items() for table in tables}
    logs = {log.lower(): log for log in logs_in(session, session.catalog)}
    views = dict(session.rows(_OWN_VIEWS, catalog=session.catalog))
    columns = {it.name.lower(): it for it in (OUTCOME, *columns_of(session, "cases"))}
    found = set()
    for text in texts:  # The text of each of the user's views that one names joins them.
        names = _names_in(text)
        for before, name in zip(["", *names], names, strict=False):
            with session.using(logs.get(before, session.log)):
                if columns.get(name) == OUTCOME:
                    found.add((session.log, steps["case_outcomes"]))
                elif name in columns:
                    continue
                elif name in steps and name in Schema(session).ours():
                    found.add((session.log, steps[name]))
                    if name == "check_violations":
                        found |= {(session.log, it.step) for it in checks.stored(session).values()}
                elif name in views:
                    texts.append(views.pop(name))
    return found


def require_read_by(session: Session, *conditions: str | None, but: str | None = None) -> None:
    """A condition on results that are not there would silently hold for no case."""
    for log, step in read_by(session, conditions) - {(session.log, but)}:
        with session.using(log):
            runs.require(session, step)


def _names_in(sql: str) -> list[str]:
    """In lower case, and without what strings and comments hold."""
    kinds, text = (duckdb.token_type.identifier, duckdb.token_type.keyword), sql.encode()
    # The positions count bytes.
    tokens = (
        text[start:].decode(errors="ignore") for start, it in duckdb.tokenize(sql) if it in kinds
    )
    names = (name[2] or name[1].replace('""', '"') for name in map(_NAME.match, tokens) if name)
    return [name.lower() for name in names]

"""Learning a skeleton from a log, storing it, and reading it back."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from infixdb.errors import LimitError, OptionError
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.settings import Settings
from infixdb.storage.database import storage_faults
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql

logger = logging.getLogger(__name__)

_RULE_COLUMNS = ("relation", "source", "target", "confidence")


def discover(store: Store, **options: Any) -> Skeleton:
    """Learn the skeleton and store it. `options` are those of `Settings.of`."""
    settings = Settings.of(**options)
    with store.step("skeleton", **settings.values()) as session:
        skeleton = _learn(session, settings)
        session.register(discovered_activities=skeleton.activities, discovered_rules=skeleton.rules)
        session.run(Sql("INSERT INTO skeleton_activities BY NAME FROM discovered_activities"))
        session.run(Sql("INSERT INTO skeleton_relations BY NAME FROM discovered_rules"))
    return skeleton


def learn(store: Store, **options: Any) -> Skeleton:
    """Like `discover`, but store nothing, so that a read-only database will do."""
    with storage_faults(store.catalog), store.session() as session:
        return _learn(session, Settings.of(**options))


def stored(store: Store) -> Skeleton:
    """The skeleton that was last discovered for this log."""
    settings = Settings.of(**store.require("skeleton"))
    with store.session() as session:
        activities = session.query(Sql("FROM skeleton_activities ORDER BY activity")).pl()
        return Skeleton(activities, session.query(Sql("FROM skeleton_relations")).pl(), settings)


@contextmanager
def activity_limit() -> Iterator[None]:
    """Pass on a refusal that is in the SQL, so that the macro has it too."""
    try:
        yield
    except duckdb.Error as error:
        if refusal := re.search("(Option|Limit)Error: (.*)", str(error)):
            raise (OptionError if refusal[1] == "Option" else LimitError)(refusal[2]) from error
        raise


def _learn(session: Session, settings: Settings) -> Skeleton:
    logger.info("Discovering the log skeleton")
    with activity_limit():
        rows = session.query("skeleton/discover", **settings.values()).pl()
    return Skeleton(
        rows.drop(_RULE_COLUMNS).drop_nulls("activity"),
        rows.select(_RULE_COLUMNS).drop_nulls("relation"),
        settings,
    )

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

logger = logging.getLogger(__name__)

_RULE_COLUMNS = ("relation", "source", "target", "confidence")


def discover(store: Store, **options: Any) -> Skeleton:
    """Learn the skeleton and store it. `options` are those of `Settings.of`."""
    settings = Settings.of(**options)
    with store.step("skeleton", **settings.values()) as session:
        skeleton = _learn(session, settings)
        session.register(discovered_activities=skeleton.activities, discovered_rules=skeleton.rules)
        session.run("skeleton/store")
    return skeleton


def learn(store: Store, **options: Any) -> Skeleton:
    """Like `discover`, but store nothing, so that a read-only database will do."""
    with storage_faults(store.catalog), store.session() as session:
        return _learn(session, Settings.of(**options))


def stored(store: Store) -> Skeleton:
    """The skeleton that was last discovered for this log."""
    settings = Settings.of(**store.require("skeleton"))
    with store.session() as session:
        activities = session.query("skeleton/stored_activities").pl()
        return Skeleton(activities, session.query("skeleton/stored_rules").pl(), settings)


@contextmanager
def activity_limit() -> Iterator[None]:
    """Pass on the refusal in alphabet.sql, which is there so that the macro has it too."""
    try:
        yield
    except duckdb.Error as error:
        if refusal := re.search("A log skeleton takes at most .*", str(error)):
            raise LimitError(refusal[0]) from error
        raise


def _learn(session: Session, settings: Settings) -> Skeleton:
    logger.info("Discovering the log skeleton")
    if settings != Settings(settings.noise):
        spellings = session.query("skeleton/names", **settings.values()).fetchall()
        settings.require_activities(dict(spellings))
    with activity_limit():
        rows = session.query("skeleton/discover", **settings.values()).pl()
    if rows.is_empty() and (settings.required or settings.forbidden):
        raise OptionError(
            f"No case is left to learn from ({settings}). Require or forbid fewer activities."
        )
    return Skeleton(
        rows.drop(_RULE_COLUMNS).drop_nulls("activity"),
        rows.select(_RULE_COLUMNS).drop_nulls("relation"),
        settings,
    )

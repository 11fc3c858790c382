"""Learning a skeleton from a log, and reading a stored one back."""

import logging

from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.settings import Settings
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

logger = logging.getLogger(__name__)

_RULE_COLUMNS = ("relation", "source", "target", "confidence")


def learn(session: Session, settings: Settings) -> Skeleton:
    logger.info("Discovering the log skeleton")
    rows = session.query("skeleton/discover", options=vars(settings)).pl()
    return Skeleton(
        rows.drop(_RULE_COLUMNS).drop_nulls("activity"),
        rows.select(_RULE_COLUMNS).drop_nulls("relation"),
        settings,
    )


def stored(session: Session) -> Skeleton:
    settings = Settings.taken_from(runs.require(session, "skeleton"))
    activities = session.query(Sql("FROM skeleton_activities ORDER BY activity")).pl()
    return Skeleton(activities, session.query(Sql("FROM skeleton_relations")).pl(), settings)

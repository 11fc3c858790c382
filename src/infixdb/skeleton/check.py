"""Checking the cases of a log against a stored skeleton."""

import logging

import polars as pl

from infixdb.skeleton import sentences
from infixdb.skeleton.discover import activity_limit, stored
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql

logger = logging.getLogger(__name__)


def check(store: Store, against: Store) -> pl.DataFrame:
    """Fill `conformance`, which is returned, and `violations`.

    The skeleton travels as data, so `against` may be a log of any database.
    """
    skeleton = stored(against)
    settings = skeleton.settings
    logger.info("Checking the cases against the skeleton")
    with (
        activity_limit(),
        store.step("check", against=against.name_in(store), skeleton=settings.values()) as session,
    ):
        session.register(
            model_activities=skeleton.activities,
            model_rules=skeleton.rules,
            wording=sentences.wording(settings),
        )
        session.run(
            "skeleton/check",
            **settings.values(),
            boundaries=sentences.boundaries(settings),
            by_strength=sentences.BY_STRENGTH,
        )
        conformance: pl.DataFrame = session.query(Sql("FROM conformance ORDER BY case_id")).pl()
    return conformance

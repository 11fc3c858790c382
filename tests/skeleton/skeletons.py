"""Skeletons of a log that is to stay as it is."""

from infixdb.skeleton import discover
from infixdb.skeleton.settings import Settings


def learn(store, **options):
    with store.session() as session:
        discover.prepare(session, settings := Settings(**options))
        return discover.learn(session, settings)


def stored(store):
    with store.session() as session:
        return discover.stored(session)

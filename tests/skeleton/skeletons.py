"""Skeletons of a log that is to stay as it is."""

from infixdb.skeleton import discover
from infixdb.skeleton.settings import Settings


def learn(store, **options):
    with store.session() as session:
        return discover.learn(session, Settings(**options))


def stored(store):
    with store.session() as session:
        return discover.stored(session)

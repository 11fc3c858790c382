"""A log as a skeleton sees it: filtered, split, and with [start] and [end]."""

from infixdb.skeleton.settings import Settings
from infixdb.storage.session import Session
from infixdb.storage.templates import render


def make_traces(session: Session, settings: Settings) -> None:
    stage = "split_traces" if settings.split else "unsplit_traces"
    session.run(render("skeleton/begin", traces=stage), options=vars(settings))

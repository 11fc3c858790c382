"""The log that the explorer shows, and what it has worked out without storing it."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from infixdb.analysis.contrast import leading
from infixdb.analysis.findings import Contrast
from infixdb.mining.options import MiningOptions
from infixdb.report.contents import overview
from infixdb.skeleton import discover
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.settings import Settings
from infixdb.steps.current import run_step
from infixdb.steps.mining import mine
from infixdb.steps.trial import trial_log
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.udfs.registry import register_for
from infixdb.variants.stored import activities_of

KEPT_MININGS = 3
KEPT_SKELETONS = 4


@dataclass
class Mining:
    """One set of patterns: the stored one, or one in a trial log."""

    store: Store
    is_stored: bool

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.store.require("mine")

    @cached_property
    def contrast(self) -> Contrast | None:
        with self.store.session() as session:
            return leading(session, with_case_data=True)


class Workspace:
    """Not safe for threads: the app answers one request at a time."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.overview = overview(store, variants=5, with_case_data=True)
        with store.session() as session:
            self.activities = activities_of(session)
        self._console = store.session()
        register_for(self._console.cursor, store)
        self.skeleton = lru_cache(KEPT_SKELETONS)(self._skeleton)
        self.stored_skeleton_settings = Settings.among(store.settings("skeleton") or {})
        self._stored = Mining(store, is_stored=True) if store.settings("mine") else None
        self._mined: dict[MiningOptions, tuple[Mining, ExitStack]] = {}

    def mining(self, options: MiningOptions | None) -> Mining:
        """Without options, the stored patterns, or else those that `analyze` would find."""
        if options is None and self._stored:
            return self._stored
        options = options or MiningOptions()
        latest = self._mined.pop(options) if options in self._mined else self._mine(options)
        self._mined[options] = latest
        self._keep_latest(KEPT_MININGS)
        return self._mined[options][0]

    def searching(self, store: Store) -> Session:
        """A session on this log or a trial one, with `contains_infix`. It stays open."""
        self._console.use(store.catalog, store.name)
        return self._console

    def close(self) -> None:
        self._console.cursor.close()
        self._keep_latest(0)

    def _mine(self, options: MiningOptions) -> tuple[Mining, ExitStack]:
        with ExitStack() as cleanup:
            trial = cleanup.enter_context(trial_log(self.store))
            run_step(trial, mine, replace(options, readable=True))
            return Mining(trial, is_stored=False), cleanup.pop_all()

    def _keep_latest(self, count: int) -> None:
        while len(self._mined) > count:
            _, cleanup = self._mined.pop(next(iter(self._mined)))
            cleanup.close()

    def _skeleton(self, settings: Settings) -> Skeleton:
        with self.store.session() as session:
            if settings == self.stored_skeleton_settings and self.store.settings("skeleton"):
                return discover.stored(session)
            return discover.learn(session, settings)

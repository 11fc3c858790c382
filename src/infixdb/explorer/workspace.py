"""The log that the explorer shows, and what it has worked out without storing it."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from infixdb.analysis.contrast import leading
from infixdb.analysis.findings import Contrast
from infixdb.mining.options import MiningOptions
from infixdb.mining.step import mine
from infixdb.report.contents import overview
from infixdb.report.scratch import scratch_log
from infixdb.skeleton import discover
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.settings import Settings
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql
from infixdb.udfs.registry import register

KEPT_MININGS = 3
KEPT_SKELETONS = 4


@dataclass
class Mining:
    """One set of patterns: the stored one, or one in a scratch log."""

    store: Store
    is_stored: bool

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.store.require("mine")

    @cached_property
    def contrast(self) -> Contrast | None:
        return leading(self.store, with_case_data=True)


class Workspace:
    """Not safe for threads: the app answers one request at a time."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.overview = overview(store, variants=5, with_case_data=True)
        with store.session() as session:
            names = session.query(Sql("SELECT DISTINCT activity FROM order_instances")).fetchall()
        self.activities: list[str] = sorted(name for (name,) in names)
        self._console = store.session()
        register(self._console.cursor)
        self.skeleton = lru_cache(KEPT_SKELETONS)(self._skeleton)
        self.stored_skeleton_settings = Settings.of(**store.settings("skeleton") or {})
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
        """A session on this log or a scratch one, with `contains_infix`. It stays open."""
        self._console.use(store.catalog, store.name)
        return self._console

    def close(self) -> None:
        self._console.cursor.close()
        self._keep_latest(0)

    def _mine(self, options: MiningOptions) -> tuple[Mining, ExitStack]:
        with ExitStack() as cleanup:
            scratch = cleanup.enter_context(scratch_log(self.store))
            mine(scratch, options, readable=True)
            return Mining(scratch, is_stored=False), cleanup.pop_all()

    def _keep_latest(self, count: int) -> None:
        while len(self._mined) > count:
            _, cleanup = self._mined.pop(next(iter(self._mined)))
            cleanup.close()

    def _skeleton(self, settings: Settings) -> Skeleton:
        if settings == self.stored_skeleton_settings and self.store.settings("skeleton"):
            return discover.stored(self.store)
        return discover.learn(self.store, **settings.values())

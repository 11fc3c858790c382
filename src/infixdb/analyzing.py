"""The main job: a load, the usual steps, and a report."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from infixdb.analysis.options import ContrastOptions
from infixdb.errors import InfixError, LimitError
from infixdb.log import Log
from infixdb.mining.options import MiningOptions
from infixdb.options import Options
from infixdb.skeleton.settings import Settings
from infixdb.steps import loading
from infixdb.steps.current import run_steps
from infixdb.steps.load_options import AnalyzeOptions
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

_RESULTS = {"mine": "patterns", "contrast": "findings", "skeleton": "rules"}


class Analysis:
    def __init__(self, source: object, options: AnalyzeOptions) -> None:
        self.source, self.options = source, options
        self.mining = MiningOptions.taken_from(vars(options))
        self.of_patterns: dict[str, Options] = {
            "mine": replace(self.mining, readable=True),
            "contrast": ContrastOptions(),
        }
        self.of_rules = {"skeleton": replace(Settings.taken_from(vars(options)), closed_only=True)}
        self.failures: dict[str, InfixError] = {}
        self.ready: dict[str, Any] | None = None

    def fill(self, store: Store) -> None:
        """Nobody sees a new database yet, so its steps need not share the load's transaction."""
        wanted = self.of_patterns | self.of_rules
        at_once = {} if store.is_new else wanted
        self.failures = loading.load(store, self.source, self.options, at_once, _import_ahead)
        if at_once:
            return
        # Side by side, their memory would add up.
        if self.options.memory_limit or self.options.threads == 1:
            self.failures = run_steps(store, wanted)
            return
        with ThreadPoolExecutor(1) as background:
            rules = background.submit(self._learn_rules, store)
            self.failures = run_steps(store, self.of_patterns) | rules.result()

    def finish(self, log: Log) -> None:
        """Past a limit, or with durations that do not differ, there is still much to say."""
        from infixdb.report.contents import report_beside
        from infixdb.report.report import write_report

        for step, error in self.failures.items():
            is_past_limit = isinstance(error, LimitError)
            if step == "skeleton" and (totals := log.totals())["open_cases"] == totals["cases"]:
                logger.warning("There are no rules, since no case is closed.")
            elif is_past_limit and (step != "mine" or self.mining == MiningOptions()):
                logger.warning("There are no %s. %s", _RESULTS[step], error)
            elif step != "contrast":
                raise error
        if output := self.options.output or report_beside(log.store):
            write_report(log.store, output, ready=self.ready)

    def _learn_rules(self, store: Store) -> dict[str, InfixError]:
        from infixdb.report.report import rules_and_maps

        failures = run_steps(store, self.of_rules)
        if self.options.output or store.file():
            # The report will meet the error again, once the database is in its place.
            with suppress(InfixError):
                self.ready = rules_and_maps(store)
        return failures


def _import_ahead() -> None:
    import_module("infixdb.mining.threshold")
    import_module("infixdb.report.report").prepare()

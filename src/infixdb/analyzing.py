"""The main job: a load, the usual steps, and a report."""

import logging
from dataclasses import replace

from infixdb.analysis.options import ContrastOptions
from infixdb.errors import InfixError, LimitError
from infixdb.log import Log
from infixdb.mining.options import MiningOptions
from infixdb.skeleton.settings import Settings
from infixdb.steps import loading
from infixdb.steps.load_options import AnalyzeOptions
from infixdb.steps.trends import TrendOptions
from infixdb.storage.store import Store
from infixdb.timing.options import CausesOptions

logger = logging.getLogger(__name__)

_RESULTS = {
    "mine": "patterns",
    "contrast": "findings",
    "skeleton": "rules",
    "causes": "causes",
    "trend": "trends",
}


class Analysis:
    def __init__(self, source: object, options: AnalyzeOptions) -> None:
        self.source, self.options = source, options
        self.mining = MiningOptions.taken_from(vars(options))
        self.failures: dict[str, InfixError] = {}

    def fill(self, store: Store) -> None:
        wanted = {
            "mine": replace(self.mining, readable=True),
            "contrast": ContrastOptions(),
            "skeleton": replace(Settings.taken_from(vars(self.options)), closed_only=True),
        }
        # If the user has run one of these, it runs again with their options.
        for name, options in {"causes": CausesOptions(), "trend": TrendOptions()}.items():
            if not (store.exists() and store.settings(name)):
                wanted[name] = options
        self.failures = loading.load(store, self.source, self.options, wanted)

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
            elif step not in ("contrast", "causes", "trend"):
                raise error
        if output := self.options.output or report_beside(log.store):
            write_report(log.store, output)

"""What `analyze` does with a log once it is loaded."""

import logging
from pathlib import Path

from infixdb.analysis.contrast import contrast_durations
from infixdb.cli import output, summaries
from infixdb.cli.contrast_summary import print_contrast
from infixdb.cli.skeleton_summary import print_skeleton
from infixdb.errors import LimitError
from infixdb.log import Log
from infixdb.mining.options import MiningOptions
from infixdb.mining.step import mine
from infixdb.report.contents import title_of
from infixdb.report.report import write_report
from infixdb.skeleton.settings import Settings

logger = logging.getLogger(__name__)


def analyze(
    log: Log, mining: MiningOptions, skeleton: Settings, database: Path, report: str | None
) -> None:
    patterns = rules = None
    try:
        patterns = mine(log.store, mining, readable=True)
        contrast_durations(log.store)
    except LimitError as error:
        if mining != MiningOptions():
            raise
        logger.warning("There are no patterns. %s", error)
    try:
        rules = log.skeleton(**vars(skeleton))
    except LimitError as error:
        logger.warning("There is no skeleton. %s", error)
    beside = database.with_name(Path(f"{title_of(log.store)}.html").name)
    written = write_report(log.store, report or beside)

    # Only now, so that a reader who stops early, such as `head`, cuts none of the work short.
    if patterns is not None:
        print_contrast(log.store, limit=3)
        summaries.print_patterns(log, patterns, limit=10)
    summaries.print_variants(log, limit=3)
    if rules is not None:
        print_skeleton(rules, limit=2)
    output.heading(f"The tables are in {database}, and the report is {written}")

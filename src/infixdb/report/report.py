"""One HTML file that needs no network, and is small enough to mail."""

import logging
from os import PathLike
from pathlib import Path
from typing import Any

from infixdb.analysis.contrast import leading
from infixdb.exports.files import replacing
from infixdb.pictures.chevrons import chevrons
from infixdb.report import contents
from infixdb.report.broken_rules import broken_rules
from infixdb.report.pages import environment
from infixdb.skeleton import discover
from infixdb.storage.store import Store

logger = logging.getLogger(__name__)

MARK = '<meta name="generator" content="infixdb report">'
MAX_VARIANTS = 10
MAX_PATTERNS = 500
MAX_NODES = 150
# The most text that the pictures of one table may take.
MAX_TABLE_CHARACTERS = 1_000_000


def write_report(store: Store, output: str | PathLike[str] | None = None) -> Path:
    """Write the report, by default to the working folder under the log's name."""
    path = Path(output or Path(f"{contents.title_of(store)}.html").name)
    with replacing(path, MARK) as draft:
        logger.info("Writing the report")
        draft.write_text(report_html(store), encoding="utf-8")
    return path


def report_html(store: Store) -> str:
    overview = contents.overview(store, variants=MAX_VARIANTS)
    mined = store.settings("mine")
    with store.session() as session:
        patterns = session.query("report/patterns", limit=MAX_PATTERNS).pl()
    skeleton = discover.stored(store) if store.settings("skeleton") else None
    return (
        environment()
        .get_template("report.html")
        .render(
            overview | {"variants": _drawn(overview["variants"], "variant")},
            contrast=leading(store),
            mining=mined and contents.mining_summary(mined, overview["totals"]["patterns"]),
            patterns=_drawn(contents.with_durations(store, patterns), "pattern"),
            skeleton=skeleton.draw() if skeleton and skeleton.case_count else None,
            broken=broken_rules(store, skeleton),
        )
    )


def _drawn(rows: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    """The first rows, each with the `steps` of its picture, for as long as there is room."""
    drawn, room = [], MAX_TABLE_CHARACTERS
    for row in rows:
        steps = chevrons(row[kind], is_pattern=kind == "pattern", max_nodes=MAX_NODES)
        room -= sum(len(step.__html__()) for step in steps)
        if room < 0:
            break
        drawn.append(row | {"steps": steps})
    return drawn

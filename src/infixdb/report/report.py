"""One HTML file that needs no network, and is small enough to mail."""

import logging
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from markupsafe import Markup

from infixdb.analysis.contrast import leading
from infixdb.errors import LimitError, OptionError
from infixdb.phrases import mining_summary
from infixdb.pictures.chevrons import chevrons
from infixdb.pictures.svg import Picture
from infixdb.report import contents
from infixdb.report.broken_rules import broken_rules
from infixdb.report.pages import environment
from infixdb.skeleton import discover
from infixdb.storage.files import replacing
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql
from infixdb.timing.options import MapOptions
from infixdb.timing.process_map import process_map
from infixdb.trends import trend

logger = logging.getLogger(__name__)

MARK = '<meta name="generator" content="infixdb report">'
MAX_VARIANTS = 10
MAX_PATTERNS = 500
MAX_NODES = 150
# The most text that the pictures of one table may take.
MAX_TABLE_CHARACTERS = 1_000_000


def write_report(
    store: Store, output: str | PathLike[str] | None = None, *, attributes: bool = False
) -> Path:
    """Write the report, by default to the working folder under the log's name."""
    path = Path(output or Path(f"{contents.title_of(store)}.html").name)
    with replacing(path, MARK, store.file()) as draft:
        logger.info("Writing the report")
        draft.write_text(report_html(store, attributes=attributes), encoding="utf-8")
    return path


def report_html(store: Store, *, attributes: bool = False) -> str:
    shown = _stored_results(store, attributes) | _rules(store) | _maps(store)
    shown["handover_map"] = attributes and _handover_map(store)
    return environment().get_template("report.html").render(shown, attributes=attributes)


def _rules(store: Store) -> dict[str, Any]:
    with store.session() as session:
        skeleton = discover.stored(session) if store.settings("skeleton") else None
    graph = skeleton.draw() if skeleton and skeleton.case_count else None
    return {"skeleton": graph, "broken": broken_rules(store, skeleton)}


def _maps(store: Store) -> dict[str, Any]:
    try:
        with store.session() as session:
            found = process_map(session, MapOptions())
            is_whole = len(found.activities) == found.activity_count
            by_waiting = None
            if found.total_waiting_seconds and is_whole:
                by_waiting = found.redrawn(show="waiting")
            elif found.total_waiting_seconds:
                by_waiting = process_map(session, MapOptions(show="waiting"))
    except LimitError as error:
        return {"frequency_map": None, "no_map": str(error)}
    return {"frequency_map": found.picture, "waiting_map": by_waiting and by_waiting.picture}


def _handover_map(store: Store) -> Picture | None:
    """A log without resources has none."""
    with store.session() as session, suppress(LimitError, OptionError):
        return process_map(session, MapOptions(of="resources")).picture
    return None


def _stored_results(store: Store, attributes: bool) -> dict[str, Any]:
    overview, mined = contents.overview(store, variants=MAX_VARIANTS), store.settings("mine")
    with store.session() as session:
        contrast, drawn = leading(session, with_case_data=attributes), []
        over_time = trend.stored(session)
        if mined:
            first = session.query(Sql("FROM patterns ORDER BY pattern_id")).limit(MAX_PATTERNS)
            drawn = _drawn(contents.with_durations(store, first.pl()), "pattern")
    activities = sorted({name for row in drawn for name in row["activities"]})
    return overview | {
        "contrast": contrast,
        "trend": over_time,
        "course": over_time and _course(over_time),
        "waits": contents.longest_waits(store),
        "variants": _drawn(overview["variants"], "variant"),
        "mining": mined and mining_summary(mined, overview["totals"]["patterns"]),
        "patterns": drawn,
        "activity_numbers": {name: number for number, name in enumerate(activities)},
    }


def _course(found: trend.Trend) -> list[tuple[str, list[str]]]:
    """The largest change, and then the later ones of the same thing, which may have undone it."""
    if found.changes.is_empty():
        return []
    lead = found.changes.row(0, named=True)
    same = found.changes.filter(kind=lead["kind"], item=lead["item"]).sort("change_time")
    since = same.filter(same["change_time"] >= lead["change_time"])
    return replace(found, changes=since).sentences()


def _drawn(rows: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    """The first rows, each with the `steps` of its picture, for as long as there is room."""
    drawn, room = [], MAX_TABLE_CHARACTERS
    for row in rows:
        pictures = chevrons(row[kind], is_pattern=kind == "pattern", max_nodes=MAX_NODES)
        steps = list(map(Markup, pictures))
        room -= sum(map(len, steps))
        if room < 0:
            break
        drawn.append(row | {"steps": steps})
    return drawn

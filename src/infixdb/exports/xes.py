"""A log as XES, which loads back to the same variants."""

import html
import logging
import re
from collections.abc import Iterator
from functools import partial
from math import ceil
from os import PathLike
from pathlib import Path

import polars as pl
from zlib_ng import gzip_ng

from infixdb.exports.attributes import KeyedColumn, case_attributes, event_attributes
from infixdb.exports.ownership import OWNER, Sample, owner_of, refuse_sources, require_own
from infixdb.storage.files import head_of, replacing
from infixdb.storage.store import Store
from infixdb.storage.templates import Slot, Sql, literal, quote, render

logger = logging.getLogger(__name__)

MARK = "<!-- Written by infixdb. -->"
_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
{MARK}
<!-- Owner: {{owner}} -->
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Lifecycle" prefix="lifecycle" uri="http://www.xes-standard.org/lifecycle.xesext"/>
<extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
<global scope="trace"><string key="concept:name" value="__INVALID__"/></global>
<global scope="event"><string key="concept:name" value="__INVALID__"/></global>
<classifier name="Activity" keys="concept:name"/>
"""
_NAMED_LINE = re.compile(r'<(trace|event)><string key="concept:name" value="([^"]*)"')
_BATCH_ROWS = 50_000
_BYTES_PER_EVENT = 400
# For each type of XES, those of DuckDB that it stands for. All others are strings.
_XES_TYPES = {
    "int": r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|DECIMAL\(\d+,0\)",
    "float": r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)",
    "boolean": "BOOLEAN",
    "date": r"DATE|TIMESTAMP[\w ]*",
}
# The Organizational extension defines these as strings.
_ORGANIZATIONAL_KEYS = ("org:resource", "org:role", "org:group")


def write_xes(store: Store, path: str | PathLike[str]) -> None:
    """Write a .xes file, or a .xes.gz one."""
    logger.info("Writing %s", path)
    is_packed = Path(path).suffix.lower() == ".gz"
    with (
        replacing(path, partial(_is_replaceable, store), store.file()) as draft,
        gzip_ng.open(draft, "wb", compresslevel=3) if is_packed else draft.open("wb") as file,
    ):
        file.write(_HEAD.format(owner=owner_of(store, Path(path))).encode())
        file.writelines(_traces(store))
        file.write(b"</log>\n")


def _is_replaceable(store: Store, path: Path) -> bool:
    """False unless infixdb wrote the file. One that has to stay is refused with a reason."""
    refuse_sources(store, [path])
    if MARK not in (head := head_of(path)):
        return False
    owner = OWNER.search(head)
    require_own(store, path, owner and owner[0], lambda: _sample(path))
    return True


def _sample(path: Path) -> Sample | None:
    """The activities of each case in a file of ours, which has a line per trace and event."""
    case_id, found = None, set()
    opened = gzip_ng.open if path.suffix.lower() == ".gz" else open
    with opened(path, "rt", encoding="utf-8", errors="replace") as lines:
        for named in filter(None, map(_NAMED_LINE.match, lines)):
            # A sample lacks leading apostrophes, since CSV adds some.
            name = html.unescape(named[2]).lstrip("'")
            if named[1] == "trace":
                case_id = name
            else:
                found.add((case_id, name))
    rows = pl.DataFrame(list(found), ["case_id", "activity"], orient="row")
    return ("events", rows) if found else None


def _traces(store: Store) -> Iterator[bytes]:
    loaded, ordering = store.require("load"), store.require("variants")
    is_timed = loaded["layout"] != "sequence"
    if granularity := ordering["granularity"]:
        logger.warning(
            "The file keeps the exact times. For the same variants, load it with "
            "--granularity %s --time-zone %s.",
            granularity,
            loaded["time_zone"],
        )
    with store.session() as session:
        session.run("exports/xes_macros")
        needs = session.row("exports/xes_needs", is_timed=is_timed)
        breaks_ties = ordering["order_by"] is not None
        is_strict = ordering["back_to_back"] == "concurrent"
        # By default, loading orders the times as they are. A granularity is given again.
        moves_times = (breaks_ties or is_strict or needs["has_bare_dates"]) and not granularity
        query = render(
            "exports/xes",
            case_attributes=_as_xml("cases", case_attributes(session)),
            event_attributes=_as_xml(
                "events", event_attributes(session, loaded, is_timed=is_timed)
            ),
        )
        cases, events = (len(session.cursor.table(name)) for name in ("cases", "events"))
        # Another pass over the tables costs less than spilling the joins and sorts.
        size = ceil(cases / max(ceil(2 * _BYTES_PER_EVENT * events / session.memory_limit), 1))
        for before in range(0, cases, size):
            lines = session.query(
                query,
                cases_before=before,
                case_count=size,
                is_whole=size == cases,
                is_timed=is_timed,
                time_zone=loaded["time_zone"],
                breaks_ties=breaks_ties,
                moves_times=is_timed and moves_times,
                **needs,
            )
            for batch in lines.to_arrow_reader(_BATCH_ROWS):
                # Arrow keeps the lines one after the other, as the file needs them.
                _, _, text = batch["line"].buffers()
                yield text


def _as_xml(table: str, attributes: list[KeyedColumn]) -> list[Slot]:
    return [
        Sql(f"xes_{_xes_type(it)}({literal(it.key).text}, {quote((table, it.column))})")
        for it in attributes
    ] or [Sql("NULL")]


def _xes_type(attribute: KeyedColumn) -> str:
    fitting = (name for name, types in _XES_TYPES.items() if re.fullmatch(types, attribute.type))
    return "string" if attribute.key in _ORGANIZATIONAL_KEYS else next(fitting, "string")

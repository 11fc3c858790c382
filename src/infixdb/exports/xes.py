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

from infixdb.errors import StorageError
from infixdb.exports.attributes import Attribute, case_attributes, event_attributes
from infixdb.exports.ownership import OWNER, Sample, owner_of, refuse_sources, require_own
from infixdb.storage.files import head_of, replacing
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, literal, quote, render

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
<classifier name="Activity" keys="concept:name"/>
"""
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\uFFFE\uFFFF]"
_NAMED_LINE = re.compile(r'<(trace|event)><string key="concept:name" value="([^"]*)"')
_BATCH_ROWS = 50_000
_BYTES_PER_EVENT = 1_500
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")


def write_xes(store: Store, path: str | PathLike[str]) -> None:
    """Write a .xes file, or a .xes.gz one."""
    logger.info("Writing %s", path)
    is_packed = Path(path).suffix.lower() == ".gz"
    with (
        replacing(path, partial(_is_replaceable, store), store.file()) as draft,
        gzip_ng.open(draft, "wb", compresslevel=3) if is_packed else draft.open("wb") as file,
    ):
        file.write(_HEAD.format(owner=owner_of(store, Path(path))).encode())
        for lines in _traces(store):
            for line in lines.filter(lines.str.contains(_NOT_IN_XML)).head(1):
                raise StorageError(
                    "XES cannot hold control characters, so export this log as Parquet or CSV. "
                    f"One is in {line[:300]!r}."
                )
            file.write(lines.str.join().item().encode())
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


def _traces(store: Store) -> Iterator[pl.Series]:
    loaded, ordering = store.require("load"), store.require("variants")
    is_timed = loaded["layout"] != "sequence"
    if ordering["granularity"]:
        logger.warning(
            "The file keeps the exact times. For the same variants, load it with "
            "--granularity %s --time-zone %s.",
            ordering["granularity"],
            loaded["time_zone"],
        )
    with store.session() as session:
        ties = Sql("SELECT 1 FROM events GROUP BY case_id, sort_key HAVING count(*) > 1 LIMIT 1")
        keeps_order = not is_timed and bool(session.query(ties).fetchall())
        query = render(
            "exports/xes",
            case_attributes=_as_xml("cases", case_attributes(session)),
            event_attributes=_as_xml(
                "events", event_attributes(session, loaded, is_timed=is_timed)
            ),
        )
        cases, events = (len(session.cursor.table(name)) for name in ("cases", "events"))
        # The query has too many sorts and joins at once to spill them all.
        size = ceil(cases / max(ceil(2 * _BYTES_PER_EVENT * events / session.memory_limit), 1))
        for before in range(0, cases, size):
            lines = session.query(
                query,
                cases_before=before,
                case_count=size,
                is_whole=size == cases,
                is_timed=is_timed,
                time_zone=loaded["time_zone"],
                keeps_order=keeps_order,
                breaks_ties=ordering["order_by"] is not None,
                is_strict=ordering["back_to_back"] == "concurrent",
            )
            for batch in lines.to_arrow_reader(_BATCH_ROWS):
                yield pl.DataFrame(batch)["line"]


def _as_xml(table: str, attributes: list[Attribute]) -> Sql:
    """An expression and a comma for each attribute."""
    expressions = []
    for column, key, kind in attributes:
        value = quote((table, column))
        tag, text = "string", f"{value}::VARCHAR"
        if kind in _INTEGERS:
            tag = "int"
        elif kind == "BOOLEAN":
            tag = "boolean"
        elif kind in ("FLOAT", "DOUBLE"):
            tag, text = "float", f"xes_float({value})"
        elif kind.startswith(("DATE", "TIMESTAMP")) and not kind.endswith("]"):
            tag, text = "date", f"xes_date({value}::TIMESTAMP)"
        expressions.append(f"xes_attribute('{tag}', {literal(key).text}, {text}),")
    return Sql(" ".join(expressions))

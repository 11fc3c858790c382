"""The SQL that turns a column into moments, over the macros of sql/readers/time_macros.sql."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from infixdb.readers.staging import Column
from infixdb.readers.time_shapes import COUNTS, ZERO, Shape, date_of
from infixdb.storage.templates import literal

# The kinds of time: a bare date, a time of day without an offset, and a moment.
DATE, LOCAL, ABSOLUTE = "'date'", "'local'", "'absolute'"


class TimeColumn(NamedTuple):
    # The value as text, or NULL if it is blank. Where `moment` is NULL and this is not, it is bad.
    written: str = "NULL::VARCHAR"
    # Values that sort by time and start with their year: the column itself, where it can be.
    by_year: str = "NULL"
    # The time in whichever zone is the cheapest to get.
    wall_clock: str = "NULL::TIMESTAMP"
    moment: str = "NULL::TIMESTAMPTZ"
    nanos: str = "NULL"
    kind: str = "NULL::VARCHAR"

    @property
    def has_local_times(self) -> bool:
        return DATE in self.kind or LOCAL in self.kind

    def slots(self, edge: str) -> dict[str, str]:
        return {f"{edge}_{part}": sql for part, sql in self._asdict().items()}

    def without_days(self, days: tuple[int, ...]) -> "TimeColumn":
        kept = f"CASE WHEN coalesce(day_number({self.wall_clock}) NOT IN {days}, true) THEN"
        written, moment = f"{kept} {self.written} END", f"{kept} {self.moment} END"
        return self._replace(written=written, moment=moment)


def typed_times(column: Column, zone: str) -> TimeColumn | None:
    """A column that already has a type of time, or None if it has another type."""
    if not re.fullmatch(r"DATE|TIMESTAMP[\w ]*", column.type):
        return None
    clock, nanos = f"typed_time({column.id})", "NULL"
    if column.type.endswith("_NS"):
        clock, nanos = (f"{it}(epoch_ns({column.id}))" for it in ("time_of_nanos", "spare_nanos"))
    kind = {"DATE": DATE}.get(column.type, ABSOLUTE if re.search("TZ|ZONE", column.type) else LOCAL)
    found = _on_clock(clock, kind, zone, nanos)
    if column.files_of_dates:
        kind = f"CASE WHEN file IN {column.files_of_dates} THEN {DATE} ELSE {kind} END"
    return found._replace(written=f"{column.id}::VARCHAR", by_year=column.id, kind=kind)


def text_times(text: str, shapes: list[Shape], formats: dict[Shape, str], zone: str) -> TimeColumn:
    """Each shape is read by its format. One that has none is blank, or else bad."""
    readers: dict[TimeColumn, list[Shape]] = defaultdict(list)
    for shape, form in formats.items():
        readers[_parsed(text, shape, form, zone)].append(shape)
    unread = [shape for shape in shapes if shape not in formats]
    if len(readers) == 1 and all(shape.is_blank for shape in unread):
        (column,) = readers
    else:
        # The parsers are lenient: alone, they would take 30-01-24 for the year 30.
        tests = {reader: has_shape(text, own) for reader, own in readers.items()}
        column = TimeColumn(*(_chosen(part, tests) for part in TimeColumn._fields))
    is_iso = all(shape.is_iso for shape in formats)
    if blanks := [shape for shape in unread if shape.is_blank or shape.text == ZERO]:
        # Only zeros need a look at the shape, which takes time.
        key = f"time_shape({text})" if any(it.text == ZERO for it in blanks) else text
        text = f"CASE WHEN {key} NOT IN ({_list(it.text for it in blanks)}) THEN {text} END"
    return column._replace(written=text, by_year=text if is_iso else column.wall_clock)


def has_shape(text: str, shapes: Iterable[Shape]) -> str:
    texts, files = zip(*((shape.text, shape.file) for shape in shapes), strict=True)
    return f"file IN {tuple(set(files))} AND time_shape({text}) IN ({_list(texts)})"


def _chosen(part: str, tests: dict[TimeColumn, str]) -> str:
    default: str = TimeColumn._field_defaults[part]
    values = [(test, getattr(reader, part)) for reader, test in tests.items()]
    cases = " ".join(f"WHEN {test} THEN {value}" for test, value in values if value != default)
    return f"CASE {cases} END" if cases else default


def _parsed(text: str, shape: Shape, form: str, zone: str) -> TimeColumn:
    if form == "excel":
        return _on_clock(f"excel_time({text})", LOCAL, zone)
    if form in COUNTS:
        count = f"{text}, {COUNTS[form]}"
        return _on_clock(f"unix_time({count})", ABSOLUTE, zone, f"unix_nanos({count})")
    if shape.is_iso and date_of(form) == "%Y-%m-%d":
        # A cast is many times as fast as strptime.
        clock, zoned = f"try_cast({text} AS TIMESTAMP)", f"try_cast({text} AS TIMESTAMPTZ)"
    else:
        # Given %z, strptime takes 31 February, and lends an offset to the rows that follow.
        plain = f"without_offset({text})" if shape.has_offset else text
        plain = f"without_nanos({plain})" if shape.has_nanos else plain
        plain = f"date_digits({plain})" if shape.is_number and "%j" not in form else plain
        clock = f"try_strptime({plain}, {literal(form).text})"
        zoned = f"at_offset({clock}, offset_parts({text}))" if shape.has_offset else clock
    nanos = f"written_nanos({text})" if shape.has_nanos else "NULL"
    if shape.has_offset or "%z" in form.lower():
        return _on_clock(f"{clock}::TIMESTAMP", ABSOLUTE, zone, nanos)._replace(moment=zoned)
    return _on_clock(clock, DATE if date_of(form) == form else LOCAL, zone, nanos)


def _on_clock(clock: str, kind: str, zone: str, nanos: str = "NULL") -> TimeColumn:
    # Arithmetic is many times as fast as a calendar.
    moment = f"in_utc({clock})" if kind == ABSOLUTE or zone == "UTC" else f"{clock}::TIMESTAMPTZ"
    return TimeColumn(wall_clock=clock, moment=moment, nanos=nanos, kind=kind)


def _list(texts: Iterable[str]) -> str:
    return ", ".join(literal(text).text for text in dict.fromkeys(texts))

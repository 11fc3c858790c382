"""The SQL that turns a column into moments, over the macros of sql/readers/time_macros.sql."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from infixdb.readers.time_shapes import COUNTS, ZERO, Shape, date_of
from infixdb.storage.templates import literal

# The parts of a TimeColumn that say something about one value.
_PARTS = ("wall_clock", "moment", "nanos", "is_date", "is_local")


@dataclass(frozen=True)
class TimeColumn:
    # The value as text, or NULL if it is blank. Where `moment` is NULL and this is not, it is bad.
    written: str = "NULL::VARCHAR"
    # The time in whichever zone is the cheapest to get.
    wall_clock: str = "NULL::TIMESTAMP"
    # Values that sort by time and start with their year: the column itself, where it can be.
    by_year: str = "NULL"
    moment: str = "NULL::TIMESTAMPTZ"
    nanos: str = "NULL"
    is_date: str = "NULL::BOOLEAN"
    is_local: str = "NULL::BOOLEAN"
    # Which of "date", "local" and "absolute" its values are.
    kinds: frozenset[str] = frozenset()

    @property
    def has_local_times(self) -> bool:
        return bool(self.kinds - {"absolute"})

    def slots(self, edge: str) -> dict[str, str]:
        return {f"{edge}_{part}": getattr(self, part) for part in ("written", *_PARTS)}

    def without_days(self, days: list[int]) -> "TimeColumn":
        is_kept = f"coalesce(day_number({self.wall_clock}) NOT IN {tuple(days)}, true)"
        written, moment = (
            f"CASE WHEN {is_kept} THEN {it} END" for it in (self.written, self.moment)
        )
        return replace(self, written=written, moment=moment)


def typed_times(column: str, column_type: str, zone: str) -> TimeColumn | None:
    """A column that already has a type of time, or None if it has another type."""
    if not re.fullmatch(r"DATE|TIMESTAMP[\w ]*", column_type):
        return None
    finite, nanos = f"CASE WHEN isfinite({column}) THEN {column} END", "NULL"
    clock = f"try(make_timestamp(epoch_us({finite})))"
    if column_type.endswith("_NS"):
        clock, nanos = f"time_of_nanos(epoch_ns({column}))", f"spare_nanos(epoch_ns({column}))"
    has_zone = re.search("TZ|WITH TIME ZONE", column_type)
    found = _absolute(clock) if has_zone else _local(clock, zone, is_date=column_type == "DATE")
    return replace(found, written=f"{column}::VARCHAR", by_year=column, nanos=nanos)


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
        parts = {part: _chosen(part, tests) for part in _PARTS}
        column = TimeColumn(**parts, kinds=frozenset().union(*(it.kinds for it in readers)))
    is_iso = all(shape.is_iso for shape in formats)
    if blanks := [shape for shape in unread if shape.is_blank or shape.text == ZERO]:
        # Only zeros need a look at the shape, which takes time.
        key = f"time_shape({text})" if any(it.text == ZERO for it in blanks) else text
        text = f"CASE WHEN {key} NOT IN ({_list(it.text for it in blanks)}) THEN {text} END"
    return replace(column, written=text, by_year=text if is_iso else column.wall_clock)


def has_shape(text: str, shapes: Iterable[Shape]) -> str:
    texts, files = zip(*((shape.text, shape.file) for shape in shapes), strict=True)
    return f"file IN {tuple(set(files))} AND time_shape({text}) IN ({_list(texts)})"


def _chosen(part: str, tests: dict[TimeColumn, str]) -> str:
    default: str = getattr(TimeColumn, part)
    values = [(test, getattr(reader, part)) for reader, test in tests.items()]
    cases = " ".join(f"WHEN {test} THEN {value}" for test, value in values if value != default)
    return f"CASE {cases} END" if cases else default


def _parsed(text: str, shape: Shape, form: str, zone: str) -> TimeColumn:
    if form == "excel":
        return _local(f"excel_time({text})", zone, is_date=False)
    if form in COUNTS:
        nanos = f"counted_nanos({text}, {COUNTS[form]})"
        rough = _absolute(f"rough_time({text}, {COUNTS[form]})")
        return replace(
            rough, moment=f"in_utc(time_of_nanos({nanos}))", nanos=f"spare_nanos({nanos})"
        )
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
    if shape.has_offset or "%z" in form.lower():
        column = replace(_absolute(f"({clock})::TIMESTAMP"), moment=zoned)
    else:
        column = _local(clock, zone, is_date=date_of(form) == form)
    return replace(column, nanos=f"written_nanos({text})") if shape.has_nanos else column


def _absolute(clock: str) -> TimeColumn:
    return TimeColumn(wall_clock=clock, moment=f"in_utc({clock})", kinds=frozenset({"absolute"}))


def _local(clock: str, zone: str, *, is_date: bool) -> TimeColumn:
    # Arithmetic is many times as fast as a calendar.
    moment = f"in_utc({clock})" if zone == "UTC" else f"({clock})::TIMESTAMPTZ"
    column = TimeColumn(
        wall_clock=clock, moment=moment, is_local="true", kinds=frozenset({"local"})
    )
    return replace(column, is_date="true", kinds=frozenset({"date"})) if is_date else column


def _list(texts: Iterable[str]) -> str:
    return ", ".join(literal(text).text for text in dict.fromkeys(texts))

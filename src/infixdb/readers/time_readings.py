"""The SQL that turns a column into moments, for each way in which it can be read."""

import re
from dataclasses import dataclass

from infixdb.readers.time_shapes import COUNTS, OFFSET, YEAR_FIRST, Shape
from infixdb.storage.templates import literal, quote

# The name of the reading that follows --timestamp-format.
GIVEN = "given"
_OFFSET_PARTS = "['clock', 'sign', 'hours', 'minutes']"


@dataclass(frozen=True)
class TimeColumn:
    """Expressions over the macros of sql/readers/time_macros.sql."""

    # The value as text, or NULL if it is blank. Where `moment` is NULL and this is not, it is bad.
    written: str = "NULL::VARCHAR"
    moment: str = "NULL::TIMESTAMPTZ"
    nanos: str = "NULL"
    has_local_times: bool = False
    is_date: str = "NULL::BOOLEAN"

    def slots(self, edge: str) -> dict[str, str]:
        parts = ("written", "moment", "nanos", "is_date")
        return {f"{edge}_{part}": getattr(self, part) for part in parts}


@dataclass(frozen=True)
class Reading:
    """One way to read a column of text: a format for each of the shapes that allow it."""

    name: str
    formats: dict[Shape, str]

    @property
    def usual_format(self) -> str:
        shape, form = next(iter(self.formats.items()))
        return form + "%z" * shape.has_offset

    def of(self, text: str, shapes: list[Shape], zone: str) -> TimeColumn:
        blanks = [shape.text for shape in shapes if shape.is_blank]
        written = f"CASE WHEN {text} NOT IN ({_list(blanks)}) THEN {text} END" if blanks else text
        if not self.formats:
            return TimeColumn(written)
        if any(not shape.is_blank and shape not in self.formats for shape in shapes):
            # The parsers are lenient: alone, they would take 30-01-24 for the year 30.
            own = _list([shape.text for shape in self.formats])
            text = f"CASE WHEN time_shape({text}) IN ({own}) THEN {text} END"
        if self.name in COUNTS:
            return TimeColumn(written, *self._counted(text, zone), self.name == "excel")
        has_nanos = any(shape.has_nanos for shape in self.formats)
        return TimeColumn(
            written,
            self._moment(text, zone, has_nanos),
            f"written_nanos({text})" if has_nanos else "NULL",
            not all(
                shape.has_offset or "%z" in form.lower() for shape, form in self.formats.items()
            ),
        )

    def _counted(self, text: str, zone: str) -> tuple[str, str]:
        if self.name == "excel":
            return _local(f"excel_time({text})", zone), "NULL"
        nanos = f"counted_nanos({text}, {COUNTS[self.name]})"
        return f"moment_of_nanos({nanos})", f"spare_nanos({nanos})"

    def _moment(self, text: str, zone: str, has_nanos: bool) -> str:
        offsets = {shape.has_offset for shape in self.formats}
        pattern = literal(OFFSET).text
        iso = [shape.text for shape in self.formats if shape.is_iso and self.name != GIVEN]
        cast = f"try_cast({text} AS TIMESTAMP)"
        if len(iso) == len(self.formats):
            zoned, wall_clock = f"try_cast({text} AS TIMESTAMPTZ)", cast
        else:
            # Given %z, strptime takes 31 February, and lends an offset to the rows that follow.
            plain = f"regexp_replace({text}, {pattern}, '\\1')" if True in offsets else text
            plain = f"without_nanos({plain})" if has_nanos else plain
            wall_clock = f"try_strptime({plain}, [{_list(list(self.formats.values()))}])"
            if iso:
                is_iso = f"time_shape({text}) IN ({_list(iso)})"
                wall_clock = f"CASE WHEN {is_iso} THEN {cast} ELSE {wall_clock} END"
            zoned = f"at_offset({wall_clock}, regexp_extract({text}, {pattern}, {_OFFSET_PARTS}))"
        local = _local(wall_clock, zone)
        if len(offsets) == 2:
            return f"CASE WHEN regexp_matches({text}, {pattern}) THEN {zoned} ELSE {local} END"
        return zoned if True in offsets else local


def possible_readings(shapes: list[Shape]) -> list[Reading]:
    readings: dict[str, Reading] = {}
    for shape in shapes:
        for name, form in shape.formats().items():
            readings.setdefault(name, Reading(name, {})).formats[shape] = form
    return list(readings.values())


def given_reading(shapes: list[Shape], form: str) -> Reading:
    if form in COUNTS:
        return Reading(form, {shape: form for shape in shapes if shape.is_number})
    form = form.replace("%n", "%f")
    plain = re.sub(r" ?(%z|%Z|Z)$", "", form)
    fitting = [s for s in shapes if not s.is_blank and ("%Y" not in form or "9999" in s.text)]
    formats = {shape: plain if shape.has_offset else form for shape in fitting}
    # It also settles the dates of values that have more or less of a time of day.
    date = plain.partition("%H")[0].partition("%I")[0].rstrip(" T")
    settled = {
        shape: usual
        for shape in fitting
        for usual in shape.formats().values()
        if len(re.findall("%[dmbByY]", date)) == 3 and usual.startswith(date)
    }
    # ISO shapes are read by a cast, which knows no other order.
    return Reading(YEAR_FIRST if date == "%Y-%m-%d" else GIVEN, formats | settled)


def typed_times(column: str, column_type: str, zone: str) -> TimeColumn | None:
    """A column that already has a type of time, or None if it has another type."""
    if not re.fullmatch(r"DATE|TIMESTAMP[\w ]*", column_type):
        return None
    is_local = not re.search("TZ|WITH TIME ZONE", column_type)
    if column_type.endswith("_NS"):
        nanos = f"spare_nanos(epoch_ns({column}))"
        moment = f"moment_of_nanos(epoch_ns({column}))"
        if is_local:
            moment = _local(f"make_timestamp(epoch_us({moment}))", zone)
    else:
        nanos, finite = "NULL", f"CASE WHEN isfinite({column}) THEN {column} END"
        moment = _local(f"try_cast({finite} AS TIMESTAMP)", zone) if is_local else finite
    return TimeColumn(f"{column}::VARCHAR", moment, nanos, is_local)


def _local(wall_clock: str, zone: str) -> str:
    # Arithmetic is many times as fast as a calendar.
    return f"in_utc({wall_clock})" if zone == "UTC" else f"({wall_clock})::TIMESTAMPTZ"


def _list(texts: list[str]) -> str:
    return quote([literal(text) for text in dict.fromkeys(texts)])

"""The SQL that turns a column into moments. That for text needs the macros of time_macros.sql."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from infixdb.readers.staging import Column
from infixdb.readers.time_shapes import COUNTS, OFFSET, ZERO, Shape, date_of
from infixdb.storage.templates import Sql, literal

# The kinds of time: a bare date, a time of day without an offset, and a moment.
DATE, LOCAL, ABSOLUTE = "'date'", "'local'", "'absolute'"


class TimeColumn(NamedTuple):
    # The value as text, or NULL if it is blank. Where `moment` is NULL and this is not, it is bad.
    written: str = "NULL::VARCHAR"
    # The time in whichever zone is the cheapest to get.
    wall_clock: str = "NULL::TIMESTAMP"
    moment: str = "NULL::TIMESTAMPTZ"
    nanos: str = "NULL"
    kind: str = "NULL::VARCHAR"

    @property
    def has_local_times(self) -> bool:
        return DATE in self.kind or LOCAL in self.kind

    def slots(self, edge: str) -> dict[str, Sql]:
        return {f"{edge}_{part}": Sql(sql) for part, sql in self._asdict().items()}

    def without_days(self, days: tuple[int, ...]) -> "TimeColumn":
        kept = (
            f"CASE WHEN coalesce(floor(epoch({self.wall_clock}) / 86400) NOT IN {days}, true) THEN"
        )
        written, moment = f"{kept} {self.written} END", f"{kept} {self.moment} END"
        return self._replace(written=written, moment=moment)


def typed_times(column: Column, zone: str) -> TimeColumn | None:
    """A column that already has a type of time, or None if it has another type."""
    if not re.fullmatch(r"DATE|TIMESTAMP[\w ]*", column.type):
        return None
    kind = {"DATE": DATE}.get(column.type, ABSOLUTE if re.search("TZ|ZONE", column.type) else LOCAL)
    if column.type.endswith("_NS"):
        found = _of_nanos(f"epoch_ns({column.id})", kind, zone)
    else:
        clock = (
            f"CASE WHEN isfinite({column.id}) THEN make_timestamp(try(epoch_us({column.id}))) END"
        )
        found = _on_clock(clock, kind, zone)
    return found._replace(written=f"{column.id}::VARCHAR")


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
    if blanks := [shape for shape in unread if shape.is_blank or shape.text == ZERO]:
        # Only zeros need a look at the shape, which takes time.
        key = f"time_shape({text})" if any(it.text == ZERO for it in blanks) else text
        text = f"CASE WHEN {key} NOT IN ({_list(it.text for it in blanks)}) THEN {text} END"
    return column._replace(written=text)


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
        # A spreadsheet counts days from this one, and is exact to the millisecond.
        since = f"to_milliseconds(round({text}::DOUBLE * 86400000))"
        return _on_clock(f"try(TIMESTAMP '1899-12-30' + {since})", LOCAL, zone)
    if unit := COUNTS.get(form):
        # Whole counts need no wide numbers, which are slow.
        if "." in shape.text:
            return _of_nanos(f"try(({text}::DECIMAL(28, 9) * {unit})::HUGEINT)", ABSOLUTE, zone)
        if unit == 1:
            return _of_nanos(f"try_cast({text} AS BIGINT)", ABSOLUTE, zone)
        return _on_clock(f"try(make_timestamp({text}::BIGINT * {unit // 1000}))", ABSOLUTE, zone)
    has_nanos = re.search("[.,]9{7}", shape.text)
    if shape.is_iso and date_of(form) == "%Y-%m-%d":
        # A cast is many times as fast as strptime.
        clock, zoned = f"try_cast({text} AS TIMESTAMP)", f"try_cast({text} AS TIMESTAMPTZ)"
    else:
        # Given %z, strptime takes 31 February, and lends an offset to the rows that follow.
        plain = rf"regexp_replace({text}, '{OFFSET}', '\1')" if shape.has_offset else text
        plain = rf"regexp_replace({plain}, '([.,]\d{{6}})\d+', '\1')" if has_nanos else plain
        plain = f"date_digits({plain})" if shape.is_number and "%j" not in form else plain
        clock = f"try_strptime({plain}, {literal(form).text})"
        offset = f"regexp_extract({text}, '{OFFSET}', ['clock', 'sign', 'hours', 'minutes'])"
        zoned = f"at_offset({clock}, {offset})" if shape.has_offset else clock
    digits = rf"rpad(regexp_extract({text}, '[.,]\d{{6}}(\d{{1,3}})', 1), 3, '0')"
    nanos = f"nullif({digits}::SMALLINT, 0)" if has_nanos else "NULL"
    if shape.has_offset or "%z" in form.lower():
        return _on_clock(f"{clock}::TIMESTAMP", ABSOLUTE, zone, nanos)._replace(moment=zoned)
    return _on_clock(clock, DATE if date_of(form) == form else LOCAL, zone, nanos)


def _of_nanos(count: str, kind: str, zone: str) -> TimeColumn:
    spare = f"({count} % 1000 + 1000) % 1000"
    clock = f"try(make_timestamp((({count} - {spare}) // 1000)::BIGINT))"
    return _on_clock(clock, kind, zone, f"nullif({spare}, 0)")


def _on_clock(clock: str, kind: str, zone: str, nanos: str = "NULL") -> TimeColumn:
    # Arithmetic is many times as fast as a calendar.
    is_utc = kind == ABSOLUTE or zone == "UTC"
    moment = f"make_timestamptz(epoch_us({clock}))" if is_utc else f"{clock}::TIMESTAMPTZ"
    return TimeColumn(wall_clock=clock, moment=moment, nanos=nanos, kind=kind)


def _list(texts: Iterable[str]) -> str:
    return ", ".join(literal(text).text for text in dict.fromkeys(texts))

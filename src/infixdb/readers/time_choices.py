"""Choosing the formats of a column of text: for each spelling in each file, never by a guess."""

import re
from collections import defaultdict
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from infixdb.errors import SourceError
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_readings import TimeColumn, has_shape, text_times
from infixdb.readers.time_shapes import COUNTS, ZERO, Shape, date_of
from infixdb.storage.templates import Slot, Sql, render

# The one spelling of all times that are numbers.
_DIGITS = "digits"
_MOST_SHAPES = 10_000
_DATE_PART = r"\A\D*(?:9+\D+9+\D+9+|9{0,8})"
_SHORT_ZONE = r"\b(?!GMT|SAT|OCT|SEPT)[A-Z]{2,4}T\b"


class _Fit(NamedTuple):
    """A row of time_fits.sql."""

    reading: str
    share: float
    fingerprint: int
    example: str
    misfit: str | None


class TextColumn:
    def __init__(self, source: Source, columns: list[Column], given_format: str | None) -> None:
        self.source, self.given = source, given_format
        self.name = " and ".join(repr(column.name) for column in columns)
        self.text = f"({columns[0].id}::VARCHAR)"
        if len(columns) > 1:
            date, clock = f"replace({self.text}, ' 00:00:00', '')", self._with_zeros(columns[1])
            if given_format == "excel":
                date, clock = f"serial_date({date})", f"serial_clock({clock})"
            self.text = f"({date} || coalesce(' ' || nullif({clock}, ''), ''))"
        # The commonest shapes of each file. Only junk has more.
        query = (
            f"SELECT time_shape({self.text}) AS shape, file, count(*) AS n, min({self.text}) "
            f"FROM source_rows WHERE {self.text} NOTNULL GROUP BY ALL ORDER BY file, n DESC, shape"
        )
        files = groupby(source.session.rows(Sql(query)), itemgetter(1))
        shapes = [shape for _, own in files for shape in islice(own, _MOST_SHAPES)]
        # For each shape, the formats that could read it, by their reading.
        self.candidates = {it: self._candidates(it) for it in map(Shape._make, shapes)}
        # One system writes 25.03.2024 and another 03/04/2024, so neither speaks for the other.
        self.spellings: dict[str, list[Shape]] = defaultdict(list)
        for shape, formats in self.candidates.items():
            if len(formats) > 1 or (not self.given and "%y" in "".join(formats)):
                spelling = _DIGITS if shape.is_number else _spelling(min(formats))
                self.spellings[spelling].append(shape)
        self.fits: dict[tuple[int, str], list[_Fit]] = defaultdict(list)
        for spelling, own in self.spellings.items():
            self._try_readings(spelling, own)

    def read(self, other_edge: "TextColumn", zone: str) -> TimeColumn:
        chosen = {shape: next(iter(formats), "") for shape, formats in self.candidates.items()}
        decided = {place: self._decide(*place, other_edge) for place in self.fits}
        for spelling, shapes in self.spellings.items():
            chosen |= {shape: decided[shape.file, spelling] for shape in shapes}
        formats = {it: form for it in chosen if (form := self.candidates[it].get(chosen[it]))}
        unread = [shape for shape in chosen if shape not in formats and not shape.is_blank]
        if not formats and not self.given and (bad := [it for it in unread if it.text != ZERO]):
            raise SourceError(
                f"The times in {self._place(bad[0].file)}, such as {bad[0].example[:80]!r}, have "
                "no usual form. Give theirs with --timestamp-format (as '%d/%m/%Y %H:%M', or one "
                f"of {', '.join(COUNTS)}), or name another column with --timestamp or --start."
            )
        if zeros := sum(shape.row_count for shape in unread if shape.text == ZERO):
            self.source.note("placeholders", f"Read the zeros in {self.name} as no time.", zeros)
        for date in sorted({date_of(form) or form for form in formats.values()} - {"%Y-%m-%d"}):
            self.source.note("timestamp_format", f"Read dates in {self.name} as {date}.")
        return text_times(self.text, list(chosen), formats, zone)

    def _with_zeros(self, clock: Column) -> str:
        """The text of a time of day. A file's longest number tells if 500 is 00:05:00 or 05:00."""
        text, padded = clock.as_text.text, []
        digits = render("readers/time_digits", clock=clock.as_text)
        for file, fewest, most in self.source.session.rows(digits):
            if most > len("HHMM") or "%H%M%S" in (self.given or ""):
                layout = "HHMMSS"
            elif most > len("HH"):
                layout = "HHMM"
            else:
                continue
            padded.append(f"WHEN {file} THEN clock_digits({text}, {len(layout)})")
            if fewest < len(layout):
                sentence = f"Read the numbers in {clock.name!r} as {layout} without leading zeros."
                self.source.note("timestamp_format", sentence)
        return f"CASE file {' '.join(padded)} ELSE {text} END" if padded else text

    def _candidates(self, shape: Shape) -> dict[str, str]:
        given, usual = self.given, shape.formats()
        if given in COUNTS and shape.is_number:
            return {given: given}
        if not given or given in COUNTS or shape.is_blank or (shape.text == ZERO and "%d" in given):
            return usual
        if "%Z" in given and (zone := re.search(_SHORT_ZONE, shape.text)):
            raise SourceError(
                f"In {self._place(shape.file)}, {zone[0]} could be one of several zones. Write "
                "offsets such as +01:00, or leave it out and give --time-zone."
            )
        given = given.replace("%n", "%f")
        given = re.sub(r" ?(%z|%Z|Z)$", "", given) if shape.has_offset else given
        date = date_of(given).replace("%-", "%")
        # It also reads the values that have its date, but more or less of a time of day.
        if form := shape.formats((" ".join(re.findall("%[^aA]", date)), date)).get(date):
            # One ISO shape stands for several ways to write the time of day.
            is_blurred = shape.is_iso and "T" in shape.text and date != "%Y-%m-%d"
            return {date: given if is_blurred else form}
        # A format for a plain date leaves other spellings to speak for themselves.
        if usual and not shape.is_number and re.fullmatch(r"(%[aAYymbBd]\W*)+", date):
            return {it: form for it, form in usual.items() if _spelling(it) != _spelling(date)}
        return {date: given} if "%Y" not in given or "9999" in shape.text else {}

    def _try_readings(self, spelling: str, shapes: list[Shape]) -> None:
        readings: dict[str, dict[Shape, str]] = defaultdict(dict)
        for shape in shapes:
            for reading, form in self.candidates[shape].items():
                readings[reading][shape] = form
        times: list[Slot] = []
        for reading, formats in readings.items():
            time = text_times("written", shapes, formats, "UTC").wall_clock
            if spelling == _DIGITS and reading not in COUNTS:
                is_plausible = f"year({time}) BETWEEN 1899 AND 2099 OR year({time}) % 1000 = 999"
                time = f"CASE WHEN {is_plausible} THEN {time} END"
            elif "%y" in reading:
                # A mistyped 31.04.24 must not count as a sign that years come first.
                mended = r"regexp_replace(written, '\b(29|30|31)\b', '28', 'g')"
                time = f"coalesce({time}, {text_times(mended, shapes, formats, 'UTC').wall_clock})"
            times.append(Sql(time))
        wanted = "true" if len(shapes) == len(self.candidates) else has_shape(self.text, shapes)
        query = render(
            "readers/time_fits", text=Sql(self.text), is_wanted=Sql(wanted), readings=times
        )
        width = max(len(re.findall(_DATE_PART, shape.text)[0]) for shape in shapes)
        fits = self.source.session.query(query, names=list(readings), width=width)
        for file, *fit in fits.fetchall():
            self.fits[file, spelling].append(_Fit(*fit))

    def _best(self, file: int, spelling: str) -> list[_Fit]:
        """The readings that fit the most values."""
        fits = self.fits.get((file, spelling), [])
        dates = [it for it in fits if it.reading not in COUNTS]
        dates = [it for it in dates if it.share == dates[0].share]
        if spelling != _DIGITS or not fits:
            return dates
        # Any digits make a Unix time, so that they do is no sign. That they make dates is one.
        counts = [it for it in fits if it.reading in COUNTS][:1]
        shapes = [it for it, formats in self.candidates.items() if it.file == file and formats]
        if any(shape.is_recent_unix for shape in shapes):
            return [it for it in dates if it.share >= 0.9] + counts
        is_stray = not all(shape.is_number for shape in shapes)
        return [it for it in dates if it.share > 0.5] or ([] if is_stray else counts)

    def _decide(self, file: int, spelling: str, other_edge: "TextColumn") -> str:
        best, theirs = self._best(file, spelling), other_edge._best(file, spelling)
        # A start and an end are written alike, so either can settle how both are read.
        best = [it for it in best if any(it.reading == fit.reading for fit in theirs)] or best
        differing = [it for it in best if it.fingerprint != best[0].fingerprint]
        # Values that look alike, but need different readings, put all the others in doubt.
        if spelling != _DIGITS and best[0].misfit:
            doubt = f"are mixed: {best[0].misfit!r} has another order than others"
            best = [it for it in self.fits[file, spelling] if it.share]
        elif differing and not self.given:
            doubt = f"could be read in several ways, as {max(it.example for it in best)!r} can"
        else:
            return best[0].reading if best and not differing else ""
        choice = f"--timestamp-format {' or '.join(repr(it.reading) for it in best)}"
        raise SourceError(f"The dates in {self._place(file)} {doubt}. Choose with {choice}.")

    def _place(self, file: int) -> str:
        return f"{self.name} of {self.source.names[file]}"


def _spelling(reading: str) -> str:
    return re.sub("%[dmy]", "9", reading)

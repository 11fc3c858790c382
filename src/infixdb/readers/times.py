"""Deciding how a log's times are to be read: once for a whole column, and never by a guess."""

import re
from dataclasses import dataclass

import duckdb

from infixdb.errors import OptionError, SourceError
from infixdb.readers.options import ReadOptions
from infixdb.readers.roles import Roles
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_readings import (
    Reading,
    TimeColumn,
    given_reading,
    possible_readings,
    typed_times,
)
from infixdb.readers.time_shapes import COUNTS, YEAR_FIRST, Shape
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, literal, render


def known_zone(session: Session, zone: str | None) -> str:
    """The zone's name as IANA spells it."""
    if zone is None:
        return "UTC"
    for (name,) in session.query("readers/time_zone_name", zone=zone).fetchall():
        return str(name)
    raise OptionError(f"There is no time zone {zone!r}. Name one such as Europe/Paris, or UTC.")


def read_times(
    source: Source, roles: Roles, options: ReadOptions, zone: str
) -> tuple[TimeColumn, TimeColumn]:
    """How to read the timestamp, and how to read the start."""
    source.session.run("readers/time_macros")
    wanted = {"timestamp": roles.timestamp, "start": roles.start}
    found, texts = dict.fromkeys(wanted, TimeColumn()), {}
    for role, columns in wanted.items():
        if len(columns) == 1 and (typed := typed_times(columns[0].id, columns[0].type, zone)):
            found[role] = typed
        elif columns:
            texts[role] = _TextColumn.of(source, columns, zone)
    fitting = {role: text.best_readings(options.timestamp_format) for role, text in texts.items()}
    # A start and an end are written alike, so either can settle how both are read.
    settled = {readings[0].name for readings in fitting.values() if len(readings) == 1}
    for role, text in texts.items():
        reading = text.only([it for it in fitting[role] if it.name in settled] or fitting[role])
        if options.time_zone is None:
            text.refuse_mixed_offsets(reading)
        found[role] = text.read_as(reading)
        if reading.formats and reading.name != YEAR_FIRST:
            how = options.timestamp_format or reading.name.replace("unix", "Unix time")
            source.note("timestamp_format", f"Read the times in {text.name} as {how}.")
    if any(column.has_local_times for column in found.values()):
        _note_zone(source, list(found.values()), options.time_zone is not None, zone)
    return found["timestamp"], found["start"]


def note_repeated_hour(source: Source, zone: str) -> None:
    if count := source.session.row("readers/repeated_hour")["row_count"]:
        source.note(
            "repeated_hour",
            f"Times that the clocks of {zone} show twice, as summer time ends, are the later ones.",
            count,
        )


def _note_zone(source: Source, columns: list[TimeColumn], is_given: bool, zone: str) -> None:
    kinds = {column.has_local_times for column in columns if column.moment != TimeColumn.moment}
    if len(kinds) == 2 and not is_given:
        raise SourceError(
            f"In {source.title}, only one of the start and the end has an offset from UTC. "
            "Name the zone of the other with --time-zone."
        )
    remedy = "" if is_given else " (--time-zone names another)"
    source.note("time_zone", f"Times without an offset are in {zone}{remedy}.")


@dataclass(frozen=True)
class _TextColumn:
    source: Source
    name: str
    text: str
    shapes: list[Shape]
    zone: str

    @classmethod
    def of(cls, source: Source, columns: list[Column], zone: str) -> "_TextColumn":
        text = ", ".join(f"{column.id}::VARCHAR" for column in columns)
        text = f"date_at_time({text})" if len(columns) == 2 else text
        found = source.session.query(render("readers/time_shapes", text=Sql(text))).fetchall()
        name = " and ".join(repr(column.name) for column in columns)
        return cls(source, name, f"({text})", [Shape(*shape) for shape in found], zone)

    def read_as(self, reading: Reading) -> TimeColumn:
        return reading.of(self.text, self.shapes, self.zone)

    def best_readings(self, given_format: str | None) -> list[Reading]:
        """The readings that fit the most values. Several are left only if they differ."""
        if given_format is not None:
            self._check_format(given_format)
            return [given_reading(self.shapes, given_format)]
        readings = possible_readings(self.shapes)
        if not readings:
            self._refuse_unknown()
        if len(readings) < 2:
            return readings or [Reading("none", {})]
        moments: list[Slot] = [Sql(f"count({self._for_counting(it)})") for it in readings]
        counts = self.source.session.row(render("readers/time_counts", counts=moments))["counts"]
        best = [it for it, count in zip(readings, counts, strict=True) if count == max(counts)]
        # Digits that all make dates are not Unix times of some other decade.
        if best[0].name in COUNTS and len(best) > 1 and best[1].name not in COUNTS:
            return best[1:2]
        if max(counts) < sum(shape.count for shape in self.shapes if not shape.is_blank):
            for rival, count in zip(readings, counts, strict=True):
                if count and rival is not best[0]:
                    self._refuse_conflict(best[0], rival)
        return best

    def only(self, readings: list[Reading]) -> Reading:
        first, *rivals = readings
        for rival in rivals:
            if example := self._compare(first, rival)["read_differently"]:
                raise SourceError(
                    f"The dates in {self.name} of {self.source.title}, such as {example!r}, could "
                    f"be {first.name} or {rival.name}. Say which with {_either(first, rival)}."
                )
        return first

    def refuse_mixed_offsets(self, reading: Reading) -> None:
        examples = {shape.has_offset: shape.example for shape in reading.formats}
        if len(examples) == 2:
            raise SourceError(
                f"In {self.name} of {self.source.title}, {examples[True]!r} has an offset from "
                f"UTC and {examples[False]!r} has none. Name the zone of those without one with "
                "--time-zone."
            )

    def _for_counting(self, reading: Reading) -> str:
        # A mistyped 31.04.24 must not count as a sign that years come first.
        text = f"within_any_month({self.text})" if "yy" in reading.name else self.text
        return reading.of(text, self.shapes, self.zone).moment

    def _refuse_conflict(self, best: Reading, rival: Reading) -> None:
        """Values that look alike, but fit different readings, put all the others in doubt."""
        if best.formats.keys().isdisjoint(rival.formats):
            return
        found = self._compare(best, rival)
        if found["only_first"] and found["only_second"]:
            raise SourceError(
                f"The dates in {self.name} of {self.source.title} are mixed: "
                f"{found['only_first']!r} is {best.name}, but {found['only_second']!r} is "
                f"{rival.name}. Mend them, or choose with {_either(best, rival)}."
            )

    def _refuse_unknown(self) -> None:
        for shape in (shape for shape in self.shapes if not shape.is_blank):
            remedy = f"one of {', '.join(COUNTS)}" if shape.is_number else "as '%d/%m/%Y %H:%M'"
            raise SourceError(
                f"The times in {self.name} of {self.source.title}, such as {shape.example[:80]!r}, "
                f"have no usual form. Give theirs with --timestamp-format ({remedy}), or name "
                "another column with --timestamp or --start ('' for none)."
            )

    def _check_format(self, form: str) -> None:
        if not re.search("%[^zZ]", form) and form not in COUNTS:
            raise OptionError(
                f"--timestamp-format is written as '%d/%m/%Y %H:%M:%S', or is one of "
                f"{', '.join(COUNTS)}. {form!r} is neither."
            )
        for shape in self.shapes if "%Z" in form else []:
            if short := re.search(r"\b(?!GMT|SAT|OCT|SEPT)[A-Z]{2,4}T\b", shape.text):
                raise SourceError(
                    f"In {self.name} of {self.source.title}, {short[0]} could be one of several "
                    "zones. Write offsets such as +01:00, or leave it out and give --time-zone."
                )
        try:
            self.source.session.row(render("readers/time_format", format=literal(form)))
        except duckdb.Error as error:
            reason = str(error).splitlines()[0].rpartition(": ")[2]
            raise OptionError(f"--timestamp-format {form!r} is not valid: {reason}.") from error

    def _compare(self, first: Reading, second: Reading) -> dict[str, str | None]:
        moments = {"first": self.read_as(first).moment, "second": self.read_as(second).moment}
        slots = {name: Sql(text) for name, text in {**moments, "text": self.text}.items()}
        return self.source.session.row(render("readers/time_comparison", **slots))


def _either(first: Reading, second: Reading) -> str:
    return f"--timestamp-format '{first.usual_format}' or '{second.usual_format}'"

"""How a log's start and end are read: their zone, their placeholders and their bare dates."""

import re
from dataclasses import replace

import duckdb

from infixdb.errors import OptionError, SourceError
from infixdb.readers.options import ReadOptions
from infixdb.readers.roles import Roles
from infixdb.readers.staging import Source
from infixdb.readers.time_choices import TextColumn
from infixdb.readers.time_readings import TimeColumn, typed_times
from infixdb.readers.time_shapes import COUNTS
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, render


def known_zone(session: Session, zone: str | None) -> str:
    """The zone's name as IANA spells it."""
    if zone is None:
        return "UTC"
    named = Sql("SELECT name FROM pg_timezone_names() WHERE lower(name) = lower($zone)")
    for (name,) in session.query(named, zone=zone).fetchall():
        # Three letters, such as IST or BST, stand for different zones in different countries.
        if len(name) > 3 or name in ("UTC", "GMT", "CET", "EET", "WET"):
            return str(name)
    raise OptionError(f"There is no time zone {zone!r}. Name one such as Europe/Paris, or UTC.")


def read_times(
    source: Source, roles: Roles, options: ReadOptions, zone: str
) -> tuple[TimeColumn, TimeColumn]:
    """How to read the timestamp, and how to read the start."""
    source.session.run("readers/time_macros")
    if options.timestamp_format is not None:
        _check_format(source.session, options.timestamp_format)
    found, texts = [TimeColumn(), TimeColumn()], {}
    for edge, columns in enumerate((roles.timestamp, roles.start)):
        if len(columns) == 1 and (typed := typed_times(columns[0].id, columns[0].type, zone)):
            found[edge] = typed
        elif columns:
            texts[edge] = TextColumn(source, columns, options.timestamp_format)
    for edge, text in texts.items():
        found[edge] = text.read(texts.get(1 - edge, text), zone)
    kinds = found[0].kinds | found[1].kinds
    if kinds - {"absolute"}:
        if "absolute" in kinds and options.time_zone is None:
            raise SourceError(
                f"In {source.title}, only some of the times have an offset from UTC. Name the "
                "zone of the others with --time-zone."
            )
        remedy = "" if options.time_zone else " (--time-zone names another)"
        source.note("time_zone", f"Times without an offset are in {zone}{remedy}.")
    if kinds == {"date"}:
        found = [replace(column, is_date=TimeColumn.is_date) for column in found]
    end, start = found
    if source.session.row(Sql(f"FROM time_span({end.by_year}, {start.by_year})"))["is_long"]:
        return _without_placeholders(source, end, start)
    return end, start


def note_repeated_hour(source: Source, zone: str) -> None:
    repeated = "is_second_showing(timestamp) OR is_second_showing(start_timestamp)"
    if count := source.session.row(Sql(f"SELECT count(*) AS n FROM events WHERE {repeated}"))["n"]:
        source.note(
            "repeated_hour",
            f"Times that the clocks of {zone} show twice, as summer time ends, are the later "
            "ones, unless a row would then end before it starts.",
            count,
        )


def _check_format(session: Session, form: str) -> None:
    if not re.search("%[^zZ]", form) and form not in COUNTS:
        raise OptionError(
            f"--timestamp-format is written as '%d/%m/%Y %H:%M:%S', or is one of "
            f"{', '.join(COUNTS)}. {form!r} is neither."
        )
    try:
        session.row(Sql(f"SELECT try_strptime('', {literal(form).text}) IS NULL"))
    except duckdb.Error as error:
        reason = str(error).splitlines()[0].rpartition(": ")[2]
        raise OptionError(f"--timestamp-format {form!r} is not valid: {reason}.") from error


def _without_placeholders(
    source: Source, end: TimeColumn, start: TimeColumn
) -> tuple[TimeColumn, TimeColumn]:
    query = render(
        "readers/time_placeholders", end=Sql(end.wall_clock), start=Sql(start.wall_clock)
    )
    days = []
    for day, count, date in source.session.query(query).fetchall():
        source.note(
            "placeholders", f"Read {date} as no time: it is decades from all others.", count
        )
        days.append(day)
    return (end.without_days(days), start.without_days(days)) if days else (end, start)

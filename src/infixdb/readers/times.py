"""How a log's start and end are read: their zone, their placeholders and their bare dates."""

import re
from contextlib import suppress

import duckdb

from infixdb.errors import OptionError, SourceError
from infixdb.readers.decisions import Decisions
from infixdb.readers.options import ReadOptions
from infixdb.readers.roles import Roles
from infixdb.readers.staging import Source
from infixdb.readers.time_choices import TextColumn
from infixdb.readers.time_readings import ABSOLUTE, DATE, LOCAL, TimeColumn, typed_times
from infixdb.readers.time_shapes import COUNTS
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, render


def known_zone(session: Session, zone: str | None) -> str:
    """The zone's name as IANA spells it."""
    if zone is None:
        return "UTC"
    named = Sql("SELECT name FROM pg_timezone_names() WHERE lower(name) = lower($zone)")
    for (name,) in session.rows(named, zone=zone):
        # Three letters, such as IST or BST, stand for different zones in different countries.
        if len(name) > 3 or name in ("UTC", "GMT", "CET", "EET", "WET"):
            return str(name)
    raise OptionError(f"There is no time zone {zone!r}. Name one such as Europe/Paris, or UTC.")


def read_times(
    source: Source, roles: Roles, options: ReadOptions, zone: str, decisions: Decisions
) -> tuple[TimeColumn, TimeColumn]:
    """How to read the timestamp, and how to read the start."""
    if options.timestamp_format is not None:
        check_format(source.session, options.timestamp_format)
    found = [TimeColumn(), TimeColumn()]
    texts: dict[int, TextColumn] = {}
    for edge, columns in enumerate((roles.timestamp, roles.start)):
        for fault in filter(None, (column.time_fault for column in columns)):
            raise SourceError(fault)
        if len(columns) == 1 and (typed := typed_times(columns[0], zone)):
            found[edge] = typed
        elif columns:
            if not texts:
                source.session.run("readers/time_macros")
            texts[edge] = TextColumn(source, columns, options.timestamp_format)
    for edge, text in texts.items():
        found[edge] = text.read(texts.get(1 - edge, text), zone)
    kinds = {it for it in (DATE, LOCAL, ABSOLUTE) for column in found if it in column.kind}
    _mind_zones(source, {it.strip("'") for it in kinds}, options.time_zone and zone, decisions)
    if decisions.has_only_dates:
        found = [column._replace(kind=LOCAL) for column in found]
    end, start = found
    days = _placeholder_days(source, end, start)
    return (end.without_days(days), start.without_days(days)) if days else (end, start)


def _mind_zones(source: Source, kinds: set[str], zone: str | None, decisions: Decisions) -> None:
    """Times with an offset can only join times without one whose zone the user has named."""
    earlier = set(decisions.time_kinds) - ({"assumed"} if zone == "UTC" else set())
    if kinds - {"absolute"}:
        kinds |= set() if zone else {"assumed"}
        remedy = "" if zone else " (--time-zone names another)"
        source.note("time_zone", f"Times without an offset are in {zone or 'UTC'}{remedy}.")
    if "absolute" in kinds and "assumed" in earlier:
        raise SourceError(
            f"The times of {source.title} have an offset from UTC, and the log's were taken to be "
            "in UTC. If they are, say so with --time-zone UTC. If not, load all the sources again "
            "with their --time-zone."
        )
    if {"absolute", "assumed"} <= kinds | earlier:
        where = f"{source.title} and the log" if earlier else source.title
        raise SourceError(
            f"In {where}, only some of the times have an offset from UTC. Name the zone of the "
            "others with --time-zone."
        )
    decisions.time_kinds = sorted(kinds | earlier)


def note_repeated_hour(source: Source, zone: str, last_before: int) -> None:
    repeated = " OR ".join(
        f"{time}::TIMESTAMP = ({time} - INTERVAL 1 HOUR)::TIMESTAMP"
        for time in ("events.timestamp", "start_timestamp")
    )
    query = Sql(f"SELECT count(*) FROM events WHERE event_id > $last AND ({repeated})")
    if count := source.session.column(query, last=last_before)[0]:
        source.note(
            "repeated_hour",
            f"Times that the clocks of {zone} show twice, as summer time ends, are the later "
            "ones, unless a row would then end before it starts.",
            count,
        )


def check_format(session: Session, form: str) -> None:
    with suppress(duckdb.Error):
        session.row(Sql(f"SELECT try_strptime('', {literal(form).text}) IS NULL"))
        if re.search("%[^zZ]", form) or form in COUNTS:
            return
    raise OptionError(
        f"--timestamp-format is written in the codes of strptime, as '%d/%m/%Y %H:%M:%S', or is "
        f"one of {', '.join(COUNTS)}. {form!r} is neither."
    )


def _placeholder_days(source: Source, end: TimeColumn, start: TimeColumn) -> tuple[int, ...]:
    # Most logs are spared the search, since their times are not decades apart.
    both = f"({end.wall_clock}, {start.wall_clock})"
    years = f"SELECT year(min(least{both})), year(max(greatest{both})) FROM source_rows"
    ((first, last),) = source.session.rows(Sql(years))
    if last is None or (last - first < 19 and last < 9999):
        return ()
    clocks = {"end": Sql(end.wall_clock), "start": Sql(start.wall_clock)}
    days = source.session.rows(render("readers/time_placeholders", **clocks))
    for _, count, date in days:
        source.note("placeholders", f"Read {date}, decades from all else, as no time.", count)
    return tuple(number for number, _, _ in days)

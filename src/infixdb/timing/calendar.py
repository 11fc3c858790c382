"""A calendar: reading its hours and holidays, and storing the working time that they give."""

import logging
import re
from collections.abc import Iterator
from datetime import date

import polars as pl

from infixdb.arguments import nearest
from infixdb.errors import OptionError
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.options import CalendarOptions
from infixdb.timing.waiting import require_times

logger = logging.getLogger(__name__)

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Due times, dates among the attributes and today's date lie outside the log.
_YEARS_BEFORE, _YEARS_AFTER = 5, 25
_DAY = 24 * 60

_WEEKDAY = "|".join(f"{day[:3]}(?:{day[3:]})?" for day in WEEKDAYS)
_DAYS = f"({_WEEKDAY})(?:-({_WEEKDAY}))?"
_TIMES = r"([01]?[0-9]|2[0-3]):([0-5][0-9])-([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])"
_YEARS = Sql("SELECT year(min(start_time)), year(max(end_time)) FROM cases")


def store_calendar(session: Session, options: CalendarOptions) -> None:
    require_times(session, "A calendar")
    hours = [(0, *piece) for text in options.hours for piece in _pieces(text)]
    if not hours:
        raise OptionError("A calendar needs some --hours, such as 'Mon-Fri 09:00-17:00'.")
    ((first, last),) = session.rows(_YEARS)
    if first is None:
        raise OptionError("A calendar needs a case with an activity, and this log has none.")
    years = range(first - _YEARS_BEFORE, last + _YEARS_AFTER + 1)
    holidays = [*map(_day, options.holiday), *_public_holidays(options.country, years)]
    columns = ["schedule", "weekday", "opens", "closes"]
    session.register(weekly_hours=pl.DataFrame(hours, columns, orient="row"))
    loaded = runs.require(session, "load")
    zone = loaded["time_zone"]
    if "absolute" in loaded["time_kinds"] and not loaded["is_zone_given"]:
        logger.warning("The calendar is in UTC. For local hours, load the log with --time-zone.")
    session.run(
        "timing/calendar", first_year=years[0], last_year=years[-1], holidays=holidays, zone=zone
    )


def _pieces(text: str) -> Iterator[tuple[int, int, int]]:
    """Each a weekday, and the minutes of it at which work begins and ends."""
    plain = re.sub(r" ?([-,]) ?", r"\1", " ".join(text.replace("\N{EN DASH}", "-").split()))
    is_right = re.fullmatch(f"{_DAYS}(,{_DAYS})* {_TIMES}(,{_TIMES})*", plain, re.IGNORECASE)
    times = [
        (int(a) * 60 + int(b), int(c) * 60 + int(d)) for a, b, c, d in re.findall(_TIMES, plain)
    ]
    if not is_right or any(opens == closes for opens, closes in times):
        raise OptionError(
            f"--hours must be days and times, such as 'Mon-Fri 09:00-17:00', 'Sat,Sun 00:00-24:00' "
            f"or 'Wed 08:30-12:00,13:00-16:00', not {text!r}."
        )
    names = [day[:3] for day in WEEKDAYS]
    for ends in re.findall(_DAYS, plain, re.IGNORECASE):
        first, last = (names.index((name or ends[0])[:3].title()) for name in ends)
        for day in range(first, first + (last - first) % 7 + 1):
            for opens, closes in times:
                yield day % 7, opens, closes if opens < closes else _DAY
                if 0 < closes < opens:
                    yield (day + 1) % 7, 0, closes


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.removesuffix(" 00:00:00"))
    except ValueError:
        raise OptionError(f"--holiday must be a date such as 2024-12-25, not {text!r}.") from None


def _public_holidays(place: str | None, years: range) -> list[date]:
    if place is None:
        return []
    import holidays

    country, _, region = place.upper().partition("-")
    try:
        return list(holidays.country_holidays(country, region or None, years))
    except NotImplementedError:
        regions = holidays.list_supported_countries().get(country)
        raise OptionError(
            f"--country must be a code such as NL, or DE-BY with a region, not {place!r}."
            + (f" {nearest(place, [f'{country}-{it}' for it in regions])}" if regions else "")
        ) from None

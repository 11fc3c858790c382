"""Reading and checking what a user gave for an option."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction

from infixdb.errors import OptionError

_LISTED_NAMES = 12
_SECONDS = {
    unit: seconds
    for seconds, units in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        604800: "w week weeks",
    }.items()
    for unit in units.split()
}
_AMOUNT = r"([0-9]{1,15}(?:\.[0-9]{1,15})?) *([a-z]+) *"


def share(given: float | str) -> Fraction | None:
    """A share from 0 to 1, as 0.05 or "5%". None if it is not one."""
    # Through text, so that 0.07 is seven hundredths and not the nearest binary fraction.
    text = str(given).strip()
    try:
        number = Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        return Fraction(number) if 0 <= number <= 1 else None
    except ArithmeticError:
        return None


def duration_seconds(option: str, given: str | timedelta, clock: str = "elapsed") -> float:
    """Of a duration such as 90min, 1.5h or "2 days 4 hours"."""
    if isinstance(given, timedelta) and given >= timedelta(0):
        return given.total_seconds()
    # M may mean months.
    text = re.sub(r"M(?![A-Za-z])", "?", str(given)).strip().lower()
    parts = re.findall(_AMOUNT, text) if re.fullmatch(f"(?:{_AMOUNT})+", text) else []
    if not parts or any(unit not in _SECONDS for _, unit in parts):
        # Months and years have no one length, and no other unit is meant by them.
        odd = [
            unit
            for _, unit in parts
            if unit not in _SECONDS and not unit.startswith(("mo", "ms", "y"))
        ]
        close = get_close_matches(odd[0], _SECONDS, 1, 0.7) if odd else []
        raise OptionError(
            f"{option} must be a duration in s, min, h, d or w, such as 90min or 2d, not {given!r}."
            + "".join(f" Did you mean {unit!r}?" for unit in close)
        )
    if clock == "working" and any(_SECONDS[unit] > _SECONDS["h"] for _, unit in parts):
        raise OptionError(
            f"{option} is in working time, whose days are not 24 hours long. Write {given!r} in "
            "hours, such as 16h for two days of 8."
        )
    return float(sum(Fraction(amount) * _SECONDS[unit] for amount, unit in parts))


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise OptionError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")


def names(given: Iterable[str] | None) -> tuple[str, ...]:
    """A single string is one name, not a sequence of letters."""
    if given is None:
        return ()
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return (str(given),) if is_one else tuple(map(str, given))


def require_known(option: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise OptionError(f"{option}: there is no activity {name!r}. {nearest(name, known)}")


def nearest(name: str, known: Collection[str]) -> str:
    folded = {other.casefold(): other for other in sorted(known)}
    if close := get_close_matches(name.casefold(), folded):
        return f"Did you mean {' or '.join(repr(folded[match]) for match in close)}?"
    listed = ", ".join(map(repr, sorted(known)[:_LISTED_NAMES]))
    more = len(known) - _LISTED_NAMES
    return f"There are: {listed or 'none'}{f' and {more:,} more' if more > 0 else ''}."

"""What a time could mean, going by its shape: its text with every digit as 9.

A column has few shapes, however many rows it has, so all of them can be looked at here.
"""

import re
from dataclasses import dataclass

# What exports write where there is no time.
BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}

# Times that are counts, with the nanoseconds in their unit.
COUNTS = {"unix": 10**9, "unix-ms": 10**6, "unix-us": 10**3, "unix-ns": 1, "excel": 86_400 * 10**9}
# By their number of digits. The Unix times are those from 1973 to 2286.
_NUMBERS = {
    8: ["%Y%m%d"],
    9: ["unix"],
    10: ["unix", "%Y%m%d%H", "%y%m%d%H%M"],
    12: ["unix-ms", "%Y%m%d%H%M", "%y%m%d%H%M%S"],
    13: ["unix-ms"],
    14: ["%Y%m%d%H%M%S"],
    15: ["unix-us"],
    16: ["unix-us"],
    18: ["unix-ns"],
    19: ["unix-ns"],
}

# The offset after a time of day. It is written to work in Python and in SQL, on shapes and values.
OFFSET = (
    r"((?::\d\d|T\d{4,6})(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?"
    r"(?:Z|z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?)\s*$"
)
_ISO = re.compile(r"9999-99-99([T ]99:99(:99(\.9+)?)?(Z|[+-]99(:?99)?)?)?")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_AND_CLOCK = re.compile(
    rf"""(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)(?P<after_weekday>,?\ ))?
    (?P<first>9{{1,4}}|{_MONTH})(?P<gap1>[-/.,\ ]+)(?P<second>99?|{_MONTH})(?P<gap2>[-/.,\ ]+)
    (?P<third>9{{1,4}})
    (?:(?P<gap3>[T_,\ -]+|\ at\ )99?(?P<colon>[:.])99(?P<seconds>[:.]99(?P<fraction>[.,:]9+)?)?
    (?P<half>\s?[ap]m)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_COMPACT = re.compile(r"9{8}([T _])(9{4}|9{6}|99:99|99:99:99)")

YEAR_FIRST = "year-month-day"


@dataclass(frozen=True)
class Shape:
    text: str
    count: int
    example: str

    @property
    def is_blank(self) -> bool:
        return self.text.strip().lower() in BLANKS

    @property
    def is_iso(self) -> bool:
        return bool(_ISO.fullmatch(self.text))

    @property
    def has_offset(self) -> bool:
        return bool(re.search(OFFSET, self.text))

    @property
    def has_nanos(self) -> bool:
        return bool(re.search(r"[.,]9{7}", self.text))

    @property
    def is_number(self) -> bool:
        return bool(re.fullmatch(r"\s*-?9+(\.9+)?\s*", self.text))

    def formats(self) -> dict[str, str]:
        """For each reading that the shape allows, the format that reads it, offset aside."""
        text = re.sub(OFFSET, r"\1", self.text).strip()
        if self.is_number:
            found = _NUMBERS.get(len(text.partition(".")[0]), [])
            if self.example.startswith("0"):
                found = [form for form in found if form not in COUNTS]
            # These are the Unix times of 2001 to 2033, even if they would make dates.
            if found[:1] == ["unix"] and self.example.strip() < "2":
                found = found[:1]
            orders = {"%Y": YEAR_FIRST, "%y": "yy-month-day"}
            return {orders.get(form[:2], form): form for form in found}
        if compact := _COMPACT.fullmatch(text):
            clock = compact[2].replace("99", "%H", 1).replace("99", "%M", 1).replace("99", "%S")
            return {YEAR_FIRST: f"%Y%m%d{compact[1]}{clock}"}
        parts = _DATE_AND_CLOCK.fullmatch(text)
        if not parts:
            return {}
        return {reading: date + _clock(parts) for reading, date in _dates(parts).items()}


def _dates(parts: re.Match[str]) -> dict[str, str]:
    fields = parts["first"], parts["second"], parts["third"]
    weekday = ""
    if parts["weekday"]:
        weekday = ("%a" if len(parts["weekday"]) == 3 else "%A") + parts["after_weekday"]
    found = {}
    for order in (YEAR_FIRST, "day-month-year", "month-day-year"):
        written = dict(zip(order.split("-"), fields, strict=True))
        year, month, day = written["year"], written["month"], written["day"]
        is_named = month.isalpha()
        if year not in ("99", "9999") or day not in ("9", "99") or month.startswith("999"):
            continue
        # Nobody writes 5 March 2024 as 24-Mar-05.
        if is_named and order == YEAR_FIRST and year == "99":
            continue
        codes = {
            "year": "%Y" if year == "9999" else "%y",
            "month": "%m" if not is_named else "%b" if len(month) == 3 else "%B",
            "day": "%d",
        }
        first, second, third = (codes[field] for field in written)
        reading = order if year == "9999" else order.replace("year", "yy")
        found[reading] = f"{weekday}{first}{parts['gap1']}{second}{parts['gap2']}{third}"
    return found


def _clock(parts: re.Match[str]) -> str:
    if not parts["gap3"]:
        return ""
    clock = f"{parts['gap3']}{'%I' if parts['half'] else '%H'}{parts['colon']}%M"
    if parts["seconds"]:
        clock += f"{parts['seconds'][0]}%S"
    if parts["fraction"]:
        clock += f"{parts['fraction'][0]}%f"
    return clock + (f"{parts['half'][:-2]}%p" if parts["half"] else "")

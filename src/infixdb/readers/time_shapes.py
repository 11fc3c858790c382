"""Which `strptime` formats could read a time, going by its shape: its text with every digit as 9.

A column has few shapes, however many rows it has, so all of them can be looked at here.
"""

import re
from functools import lru_cache
from itertools import product
from typing import NamedTuple

# The shape of 0000-00-00 and the like.
ZERO = "0"
# Times that are counts, with the nanoseconds in their unit.
COUNTS = {"unix": 10**9, "unix-ms": 10**6, "unix-us": 10**3, "unix-ns": 1, "excel": 86_400 * 10**9}

# A time of day and its offset. The groups are the time, the sign, the hours and the minutes.
OFFSET = (
    r"((?::\d\d|T\d{4,6})(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?"
    r"(?:Z|z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?)\s*$"
)
# A spreadsheet's #N/A is a formula that failed, and no blank.
_BLANKS = ("", "-", "na", "n/a", "nan", "nat", "null", "none", "\\n")
_ISO = r"9999-99-99([T ]99:99(:99(\.9+)?)?(Z|[+-]99(:?99)?)?)?"

# The usual formats. A space stands for the punctuation that a shape has there.
_NUMERIC_DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d", "%d %m %y", "%m %d %y")
_NAMED_DATES = ("%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y")
_DATES = (*_NUMERIC_DATES, *_NAMED_DATES, *(it.replace("b", "B") for it in _NAMED_DATES), "%Y%m%d")
_CLOCKS_OF_12 = ("%I %M %p", "%I %M %S %p", "%I %M %S %f %p")
_CLOCKS = ("", "%H%M", "%H%M%S", "%H %M", "%H %M %S", "%H %M %S %f", *_CLOCKS_OF_12)
# Each code's field in a shape, with the punctuation that may come before it.
_DATE_GAP, _CLOCK_GAP = "[-/., ]*", "([T_, -]+| at )"
_MONTH = _DATE_GAP + "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_WEEKDAY = "(mon|tue|wed|thu|fri|sat|sun)"
_FIELDS = {
    "%a": _WEEKDAY,
    "%A": _WEEKDAY + "[a-z]+",
    "%Y": _DATE_GAP + "9999",
    "%y": _DATE_GAP + "99",
    "%m": _DATE_GAP + "99?",
    "%b": _MONTH,
    "%B": _MONTH + "[a-z]+",
    "%d": _DATE_GAP + "99?",
    "%H": _CLOCK_GAP + "99?",
    "%I": _CLOCK_GAP + "99?",
    "%M": "[:.]99",
    "%S": "[:.]99",
    "%f": "[.,:]9+",
    "%p": r"\s?[ap]m",
    "%Y%m%d": "9{8}",
    "%H%M": "[T _]9{4}",
    "%H%M%S": "[T _]9{6}",
}
# Digits with a leading zero, or with a year where some layout of a date would have it.
_DATE_LIKE = r"[-0]|(\d{4}){0,2}(19[7-9]\d|20[0-4]\d)(?<!000)"


class Shape(NamedTuple):
    text: str
    file: int
    row_count: int
    example: str

    @property
    def is_blank(self) -> bool:
        return self.text.strip().lower() in _BLANKS

    @property
    def is_iso(self) -> bool:
        return bool(re.fullmatch(_ISO, self.text))

    @property
    def is_number(self) -> bool:
        return bool(re.fullmatch(r" *-?\d+(\.9+)? *", self.text))

    @property
    def has_offset(self) -> bool:
        return bool(re.search(OFFSET, self.text))

    @property
    def is_recent_unix(self) -> bool:
        """Whether it could be a Unix time of 2001 to 2033. Later ones start as dates do."""
        return bool(re.fullmatch(r"\s*1(\d{3}){3,6}(\.\d+)?\s*", self.example))

    def formats(self, dates: tuple[str, ...] = _DATES) -> dict[str, str]:
        """The formats that fit, offset aside, each under its reading: its part for the date."""
        plain = re.sub(OFFSET, r"\1", self.text).strip(" ")
        forms = self._digit_formats() if self.is_number else _fitting(plain, dates)
        return {date_of(form): form for form in forms}

    def _digit_formats(self) -> list[str]:
        count, forms = len(self.text.strip().partition(".")[0]), []
        for date in _NUMERIC_DATES if 7 <= count <= 20 else ():
            clock_digits = count + count % 2 - (8 if "%Y" in date else 6)
            if count > 14 or clock_digits in ((0, 2, 4, 6) if "%Y" in date else (4, 6)):
                forms.append(date.replace(" ", "") + "%H%M%S%f"[:clock_digits])
        # Unix time has 9 or 10 digits, and 3 more for each smaller unit.
        is_early_unix = count in (9, 12, 15, 18) and not re.match(_DATE_LIKE, self.example.strip())
        if is_early_unix or self.is_recent_unix:
            forms.append(list(COUNTS)[count // 3 - 3])
        return forms


def date_of(form: str) -> str:
    """A format up to its time of day."""
    return re.split(r"(?:[T_, -]+| at )?%-?[HITXc]", form)[0]


@lru_cache(maxsize=1000)
def _fitting(shape: str, dates: tuple[str, ...]) -> list[str]:
    *pieces, rest = re.split("(9+|[A-Za-z]{3,}|[AaPp][Mm])", shape)
    gaps, fields = pieces[::2], pieces[1::2]
    found = []
    for parts in product(("", "%a", "%A"), dates, _CLOCKS) if "9" in shape and not rest else ():
        codes = " ".join(parts).split()
        if len(codes) == len(fields) and all(
            code in _FIELDS and re.fullmatch(_FIELDS[code], gap + field, re.IGNORECASE)
            for code, gap, field in zip(codes, gaps, fields, strict=True)
        ):
            found.append("".join(gap + code for gap, code in zip(gaps, codes, strict=True)))
    return found

"""The Jinja environment of the report and the explorer. It escapes all that is not a picture."""

import re
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from infixdb.phrases import counted, duration, figure, percent
from infixdb.pictures.chevrons import chevrons
from infixdb.version import __version__

_CODE = re.compile(r"`([-\w][^`\n]*)`")
_UNITS = {"d": "days", "h": "hours", "min": "minutes", "s": "seconds"}
_DURATION = re.compile(rf"([\d,]*\d\.\d) ({'|'.join(_UNITS)})\b")


@cache
def environment(*more_folders: str) -> Environment:
    folders = ["report/templates", "report/static", *more_folders]
    pages = Environment(
        loader=ChoiceLoader([PackageLoader("infixdb", folder) for folder in folders]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(chevrons=chevrons, version=__version__)
    pages.filters.update(counted=counted, duration=duration, figure=figure, percent=percent)
    pages.filters.update(number="{:,}".format, prose=_prose, spelt_out=_spelt_out)
    return pages


def _prose(words: str) -> Markup:
    """The engines write for a terminal, with backticks around code and arrows in ASCII."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(words.replace(" -> ", " → ")))))


def _spelt_out(words: str) -> str:
    """With whole words for the units of durations, and no decimals in large ones."""

    def spelt(found: re.Match[str]) -> str:
        amount = float(found[1].replace(",", ""))
        return f"{amount:,.{0 if amount >= 100 else 1}f} {_UNITS[found[2]]}"

    return _DURATION.sub(spelt, words)

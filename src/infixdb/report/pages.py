"""The Jinja environment of the report and the explorer. It escapes all that is not a picture."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from infixdb.phrases import counted, duration, figure, percent
from infixdb.pictures.chevrons import chevrons
from infixdb.version import __version__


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
    pages.filters["number"] = "{:,}".format
    return pages

"""What the screen calls the options, in forms and in the engines' messages."""

import re

from infixdb.errors import FLAG, VERBATIM
from infixdb.mining.options import MiningOptions
from infixdb.options import declared
from infixdb.skeleton.settings import GraphOptions, Settings

THRESHOLDS = {"min_support": "Least share", "min_count": "Least count", "top": "Top patterns"}
_LABELS = THRESHOLDS | {"closed_only": "Closed cases only", "start_end": "With start and end"}
_ON_SCREEN = {
    *(it.name for options in (MiningOptions, Settings, GraphOptions) for it in declared(options)),
    *("paths", "measure", "outcome", "start_at", "end_at", "clock"),
    *("least_support", "least_size", "most_size"),
}
_OFF_SCREEN = re.compile(r", or (--where|give no threshold but readable)")
_OPTION = re.compile(rf"{VERBATIM}|{FLAG}|(?<!\w)(?P<name>[a-z]+(?:_[a-z]+)+)\b")


def label(option: str) -> str:
    return _LABELS.get(option) or option.replace("_", " ").capitalize()


def on_screen(message: str) -> str:
    def reworded(found: re.Match[str]) -> str:
        option = (found["flag"] or found["name"] or "").replace("-", "_")
        return f"“{label(option)}”" if option in _ON_SCREEN else found[0]

    return _OPTION.sub(reworded, _OFF_SCREEN.sub("", message))

"""Reading the state from a request's address, and writing it into links."""

from typing import Any
from urllib.parse import urlencode

from flask import request

from infixdb.arguments import require_choice
from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions

_NUMBERS = ("min_count", "top", "max_size")
_SWITCHES = ("start_end", "fold_loops")
MINING_KEYS = ("min_support", "weight", "count", "keep", *_NUMBERS, *_SWITCHES)
_LARGEST = 2**31 - 1


def text(key: str) -> str | None:
    return request.args.get(key) or None


def texts(key: str) -> list[str]:
    return [value for value in request.args.getlist(key) if value]


def number(key: str) -> int | None:
    given = text(key)
    if given and not (given.isdecimal() and len(given) <= 10 and int(given) <= _LARGEST):
        raise OptionError(f"{key} must be a whole number up to {_LARGEST:,}, not {given!r}.")
    return int(given) if given else None


def choice(key: str, choices: tuple[str, ...]) -> str:
    """The first is the default."""
    given = text(key) or choices[0]
    require_choice(key, given, choices)
    return given


def mining_keywords() -> dict[str, Any]:
    """The mining options in the address, as `log.mine` takes them."""
    return {
        key: number(key) if key in _NUMBERS else key in _SWITCHES or text(key)
        for key in MINING_KEYS
        if text(key)
    }


def mining_options() -> MiningOptions | None:
    keywords = mining_keywords()
    return MiningOptions.of(**keywords) if keywords else None


def link(path: str, **state: object) -> str:
    """To another page, on the same patterns."""
    return _address(path, {key: texts(key) for key in MINING_KEYS} | state)


def here(**changes: object) -> str:
    """This page, with some of its state changed. None removes a key."""
    return _address(request.path, request.args.to_dict(flat=False) | {"token": None} | changes)


def _address(path: str, state: dict[str, Any]) -> str:
    query = urlencode({key: value for key, value in state.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path

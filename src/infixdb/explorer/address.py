"""Reading the state from a request's address, and writing it into links."""

from typing import Any
from urllib.parse import urlencode

from flask import request

from infixdb.arguments import require_choice
from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions
from infixdb.options import Declared, Names, Options, Pairs, declared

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


def keywords(options: type[Options], prefix: str = "") -> dict[str, Any]:
    """Those of the options that the address gives, as `controls.fields` writes them."""
    found = {it.name: _value(it, prefix) for it in declared(options)}
    return {name: value for name, value in found.items() if value is not None}


def _value(option: Declared, prefix: str) -> Any:
    key = prefix + option.name
    if option.default is True:
        return False if text(f"{prefix}no_{option.name}") else None
    if option.type is Pairs:
        # A pair that is half filled in does nothing yet.
        halves = (request.args.getlist(half) for half in (key, f"{key}_over"))
        return list(filter(all, zip(*halves, strict=False))) or None
    if option.type is Names:
        return texts(key) or None
    return number(key) if option.type is int else text(key) and (option.type is bool or text(key))


def mining_options() -> MiningOptions | None:
    return MiningOptions(**given) if (given := keywords(MiningOptions)) else None


def link(path: str, **state: object) -> str:
    """To another page, on the same patterns."""
    return _address(path, {it.name: texts(it.name) for it in declared(MiningOptions)} | state)


def here(**changes: object) -> str:
    """This page, with some of its state changed. None removes a key."""
    return _address(request.path, request.args.to_dict(flat=False) | {"token": None} | changes)


def _address(path: str, state: dict[str, Any]) -> str:
    query = urlencode({key: value for key, value in state.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path

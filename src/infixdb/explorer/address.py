"""Reading the state from a request's address, and writing it into links."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any
from urllib.parse import urlencode

from flask import g, request

from infixdb.arguments import require_choice
from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions
from infixdb.options import Declared, Names, Options, Pairs, declared

SECTIONS = {
    "/": "Overview",
    "/map": "Map",
    "/time": "Time",
    "/resources": "Resources",
    "/running": "Running cases",
    "/findings": "Findings",
    "/compare": "Compare",
    "/patterns": "Patterns",
    "/variants": "Variants",
    "/skeleton": "Rules",
    "/model": "Model",
}
# The keys of the choice of cases start so. One about an attribute ends in a dot and its name.
_CHOICE = "only_"
_MINING = [it.name for it in declared(MiningOptions)]
_LARGEST = 2**31 - 1


def text(key: str) -> str | None:
    return request.args.get(key) or None


def texts(key: str) -> list[str]:
    return [value for value in request.args.getlist(key) if value]


def number(key: str) -> int | None:
    given = text(key)
    if given and not _is_number(given):
        raise OptionError(f"{key} must be a whole number up to {_LARGEST:,}, not {given!r}.")
    return int(given) if given else None


def day(key: str) -> date:
    try:
        return date.fromisoformat(text(key) or "")
    except ValueError:
        raise OptionError(f"{key} must be a date, as in 2024-12-25, not {text(key)!r}.") from None


def choice(key: str, choices: tuple[str, ...]) -> str:
    """The first is the default."""
    given = text(key) or choices[0]
    require_choice(key, given, choices)
    return given


def half_pairs(key: str) -> list[tuple[str, str]]:
    """They do nothing yet, but stay in the form."""
    return [pair for pair in _pairs(key) if any(pair) and not all(pair)]


def _pairs(key: str) -> list[tuple[str, str]]:
    return list(zip(request.args.getlist(key), request.args.getlist(f"{key}_over"), strict=False))


def keywords(options: type[Options], prefix: str = "") -> dict[str, Any]:
    """Those of the options that the address gives, unchecked, as `controls.fields` writes them."""
    found = {it.name: _value(it, prefix) for it in declared(options)}
    return {name: value for name, value in found.items() if value is not None}


def asked(options: type[Options], stored: Mapping[str, Any], prefix: str = "") -> Mapping[str, Any]:
    """The keywords, or else the stored settings. A second form starts as a copy of the first."""
    prefix *= any(key.startswith(prefix) for key in request.args)
    given = keywords(options, prefix)
    # A form sends `chosen`, so that emptying every field does not bring back the stored settings.
    return given if given or text(prefix + "chosen") else stored


def written(options: Options) -> dict[str, object]:
    """As a form would send them."""
    state: dict[str, object] = {"chosen": 1}
    for option in declared(type(options)):
        value = getattr(options, option.name)
        if option.type is Pairs:
            state[f"{option.name}_over"] = [over for _, over in value]
            value = [name for name, _ in value]
        state[option.name] = 1 if value is True else value or None
    return state


def _is_number(given: str) -> bool:
    return given.isdecimal() and len(given) <= 10 and int(given) <= _LARGEST


def _value(option: Declared, prefix: str) -> Any:
    key = prefix + option.name
    if option.default is True:
        return False if text(f"{prefix}no_{option.name}") else None
    if option.type is Pairs:
        return list(filter(all, _pairs(key))) or None
    if option.type is Names:
        return texts(key) or None
    if not (given := text(key)) or given.isspace():
        return None
    return int(given) if option.type is int and _is_number(given) else option.type is bool or given


def mining_options() -> MiningOptions | None:
    return MiningOptions(**given) if (given := keywords(MiningOptions)) else None


def link(path: str, /, **state: object) -> str:
    """To another page, on the same log, cases and patterns."""
    # Mining that has not come to an end must not start again at the next click.
    mining = [] if g.get("is_mining") else _MINING
    kept = {key: texts(key) for key in ("log", *choice_keys(), *mining)}
    # A skeleton has an option of this name too.
    if text("chosen") or "/skeleton" in (path, request.path):
        kept.pop("closed_only", None)
    return _address(path, kept | state)


def choice_keys() -> list[str]:
    return [key for key in request.args if key.startswith(_CHOICE) and texts(key)]


def chosen_columns() -> list[str]:
    """The attributes that the choice names, and the one that is about to join them."""
    named = [key.partition(".")[2] for key in choice_keys()]
    return list(dict.fromkeys(filter(None, [*named, text("attribute")])))


def no_choice() -> dict[str, None]:
    return dict.fromkeys([*choice_keys(), "attribute"])


def rechosen(**changes: object) -> str:
    """With another choice. The ids of variants, patterns and findings do not outlast that."""
    if request.path in SECTIONS:
        return here(page=None, **changes)
    earlier = texts("via")[0].partition("?")[0] if texts("via") else request.path.rpartition("/")[0]
    return link(earlier if earlier in SECTIONS else "/", **changes)


def deeper(path: str, /, **state: object) -> str:
    """Likewise, and its breadcrumbs lead back to this page as it is."""
    return link(path, **state, via=[*texts("via"), here(via=None)])


def here(**changes: object) -> str:
    """This page, with some of its state changed. None removes a key."""
    return _address(request.path, request.args.to_dict(flat=False) | {"token": None} | changes)


def trail() -> list[tuple[str, str]]:
    """The labels and addresses of the pages that led here, or else of this page's section."""
    crumbs, via = [], texts("via")
    for place, earlier in enumerate(via):
        path, mark, _ = earlier.partition("?")
        item = re.fullmatch(r"/(pattern|variant)s/(\d+)", path)
        label = f"{item[1]} {item[2]}" if item else (SECTIONS | {"/cases": "Cases"}).get(path)
        if label:
            rest = urlencode({"via": via[:place]}, doseq=True)
            crumbs.append((label.capitalize(), earlier + (rest and ("&" if mark else "?") + rest)))
    section = request.path.rpartition("/")[0]
    return crumbs or ([(SECTIONS[section], link(section))] if section in SECTIONS else [])


def _address(path: str, state: dict[str, Any]) -> str:
    query = urlencode({key: value for key, value in state.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path

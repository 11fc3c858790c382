"""A rules file as data, with every mistake refused that can be seen without a log."""

import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from infixdb.arguments import duration_seconds, names, nearest, require_choice
from infixdb.errors import InfixError, OptionError, SourceError
from infixdb.skeleton import sentences
from infixdb.skeleton.settings import Settings
from infixdb.timing.options import Clock

_PAIR = ("source", "target")
_MEANINGS = {
    "responded_existence": "A case with {source} has {target}",
    "alternate_response": "{source} is always followed by {target} before it occurs again",
    "alternate_precedence": "{source} is always preceded by {target} since it last occurred",
    "chain_response": "{source} is always directly followed by {target}",
    "chain_precedence": "{source} is always directly preceded by {target}",
    "deadline": "{source} is followed by {target} within {within}",
    "separation": "{source} and {target} never have the same {attribute}",
    "binding": "{source} and {target} always have the same {attribute}",
    "always": "{pattern} always occurs",
    "never": "{pattern} never occurs",
    "unknown_activity": sentences.ONLY_KNOWN,
}
# The keys that each relation needs. A count also needs one of its bounds.
_NEEDED = {
    **dict.fromkeys((*sentences.BINARY, *_MEANINGS), _PAIR),
    "count": ("source",),
    "deadline": (*_PAIR, "within"),
    "separation": (*_PAIR, "attribute"),
    "binding": (*_PAIR, "attribute"),
    "always": ("pattern",),
    "never": ("pattern",),
    "unknown_activity": (),
}
UNORDERED = ("equivalence", "not_coexistence", "responded_existence")
_BOUNDS = ("min", "max")
_SETTINGS = ("required", "forbidden", "split", "boundary")
_MOST = 2**31 - 1


@dataclass(frozen=True)
class Rule:
    """Its source and its target stand for any of their activities."""

    relation: str
    name: str = ""
    where: str | None = None
    source: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    min: int = 0
    max: int | None = None
    within: str = ""
    clock: str = "elapsed"
    attribute: str = ""
    pattern: str = ""

    def meaning(self, settings: Settings) -> str:
        source, target = " or ".join(self.source), " or ".join(self.target)
        if self.relation == "count":
            return sentences.count_sentence(source, self.min, self.max)
        if self.relation in _MEANINGS:
            words = vars(self) | {"source": source, "target": target}
            words["within"] += " of working time" * (self.clock == "working")
            return _MEANINGS[self.relation].format(**words)
        return sentences.sentence(self.relation, source, target, 1, settings)


@dataclass(frozen=True)
class Rulebook:
    rules: list[Rule]
    settings: Settings
    # Those that a rule may name although the log lacks them.
    activities: tuple[str, ...]
    # As it was given, fit for JSON.
    document: dict[str, Any]


def read_rulebook(given: Any) -> Rulebook:
    """From a file, the list of its rules, or all that it would hold."""
    document = _parsed(given) if isinstance(given, str | PathLike) else given
    document = dict(document) if isinstance(document, Mapping) else {"rule": document}
    with about("The rules"):
        _require_keys(document, ("rule", "activities", *_SETTINGS))
        settings = Settings(**{key: document.get(key) for key in _SETTINGS})  # type: ignore[arg-type]
    entries = document.get("rule")
    if not (entries and isinstance(entries, Sequence) and all(type(it) is dict for it in entries)):
        raise OptionError("There is no rule to check. Start each with a line [[rule]].")
    rules: dict[str, Rule] = {}
    for number, entry in enumerate(entries, 1):
        with about(f"Rule {entry.get('name') or number!r}"):
            rule = _rule(entry)
            if rule.name in rules:
                raise OptionError("an earlier rule has this name. Give each its own.")
        name = rule.name or rule.meaning(settings)
        name += f" (rule {number})" * (name in rules)
        rules[name] = replace(rule, name=name)
    return Rulebook(list(rules.values()), settings, names(document.get("activities")), document)


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say where a mistake is."""
    try:
        yield
    except InfixError as error:
        raise OptionError(f"{subject}: {error}") from error


def _parsed(path: str | PathLike[str]) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SourceError(f"{path} is not UTF-8 text. Save it as that.") from error
    except tomllib.TOMLDecodeError as error:
        raise SourceError(
            f'{path} is not TOML: {error}. Write [[rule]], and then lines such as within = "1h".'
        ) from error


def _rule(entry: dict[str, Any]) -> Rule:
    _require_keys(entry, Rule.__annotations__)
    for key, value in entry.items():
        if key in _BOUNDS and not (type(value) is int and 0 <= value < _MOST):
            raise OptionError(f"{key} must be a whole number from 0 up, not {value!r}.")
        texts = value if key in _PAIR and isinstance(value, list | tuple) else [value]
        if key not in _BOUNDS and not (texts and all(isinstance(it, str) and it for it in texts)):
            example = ', such as "90 min"' * (key == "within") + ", or a list" * (key in _PAIR)
            raise OptionError(f"{key} must be one text in quotes{example}, not {value!r}.")
    if (relation := entry.get("relation")) not in _NEEDED:
        fault = f"there is no relation {relation!r}" if relation else "relation is missing"
        raise OptionError(f"{fault}. {nearest(relation or '', _NEEDED)}")
    own = (
        _NEEDED[relation] + _BOUNDS * (relation == "count") + ("clock",) * (relation == "deadline")
    )
    if foreign := sorted(entry.keys() - {"name", "relation", "where", *own}):
        raise OptionError(
            f"{relation} takes no {foreign[0]}. Its keys: {', '.join(own) or 'none'}."
        )
    if missing := [key for key in _NEEDED[relation] if key not in entry]:
        raise OptionError(f"{relation} needs {' and '.join(missing)}.")
    source, target = (tuple(dict.fromkeys(names(entry.get(key)))) for key in _PAIR)
    rule = replace(Rule(**entry), source=source, target=target)
    if relation == "count" and not entry.keys() & _BOUNDS:
        raise OptionError("count needs min or max.")
    if rule.max is not None and rule.min > rule.max:
        raise OptionError("min must not be above max.")
    if _NEEDED[relation] == _PAIR and set(rule.source) == set(rule.target):
        raise OptionError("source and target must differ. To limit repeats, use count.")
    if relation in UNORDERED and (shared := sorted({*rule.source} & {*rule.target})):
        raise OptionError(f"{shared[0]!r} is in source and in target. Take it out of one.")
    if len(rule.source) > 1 and sentences.END in rule.source:
        raise OptionError(f"as a source, {sentences.END} stands alone. Give it a rule of its own.")
    if rule.within:
        require_choice("clock", rule.clock, get_args(Clock))
        duration_seconds("within", rule.within, rule.clock)
    return rule


def _require_keys(given: Mapping[str, Any], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            at_top = key in ("activities", *_SETTINGS)
            hint = "It goes above the first [[rule]]." if at_top else nearest(str(key), known)
            raise OptionError(f"there is no key {key!r}. {hint}")

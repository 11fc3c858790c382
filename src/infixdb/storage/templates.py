"""Reading the .sql files.

A file may hold `$value`, which is bound when it runs; `{{name}}`, an identifier that is quoted
here; and `{{include folder/file}}`, the query in another file.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeAlias

_INCLUDE = re.compile(r"\{\{include ([\w/]+)\}\}")
_SLOT = re.compile(r"\{\{(\w+)\}\}")


@dataclass(frozen=True)
class Sql:
    """Text that is already SQL, and fills a slot as it stands."""

    text: str


# A name, a dotted name, a piece of SQL, or a list of these to be joined by commas.
Slot: TypeAlias = "str | tuple[str, ...] | Sql | list[Slot]"


@cache
def read(file: str) -> str:
    text = files("infixdb.sql").joinpath(f"{file}.sql").read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda include: f"\n{read(include[1])}\n", text)


def render(file: str, /, **slots: Slot) -> Sql:
    return filled(read(file), **slots)


def filled(text: str, /, **slots: Slot) -> Sql:
    return Sql(_SLOT.sub(lambda slot: quote(slots[slot[1]]), text))


def quote(slot: Slot) -> str:
    if isinstance(slot, Sql):
        return slot.text
    if isinstance(slot, str):
        return '"' + slot.replace('"', '""') + '"'
    return ("." if isinstance(slot, tuple) else ", ").join(map(quote, slot))


def literal(text: str) -> Sql:
    """A string constant, for the few statements (COMMENT, ATTACH) that take no bound value."""
    return Sql("'" + text.replace("'", "''") + "'")

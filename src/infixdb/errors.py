"""The errors that a user can cause. Each message names the cause and a remedy.

A message may name an option as `--min-count` or as `min_count`. Its reader gets their own spelling.
"""

import re
from contextvars import ContextVar

# Whether messages keep their flags. The command line sets it, and spells the other names itself.
KEEPS_FLAGS = ContextVar("keeps_flags", default=False)
# The user's own text, commands, and a quoted row below the message stay as they are.
VERBATIM = r"""(?<!\w)'[^'\n]*'|"[^"\n]*"|`[^`\n]*`|\n[\s\S]*"""
FLAG = r"(?<![^\s(])--(?P<flag>[a-z]+(?:-[a-z]+)*)\b"

_VALUE = r"'[^']*'|(?:skip|none|UTC|sequential|concurrent|second|minute|hour|day|month)\b"
_WITH_VALUE = re.compile(rf"{VERBATIM}|{FLAG}(?: (?P<value>{_VALUE}))?")
_KEYWORDS = {"db": "database", "log": "name", "replace": "replace=True", "scheduler": "client"}


class InfixError(Exception):
    """The base of every error that infixdb raises on purpose."""

    def __str__(self) -> str:
        message = super().__str__()
        return message if KEEPS_FLAGS.get() else _WITH_VALUE.sub(_as_keyword, message)


class OptionError(InfixError):
    """An option has a value that makes no sense, alone or beside another."""


class SourceError(InfixError):
    """An event log or a model cannot be read."""


class StorageError(InfixError):
    """A database or an output file cannot be opened or written, or lacks what was asked for."""


class LimitError(InfixError):
    """The input or the result is past a stated limit."""


def _as_keyword(found: re.Match[str]) -> str:
    if not (flag := found["flag"]):
        return found[0]
    keyword = _KEYWORDS.get(flag, flag.replace("-", "_"))
    if found["value"]:
        return f"{keyword}={found['value'].strip(chr(39))!r}"
    # A single word would read as part of the sentence.
    return f"`{keyword}`" if keyword.isalpha() else keyword

"""The errors that a user can cause. Each message names the cause and a remedy."""

from collections.abc import Collection


class InfixError(Exception):
    """The base of every error that infixdb raises on purpose."""


class OptionError(InfixError):
    """An option has a value that makes no sense, alone or beside another."""


class SourceError(InfixError):
    """An event log or a model cannot be read."""


class StorageError(InfixError):
    """A database or an output file cannot be opened or written, or lacks what was asked for."""


class LimitError(InfixError):
    """The input or the result is past a stated limit."""


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise OptionError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")

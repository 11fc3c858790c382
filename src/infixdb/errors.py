"""The errors that a user can cause. Each message names the cause and a remedy."""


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

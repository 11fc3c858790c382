"""The commands that would store what a page has only tried."""

import re
import shlex
from typing import Any

from infixdb.options import Names, Options, Pairs, declared


def command(name: str, file: str, log: str, *arguments: str, options: Options | None = None) -> str:
    words = ["infixdb", name, file, *arguments, *(["--log", log] if log != "main" else [])]
    for option in declared(type(options)) if options else ():
        value: Any = getattr(options, option.name)
        flag = f"--{option.name.replace('_', '-')}"
        if value == option.default:
            continue
        if option.type is Pairs:
            words += [word for pair in value for word in (flag, *pair)]
        elif option.type is Names:
            words += [word for it in value for word in (flag, it)]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """SQL is full of single quotes, so it reads better in double ones, where those are safe."""
    if "'" in word and not re.search(r"[$`!\\]", word):
        return '"' + word.replace('"', r"\"") + '"'
    return shlex.quote(word)

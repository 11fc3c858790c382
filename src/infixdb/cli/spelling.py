"""The options that a message names, as the running command has them."""

import re
from typing import cast

import click

from infixdb.errors import FLAG, VERBATIM

# A name with an underscore is no word of the sentence, and nor is one that a refusal begins with.
_NAME = r"(?<![^\s(])(?P<name>[a-z]+(?:_[a-z]+)+\b|^[a-z]+(?=:| must be| is missing| needs))"
_OPTION = re.compile(f"{VERBATIM}|{FLAG}|{_NAME}")


def spelled(message: str, context: click.Context) -> str:
    """An option that only another command has is named with that command."""
    root = context.find_root()
    group, running = cast(click.Group, root.command), root.invoked_subcommand or ""

    def has(command: str, flag: str) -> bool:
        found = group.get_command(root, command)
        return any(flag in option.opts for option in (found.params if found else ()))

    def option(found: re.Match[str]) -> str:
        if not (name := found["flag"] or found["name"]):
            return found[0]
        flag = f"--{name.replace('_', '-')}"
        if has(running, flag):
            return flag
        is_word = not found["flag"] and "_" not in name
        others = [] if is_word else ["load", "mine", *group.list_commands(root)]
        return next((f"`{it} {flag}`" for it in others if has(it, flag)), found[0])

    return _OPTION.sub(option, message)

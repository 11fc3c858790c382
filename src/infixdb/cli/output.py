"""Results as plain text for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

import click

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a log, with control characters spelled out so that a terminal cannot obey them."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def heading(text: str) -> None:
    click.secho(f"\n{printable(text)}", bold=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Figures on the left, aligned right, and one column of text last, wrapped to fit."""
    lines = [header, *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)][:-1]
    for *figures, text in lines:
        left = "".join(f"  {cell:>{width}}" for cell, width in zip(figures, widths, strict=True))
        room = max(shutil.get_terminal_size((120, 0)).columns - len(left) - 4, 40)
        wrapped = textwrap.wrap(text, room, break_on_hyphens=False, break_long_words=False)
        click.echo(f"{left}  " + f"\n{' ' * len(left)}    ".join(wrapped))


def _cell(value: object) -> str:
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(str(value))

"""Results as plain text for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

import click

# Of one text, such as a long variant. `infixdb sql` shows it whole.
MAX_LINES = 8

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
        click.echo(f"{left}  " + wrapped(text, len(left) + 4))


def wrapped(text: str, indent: int) -> str:
    """Lines that fit the terminal after an indent, which all but the first bring with them."""
    room = max(shutil.get_terminal_size((120, 0)).columns - indent, 40)
    lines = textwrap.wrap(text, room, break_on_hyphens=False, break_long_words=False)
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = [f"... and {len(lines) - MAX_LINES + 1:,} more lines"]
    return f"\n{' ' * indent}".join(lines)


def _cell(value: object) -> str:
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(str(value))

"""Results as plain text for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

import click

# Of one text, such as a long variant. `infixdb sql` shows it whole.
MAX_LINES = 8
# A longer cell is printed whole, but does not widen its column for the other rows.
_WIDEST_COLUMN = 80

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a log, with control characters spelled out so that a terminal cannot obey them."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def heading(text: str) -> None:
    click.secho(f"\n{printable(text)}", bold=True)


def paragraph(label: str, text: str, *, bold: bool = False) -> None:
    if text:
        click.secho(label + wrapped(printable(text), len(label)), bold=bold)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], is_figure: Sequence[bool] = ()
) -> None:
    """Figures are aligned right. By default those are all columns but the last, which wraps."""
    head, *body = ([_cell(value) for value in row] for row in (header, *rows))
    widths = [min(max(map(len, cells)), _WIDEST_COLUMN) for cells in zip(head, *body, strict=True)]
    pads = [str.rjust if it else str.ljust for it in is_figure or [True] * len(head[1:]) + [False]]
    for line in (head, ["-" * width for width in widths], *body):
        *left, last = (pad(cell, n) for pad, cell, n in zip(pads, line, widths, strict=True))
        last = last if is_figure else wrapped(last, sum(len(cell) + 2 for cell in left) + 2)
        click.echo("  ".join([*left, last]).rstrip())


def section(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], total: int = 0
) -> None:
    """The first rows of a `total`, if there are any."""
    if rows:
        heading(title)
        table(header, rows)
    if total > len(rows):
        click.echo(f"... and {total - len(rows):,} more")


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

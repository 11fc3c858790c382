"""What the commands say about a contrast."""

import shutil
import textwrap

import click

from infixdb.analysis.contrast import stored
from infixdb.cli import output
from infixdb.storage.store import Store


def print_contrast(store: Store, limit: int | None = None) -> None:
    """The findings of the stored contrast, if there is one."""
    contrast = stored(store)
    if contrast is None:
        return
    output.heading(contrast.title)
    for finding in contrast.findings()[:limit]:
        _paragraph(f"{finding['finding']:>3}. ", finding["pattern"], bold=True)
        for part in ("headline", "inside", "evidence"):
            _paragraph(" " * 5, finding[part])
    _paragraph("  ", contrast.note)


def _paragraph(label: str, text: str, *, bold: bool = False) -> None:
    room = max(shutil.get_terminal_size((120, 0)).columns - len(label), 40)
    lines = textwrap.wrap(
        output.printable(text), room, break_on_hyphens=False, break_long_words=False
    )
    if lines:
        click.secho(label + f"\n{' ' * len(label)}".join(lines), bold=bold)

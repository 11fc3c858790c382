"""What the commands say about a contrast."""

import click

from infixdb.analysis.contrast import stored
from infixdb.cli import output
from infixdb.storage.store import Store


def print_contrast(store: Store, limit: int | None = None) -> None:
    """The findings of the stored contrast, if there is one."""
    with store.session() as session:
        contrast = stored(session)
    if contrast is None:
        return
    output.heading(contrast.title)
    for finding in contrast.findings()[:limit]:
        _paragraph(f"{finding['finding']:>3}. ", finding["pattern"], bold=True)
        for part in ("headline", "inside", "evidence"):
            _paragraph(" " * 5, finding[part])
    _paragraph("  ", contrast.note)


def _paragraph(label: str, text: str, *, bold: bool = False) -> None:
    if text:
        click.secho(label + output.wrapped(output.printable(text), len(label)), bold=bold)

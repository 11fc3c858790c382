"""What the commands say about a contrast."""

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
    rows: list[tuple[str, str]] = []
    for finding in contrast.findings()[:limit]:
        rows.append((f"{finding['finding']}.", finding["pattern"]))
        rows += [
            ("", finding[part]) for part in ("headline", "inside", "evidence") if finding[part]
        ]
    if rows:
        first, *others = rows
        output.table([first[0], output.printable(first[1])], others)
    click.echo(contrast.note)

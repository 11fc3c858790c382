from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log, options_of, sources_argument
from infixdb.readers.options import ReadOptions

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@sources_argument
@options_of(ReadOptions, without=["order_by"])
def append(log: "Log", sources: tuple[str, ...], **options: Any) -> None:
    """Add events to a log, and bring its results up to date.

    The sources may overlap with what the log has. They are read with the options of the load,
    unless others are given.
    """
    from infixdb.cli.summaries import print_load
    from infixdb.phrases import counted

    before = log.totals()
    if not log.append(list(sources), **options):
        click.echo("The log has all of this already.")
        return
    now = log.totals()
    gained = (counted(now[f"{it}s"] - before[f"{it}s"], it) for it in ("event", "case"))
    click.echo(f"Added {' and '.join(gained)}.")
    print_load(log)

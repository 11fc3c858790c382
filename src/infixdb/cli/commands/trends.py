"""The commands that follow the process over time."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import infixdb
from infixdb.cli.options import limit_option, opens_log, step_command
from infixdb.cli.output import printable, section
from infixdb.cli.summaries import print_changes
from infixdb.phrases import duration
from infixdb.steps import trends

if TYPE_CHECKING:
    from infixdb.trends.trend import Trend


@step_command(trends.trend)
@click.option("--output", metavar="FILE", help="Draw the chart in an .svg file.")
@limit_option(70, "of the last periods")
def trend(log: "infixdb.Log", found: "Trend", output: str | None, limit: int) -> None:
    from infixdb.pictures.svg import save_text

    if output and Path(output).suffix.lower() != ".svg":
        raise click.UsageError("--output must end in .svg.")
    print_changes(found, limit=5, lines=2)
    rows = [
        (*counts, duration(median), f"{start:%F}" + " (slow cases may be missing)" * is_recent)
        for start, *counts, median, is_recent in found.periods.tail(limit).rows()
    ]
    header = ["started", "ended", "active", "median duration", found.every]
    section(f"Cases by {found.every}", header, rows, len(found.periods))
    if output:
        save_text(output, found.svg, log.store.file())
        click.echo(printable(f"Wrote {output}"), err=True)


@click.command()
@opens_log()
@limit_option(20, "changes")
def changes(log: "infixdb.Log", limit: int) -> None:
    """Say when the process changed, and what did. It runs `trend`, unless that is stored."""
    from infixdb.trends.trend import stored

    with log.store.session() as session:
        found = stored(session)
    print_changes(found or log.trend(), limit, lines=6)

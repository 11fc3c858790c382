from typing import TYPE_CHECKING

import click

from infixdb.cli.options import opens_log
from infixdb.cli.output import printable

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log(read_only=True)
@click.option("--output", metavar="FILE", help="[default: <DB's stem>.html]")
def report(log: "Log", output: str | None) -> None:
    """Write one offline HTML file that sums up a log.

    It shows the stored patterns, skeleton and check, and holds no case ids or attributes.
    """
    click.echo(printable(f"Wrote {log.report(output)}"))

from typing import TYPE_CHECKING

import click

from infixdb.cli import output
from infixdb.cli.options import opens_log

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log(read_only=True)
def tables(log: "Log") -> None:
    """List a log's tables and views, and whether each is filled."""
    rows = log.tables().select("step", "is_filled", "name").rows()
    output.table(["step", "filled", "name"], [(s, "yes" if f else "no", n) for s, f, n in rows])

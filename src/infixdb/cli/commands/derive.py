from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log
from infixdb.cli.order_options import order_options
from infixdb.cli.summaries import print_totals

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@order_options
@opens_log()
def derive(log: "Log", **options: Any) -> None:
    """Work out the variants again, with other settings.

    It needs no source file. Patterns, the skeleton and all that builds on them are emptied.
    """
    log.derive(**options)
    print_totals(log)

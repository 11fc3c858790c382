from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log, options_of
from infixdb.steps.load_options import OrderOptions

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@options_of(OrderOptions)
@opens_log()
def derive(log: "Log", **options: Any) -> None:
    """Work out the variants again, with other settings.

    It needs no source file. The recorded steps run again.
    """
    from infixdb.cli.summaries import print_totals

    log.derive(**options)
    print_totals(log)

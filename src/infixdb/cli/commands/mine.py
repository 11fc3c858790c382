from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.mining_options import mining_options
from infixdb.cli.options import opens_log
from infixdb.cli.summaries import print_patterns

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@mining_options
@opens_log()
def mine(log: "Log", **options: Any) -> None:
    """Mine and store the frequent infix patterns."""
    print_patterns(log, log.mine(**options), limit=20)

from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log, options_of
from infixdb.steps.load_options import FilterOptions

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.argument("new_log")
@options_of(FilterOptions)
def filter(log: "Log", new_log: str, **options: Any) -> None:
    """Copy some of the cases to a new log."""
    from infixdb.cli.summaries import print_totals

    print_totals(log.filter(new_log, **options))

from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log, replace_option
from infixdb.cli.summaries import print_totals

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.argument("new_log")
@click.option("--where", metavar="SQL", help="A condition on the columns of `cases`.")
@click.option("--containing", metavar="PATTERN", help="A search, as 'a -> (b || c) ... d'.")
@click.option("--required", metavar="A", multiple=True, help="An activity that must occur.")
@click.option("--forbidden", metavar="A", multiple=True, help="An activity that must not.")
@replace_option
def filter(log: "Log", new_log: str, **options: Any) -> None:
    """Copy some of the cases to a new log."""
    print_totals(log.filter(new_log, **options))

from typing import Any

import click

from infixdb.cli.options import database_argument, database_options, replace_option
from infixdb.cli.order_options import order_options
from infixdb.cli.read_options import read_options
from infixdb.cli.summaries import print_load


@click.command()
@database_argument
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@read_options
@order_options
@replace_option
@database_options
def load(database: str, sources: tuple[str, ...], **options: Any) -> None:
    """Load an event log, and work out its variants.

    Several files, or a glob, make one log.
    """
    from infixdb import api

    with api.load(list(sources), database, **options) as log:
        print_load(log)

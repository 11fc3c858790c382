from typing import Any

import click

from infixdb.cli.options import database_argument, log_option, options_of, sources_argument
from infixdb.steps.load_options import LoadOptions


@click.command()
@database_argument
@sources_argument
@log_option
@options_of(LoadOptions)
def load(database: str, sources: tuple[str, ...], **options: Any) -> None:
    """Load an event log, and work out its variants.

    Several files, or a glob, make one log. The steps of a log that it replaces run again.
    """
    from infixdb import api
    from infixdb.cli.summaries import print_load

    with api.load(list(sources), database, **options) as log:
        print_load(log)

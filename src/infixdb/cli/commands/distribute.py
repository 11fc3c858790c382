from typing import Any

import click

from infixdb.cli.options import database_argument, log_option, options_of, sources_argument
from infixdb.steps.load_options import DaskOptions


@click.command()
@database_argument
@sources_argument
@log_option
@options_of(DaskOptions)
def distribute(database: str, sources: tuple[str, ...], **options: Any) -> None:
    """Load Parquet files on a Dask cluster.

    The sources and the folder must have the same paths on all machines.
    """
    from infixdb import api
    from infixdb.cli.summaries import print_load

    with api.load_on_cluster(list(sources), database, **options) as log:
        print_load(log)

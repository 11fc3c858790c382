from typing import Any

import click

from infixdb.cli.options import database_argument, database_options, replace_option
from infixdb.cli.order_options import order_options
from infixdb.cli.read_options import read_options
from infixdb.cli.summaries import print_load


@click.command()
@database_argument
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--scheduler", "client", metavar="ADDRESS", required=True, help="The cluster's Dask scheduler."
)
@click.option(
    "--folder",
    type=click.Path(file_okay=False),
    required=True,
    help="Where the workers write events, instances and cases.",
)
@click.option(
    "--partitions", type=int, help="Into how many parts the cases go.  [default: by the log's size]"
)
@read_options
@order_options
@replace_option
@database_options
def distribute(database: str, sources: tuple[str, ...], **options: Any) -> None:
    """Load Parquet files on a Dask cluster.

    The sources and the folder must have the same paths on all machines.
    """
    from infixdb.distributed.load import load_on_cluster

    with load_on_cluster(list(sources), database, **options) as log:
        print_load(log)

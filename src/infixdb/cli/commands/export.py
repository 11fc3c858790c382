from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log(read_only=True)
@click.argument("target")
@click.option(
    "--format",
    type=click.Choice(["parquet", "csv"]),
    help="Of the files in a folder.  [default: parquet]",
)
@click.option(
    "--tables",
    metavar="NAME",
    multiple=True,
    help="A table or view to write to the folder; repeat it for more.  [default: all results]",
)
@click.option(
    "--whole-database", is_flag=True, help="Put every log and your own tables in NAME.duckdb."
)
def export(log: "Log", target: str, **options: Any) -> None:
    """Write files for BI tools and spreadsheets.

    \b
    The name of TARGET says what is written:
      NAME.duckdb            a copy of the log, swapped in under open dashboards
      NAME.xes, NAME.xes.gz  the log as XES
      NAME, NAME/            a folder with a file per table of the log

    An earlier export of the same log is replaced, and nothing else.
    """
    for path in log.export(target, **options):
        click.echo(path)

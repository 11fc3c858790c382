import click

from infixdb.cli import output
from infixdb.cli.options import database_argument


@click.command()
@database_argument
@click.option("--log", "name", required=True, help="The log to remove.")
def drop(database: str, name: str) -> None:
    """Remove a log from a database.

    Its sub-logs stay, and so does any table that infixdb did not make.
    """
    from infixdb import api

    with api.open(database, name) as log:
        log.drop()
    click.echo(f"Dropped the log {output.printable(name)}.")

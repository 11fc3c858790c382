import click

from infixdb.cli import output
from infixdb.cli.options import database_argument


@click.command()
@database_argument
def logs(database: str) -> None:
    """List the logs in a database."""
    from infixdb import api

    columns, rows = ["cases", "events", "variants", "patterns"], []
    for name in api.logs(database):
        with api.open(database, name, read_only=True) as log:
            totals = log.totals()
        rows.append([*(totals[column] for column in columns), name])
    output.table([*columns, "log"], rows)

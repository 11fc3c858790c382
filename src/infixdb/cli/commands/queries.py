"""The commands that say what a database holds."""

import sys
from typing import Any

import click

import infixdb
from infixdb.cli import output
from infixdb.cli.options import (
    database_argument,
    log_option,
    opens_log,
    options_of,
)
from infixdb.steps.load_options import (
    Limits,
)


@click.command()
@database_argument
def logs(database: str) -> None:
    """List the logs in a database."""
    columns, rows = ["cases", "events", "variants", "patterns"], []
    for name in infixdb.logs(database):
        with infixdb.open(database, name, read_only=True) as log:
            totals = log.totals()
        rows.append([*(totals[column] for column in columns), name])
    output.table([*columns, "log"], rows)


@click.command()
@opens_log(read_only=True)
def tables(log: "infixdb.Log") -> None:
    """List a log's tables and views, and whether each is filled."""
    rows = log.tables().select("step", "is_filled", "name").rows()
    stale = log.stale()
    states = [(s, "stale" if s in stale else "yes" if f else "no", n) for s, f, n in rows]
    output.table(["step", "filled", "name"], states)


@click.command()
@database_argument
@click.argument("query", required=False)
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help="csv and json give every row, and table the first 200.",
)
@log_option()
@options_of(Limits)
def sql(database: str, query: str | None, format: str, **options: Any) -> None:
    """Run SQL, with all of infixdb's functions loaded.

    Plain names mean the tables of --log. Without QUERY, statements come from a pipe, or from a
    prompt. Statements that only read open DB read-only, beside other readers.
    """
    from infixdb.cli import console

    if query is None and not sys.stdin.isatty():
        query = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    if query is None:
        console.run_prompt(database, format, **options)
    else:
        console.run_script(database, query, format, **options)

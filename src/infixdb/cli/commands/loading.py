"""The commands that make, change and remove logs."""

import shlex
from typing import Any

import click

import infixdb
from infixdb.cli import output
from infixdb.cli.options import (
    database_argument,
    log_option,
    opens_log,
    options_of,
    sources_argument,
)
from infixdb.cli.summaries import (
    print_analysis,
    print_load,
    print_totals,
)
from infixdb.phrases import counted
from infixdb.readers.options import ReadOptions
from infixdb.steps.load_options import (
    AnalyzeOptions,
    DaskOptions,
    DeriveOptions,
    FilterOptions,
    Limits,
    LoadOptions,
)


@click.command()
@sources_argument
@click.option("--db", "database", metavar="FILE", help="[default: <SOURCE's stem>.duckdb]")
@log_option()
@options_of(AnalyzeOptions, without=["readable"])
def analyze(sources: tuple[str, ...], database: str | None, **options: Any) -> None:
    """Load a log, mine it, sum it up and write a report.

    This is the main job. Given no threshold, the support moves from 5% until the patterns are few
    enough to read.
    """
    from infixdb.api import default_database
    from infixdb.report.contents import report_beside

    database = database or str(default_database(sources))
    with infixdb.analyze(list(sources), database, **options) as log:
        print_analysis(log)
        report = options["output"] or report_beside(log.store)
        output.heading(f"The tables are in {database}, and the report is {report}")
        command = f"infixdb explore {shlex.quote(database)}"
        click.echo(output.printable(f"For the map, the rules and each case, run: {command}"))
        _fail_if_stale(log)


@click.command()
@database_argument
@sources_argument
@log_option()
@options_of(LoadOptions)
def load(database: str, sources: tuple[str, ...], **options: Any) -> None:
    """Load an event log, and work out its variants.

    Several files, or a glob, make one log. The steps of a log that it replaces run again.
    """
    with infixdb.load(list(sources), database, **options) as log:
        print_load(log)
        _fail_if_stale(log)


@click.command()
@database_argument
@sources_argument
@log_option()
@options_of(DaskOptions)
def distribute(database: str, sources: tuple[str, ...], **options: Any) -> None:
    """Load Parquet files on a Dask cluster.

    The sources and the folder must have the same paths on all machines.
    """
    with infixdb.load_on_cluster(list(sources), database, **options) as log:
        print_load(log)
        _fail_if_stale(log)


@click.command()
@opens_log()
@sources_argument
@options_of(ReadOptions, without=["order_by"])
def append(log: "infixdb.Log", sources: tuple[str, ...], **options: Any) -> None:
    """Add events to a log, and bring its results up to date.

    The sources may overlap with what the log has. They are read with the options of the load,
    unless others are given.
    """
    before = log.totals()
    if log.append(list(sources), **options):
        now = log.totals()
        gained = (counted(now[f"{it}s"] - before[f"{it}s"], it) for it in ("event", "case"))
        click.echo(f"Added {' and '.join(gained)}.")
        print_load(log)
    else:
        click.echo("The log has all of this already.")
    _fail_if_stale(log)


@click.command()
@options_of(DeriveOptions)
@opens_log()
def derive(log: "infixdb.Log", **options: Any) -> None:
    """Work out the variants again, with other settings.

    It needs no source file. The recorded steps run again.
    """
    log.derive(**options)
    print_totals(log)
    _fail_if_stale(log)


@click.command()
@opens_log()
def refresh(log: "infixdb.Log") -> None:
    """Run the recorded steps whose results are stale."""
    log.refresh()
    _fail_if_stale(log)
    click.echo("All results are current.")


@click.command()
@opens_log()
@click.argument("step")
def forget(log: "infixdb.Log", step: str) -> None:
    """Remove the results of a step or a named check, and never run it again."""
    log.forget(step)
    click.echo(f"Forgot {output.printable(step)}.")


@click.command()
@opens_log()
@click.argument("new_log")
@options_of(FilterOptions)
def filter(log: "infixdb.Log", new_log: str, **options: Any) -> None:
    """Copy some of the cases to a new log, and reshape them.

    The options apply in the order in which they are listed.
    """
    part = log.filter(new_log, **options)
    print_load(part)
    _fail_if_stale(part)


@click.command()
@database_argument
@click.option("--log", "name", required=True, help="The log to remove.")
@options_of(Limits)
def drop(database: str, name: str, **limits: Any) -> None:
    """Remove a log from a database.

    Its sub-logs stay, and so does any table that infixdb did not make.
    """
    with infixdb.open(database, name, **limits) as log:
        log.drop()
    click.echo(f"Dropped the log {output.printable(name)}.")


def _fail_if_stale(log: "infixdb.Log") -> None:
    """The change stands, but a scheduler has to notice that results are missing."""
    if stale := log.stale():
        click.echo(output.printable(f"Stale: {', '.join(stale)}."), err=True)
        raise click.exceptions.Exit(4)

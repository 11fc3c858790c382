import shlex
from typing import Any

import click

from infixdb.cli import output
from infixdb.cli.options import log_option, options_of, sources_argument
from infixdb.steps.load_options import AnalyzeOptions


@click.command()
@sources_argument
@click.option("--db", "database", metavar="FILE", help="[default: <SOURCE's stem>.duckdb]")
@log_option
@options_of(AnalyzeOptions, without=["readable"])
def analyze(sources: tuple[str, ...], database: str | None, **options: Any) -> None:
    """Load a log, mine it, sum it up and write a report.

    This is the main job. Given no threshold, the support moves from 5% until the patterns are few
    enough to read.
    """
    from infixdb import api
    from infixdb.cli.summaries import print_analysis
    from infixdb.report.contents import report_beside

    database = database or str(api.default_database(sources))
    with api.analyze(list(sources), database, **options) as log:
        print_analysis(log)
        report = options["output"] or report_beside(log.store)
    output.heading(f"The tables are in {database}, and the report is {report}")
    click.echo(output.printable(f"Look further with: infixdb explore {shlex.quote(database)}"))

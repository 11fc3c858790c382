import shlex
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from infixdb.cli import output, summaries
from infixdb.cli.mining_options import mining_options
from infixdb.cli.options import database_options, replace_option
from infixdb.cli.order_options import order_options
from infixdb.cli.read_options import read_options
from infixdb.cli.skeleton_options import skeleton_options


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--db", "database", metavar="FILE", help="[default: <SOURCE's stem>.duckdb]")
@click.option(
    "--output", "report", metavar="FILE", help="The report.  [default: beside the database]"
)
@read_options
@order_options
@mining_options
@skeleton_options
@replace_option
@database_options
def analyze(
    sources: tuple[str, ...], database: str | None, report: str | None, **options: Any
) -> None:
    """Load a log, mine it, sum it up and write a report.

    This is the main job. Given no threshold, the support rises from 5% until the patterns are few
    enough to read.
    """
    from infixdb import api
    from infixdb.mining.options import MiningOptions
    from infixdb.skeleton.settings import Settings

    # A mistake in these should show before the load, which may be long.
    mining = MiningOptions.of(**_taken(options, MiningOptions))
    skeleton = Settings.of(**_taken(options, Settings))
    database = database or _default_database(sources[0])
    with api.load(list(sources), database, **options) as log:
        summaries.print_load(log)
        from infixdb.cli import main_job

        main_job.analyze(log, mining, skeleton, Path(database), report)
    click.echo(output.printable(f"Look further with: infixdb explore {shlex.quote(database)}"))


def _taken(options: dict[str, Any], kind: Any) -> dict[str, Any]:
    return {field.name: options.pop(field.name) for field in fields(kind)}


def _default_database(source: str) -> str:
    name = f"{_stem(source)}.duckdb"
    # A database that is the source is only to be read.
    is_source = Path(name).resolve() == Path(source).resolve()
    return f"{_stem(source)}_log.duckdb" if is_source else name


def _stem(source: str) -> str:
    """Without .gz, the format's ending, or a glob's wildcards."""
    stem = Path(Path(source).name.removesuffix(".gz")).stem
    return stem.translate(dict.fromkeys(map(ord, "*?[]"))).strip("-_. ") or "log"

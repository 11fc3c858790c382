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

_SKELETON_OPTIONS = ("noise", "required", "forbidden", "split", "boundary")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--db", "database", metavar="FILE", help="[default: <SOURCE's stem>.duckdb]")
@read_options
@order_options
@mining_options
@skeleton_options
@replace_option
@database_options
def analyze(sources: tuple[str, ...], database: str | None, **options: Any) -> None:
    """Load a log, mine it, and sum it up: the main job.

    Given no threshold, the support rises from 5% until the patterns are few enough to read.
    """
    from infixdb import api
    from infixdb.cli.skeleton_summary import print_skeleton
    from infixdb.mining.options import MiningOptions
    from infixdb.mining.step import mine

    mining = MiningOptions.of(
        **{field.name: options.pop(field.name) for field in fields(MiningOptions)}
    )
    skeleton = {name: options.pop(name) for name in _SKELETON_OPTIONS}
    database = database or f"{_stem(sources[0])}.duckdb"
    with api.load(list(sources), database, **options) as log:
        summaries.print_load(log)
        summaries.print_variants(log, limit=5)
        summaries.print_patterns(log, mine(log.store, mining, readable=True), limit=10)
        print_skeleton(log.skeleton(**skeleton), limit=3)
    output.heading(f"Stored in {database}")


def _stem(source: str) -> str:
    """Without .gz, the format's ending, or a glob's wildcards."""
    stem = Path(Path(source).name.removesuffix(".gz")).stem
    return stem.translate(dict.fromkeys(map(ord, "*?[]"))).strip("-_. ") or "log"

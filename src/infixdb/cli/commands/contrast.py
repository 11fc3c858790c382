from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.option(
    "--measure", metavar="COLUMN", help="A numeric column of `cases`. [default: duration_seconds]"
)
@click.option("--where", metavar="SQL", help="Or a condition on the columns of `cases`.")
@click.option("--top", default=10, show_default=True, help="The most findings to look for.")
def contrast(log: "Log", **options: Any) -> None:
    """Find the patterns that set slow cases, or any others, apart.

    Fills pattern_contrast, and prints the findings.
    """
    from infixdb.cli.contrast_summary import print_contrast

    log.contrast(**options)
    print_contrast(log.store)

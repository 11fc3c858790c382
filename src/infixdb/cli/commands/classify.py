from typing import TYPE_CHECKING

import click

from infixdb.cli.options import opens_log

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.option("--against", metavar="LOG", required=True, help="The log to learn the process from.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    help="How many broken rules to print.",
)
def classify(log: "Log", against: str, limit: int) -> None:
    """Judge whether the process behind LOG could have produced each case.

    LOG may be noisy, and needs no skeleton. Fills conformance and violations, and prints the
    rules that are broken most.
    """
    from infixdb.cli.skeleton_summary import print_check

    log.classify(against)
    print_check(log.store, limit)

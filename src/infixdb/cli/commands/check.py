from typing import TYPE_CHECKING

import click

from infixdb.cli.options import opens_log
from infixdb.cli.skeleton_options import limit_option

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.option("--against", metavar="LOG", help="Use this log's skeleton, not that of --log.")
@limit_option(20, "broken rules")
def check(log: "Log", against: str | None, limit: int) -> None:
    """Find the cases that break a stored skeleton.

    Fills conformance and violations, and prints the rules that are broken most.
    """
    from infixdb.cli.skeleton_summary import print_check

    log.check(against)
    print_check(log.store, limit)

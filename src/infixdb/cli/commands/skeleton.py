from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log
from infixdb.cli.skeleton_options import limit_option, skeleton_options

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@skeleton_options
@click.option(
    "--activities", metavar="A", multiple=True, help="Print only the rules among these. Repeatable."
)
@click.option(
    "--relations",
    metavar="R",
    multiple=True,
    help="Print only this relation, such as response. Repeatable.",
)
@click.option(
    "--neighbours", is_flag=True, help="Also print what --activities are directly tied to."
)
@limit_option(50, "rules of each kind")
def skeleton(
    log: "Log",
    activities: tuple[str, ...],
    relations: tuple[str, ...],
    neighbours: bool,
    limit: int,
    **options: Any,
) -> None:
    """Discover the rules that the log obeys.

    Stores them all in skeleton_activities and skeleton_relations, and prints those that no others
    imply.
    """
    from infixdb.cli.skeleton_summary import print_skeleton

    found = log.skeleton(**options)
    view = found.view(
        activities=activities or None, relations=relations or None, neighbours=neighbours
    )
    print_skeleton(found, limit, view)

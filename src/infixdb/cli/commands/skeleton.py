from typing import TYPE_CHECKING

import click

from infixdb.cli.options import limit_option, step_command
from infixdb.steps import conformance

if TYPE_CHECKING:
    from infixdb.skeleton.model import Skeleton


@step_command(conformance.skeleton)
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
    _: object,
    found: "Skeleton",
    activities: tuple[str, ...],
    relations: tuple[str, ...],
    neighbours: bool,
    limit: int,
) -> None:
    from infixdb.cli.skeleton_summary import print_skeleton

    view = found.view(
        activities=activities or None, relations=relations or None, neighbours=neighbours
    )
    print_skeleton(found, limit, view)

"""Options of the commands that build a skeleton, or print rules."""

import click

from infixdb.cli.options import Decorator, together


def limit_option(default: int, what: str) -> Decorator:
    return click.option(
        "--limit",
        type=click.IntRange(min=1),
        default=default,
        show_default=True,
        help=f"How many {what} to print.",
    )


def _activities_option(name: str, description: str) -> Decorator:
    return click.option(name, metavar="A", multiple=True, help=f"{description} Repeatable.")


skeleton_options = together(
    click.option(
        "--noise",
        metavar="SHARE",
        default="0",
        show_default=True,
        help="The share of exceptions that a rule may have, as 0.05 or 5%.",
    ),
    _activities_option("--required", "Learn only from cases in which A occurs."),
    _activities_option("--forbidden", "Learn only from cases without A."),
    click.option(
        "--split",
        metavar="A B",
        nargs=2,
        multiple=True,
        help="Rename A to A.1 after a B, and to A.0 elsewhere. Repeatable.",
    ),
    _activities_option("--boundary", "Order rules do not look past A, which restarts a loop."),
)

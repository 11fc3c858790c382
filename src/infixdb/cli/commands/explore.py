from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log(read_only=True)
@click.option(
    "--port", type=click.IntRange(0, 65535), help="0 takes any that is free.  [default: 8642]"
)
@click.option("--browser/--no-browser", default=True, help="Open the page in a browser.")
def explore(log: "Log", **options: Any) -> None:
    """Explore patterns, cases and skeletons in a browser.

    Serves this computer only, until Ctrl+C, and changes nothing in DB.
    """
    log.explore(**options)

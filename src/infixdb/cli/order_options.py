"""The options that refine the order of activity instances."""

import click

from infixdb.choices import BACK_TO_BACK, GRANULARITIES
from infixdb.cli.options import together

order_options = together(
    click.option(
        "--back-to-back",
        type=click.Choice(BACK_TO_BACK),
        default=BACK_TO_BACK[0],
        show_default=True,
        help="How to read work that starts exactly as other work ends.",
    ),
    click.option(
        "--granularity",
        type=click.Choice(GRANULARITIES),
        help="Treat what happens within one such unit of time as concurrent.",
    ),
)

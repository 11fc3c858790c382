"""The options that refine the order of activity instances."""

import click

from infixdb.choices import BACK_TO_BACK, GRANULARITIES
from infixdb.cli.options import together

order_options = together(
    click.option(
        "--back-to-back",
        type=click.Choice(BACK_TO_BACK),
        help="How to read work that starts just as other work ends.  [at first: sequential]",
    ),
    click.option(
        "--granularity",
        type=click.Choice(GRANULARITIES),
        help="Treat what happens within one such unit of time as concurrent.",
    ),
)

"""The options of `mine`, which `analyze` takes too."""

import click

from infixdb.choices import COUNTS, KEEPS, WEIGHTS
from infixdb.cli.options import Decorator, together


def _choice(name: str, choices: tuple[str, ...], text: str) -> Decorator:
    kind = click.Choice(choices)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=text)


def _number(name: str, text: str) -> Decorator:
    return click.option(name, type=int, metavar="N", help=text)


mining_options = together(
    click.option("--min-support", metavar="SHARE", help="As 0.05 or 5%.  [default: 5%]"),
    _number("--min-count", "The threshold as a number of cases or variants."),
    _number("--top", "Use the highest threshold that gives at least N patterns."),
    _choice("--weight", WEIGHTS, "Whether a variant counts once, or once per case."),
    _choice("--count", COUNTS, "Whether a match counts once per variant, or once per root node."),
    _choice("--keep", KEEPS, "Which of the frequent patterns to store."),
    _number("--max-size", "The most nodes in a pattern, operators included."),
    _number("--max-patterns", "Stop, storing nothing, past N patterns.  [default: 1000000]"),
    click.option("--start-end", is_flag=True, help="Find prefixes and suffixes too."),
    click.option("--fold-loops", is_flag=True, help="Read a -> a -> a as a+."),
)

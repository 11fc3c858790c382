"""The commands that make process models."""

from typing import TYPE_CHECKING

import click

import infixdb
from infixdb.cli.options import step_command
from infixdb.cli.output import printable
from infixdb.steps import discovery

if TYPE_CHECKING:
    from infixdb.discovery.model import Model


@step_command(discovery.discover)
def discover(log: "infixdb.Log", model: "Model") -> None:
    click.secho(printable(str(model)), bold=True)

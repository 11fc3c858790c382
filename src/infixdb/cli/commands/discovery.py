"""The commands that make process models, and save them."""

from typing import TYPE_CHECKING

import click

import infixdb
from infixdb.cli.options import opens_log, step_command
from infixdb.cli.output import printable, section
from infixdb.phrases import figure
from infixdb.steps import discovery

if TYPE_CHECKING:
    import polars as pl

    from infixdb.discovery.model import Model


def _model_file(_: object, __: object, path: str | None) -> str | None:
    if path is not None:
        from infixdb.models.saving import checked_suffix

        checked_suffix(path)
    return path


_output_option = click.option(
    "--output", metavar="FILE", callback=_model_file, help="Save it: .bpmn, .pnml, .ptml or .svg."
)


@step_command(discovery.discover)
@_output_option
def discover(log: "infixdb.Log", model: "Model", output: str | None) -> None:
    _show(log, model, output)


@step_command(discovery.grow)
@_output_option
def grow(log: "infixdb.Log", found: "Model | pl.DataFrame", output: str | None) -> None:
    import polars as pl

    if not isinstance(found, pl.DataFrame):
        _show(log, found, output)
        return
    if output:
        raise click.UsageError("--output needs --variant or --pattern. Or use `infixdb model`.")
    rows = [
        (gain, figure(fitness), figure(precision), support, pattern)
        for _, pattern, support, gain, fitness, precision in found.rows()
    ]
    header = ["cases gained", "fitness", "precision", "support", "pattern"]
    section("What the model would gain by each pattern", header, rows)
    click.echo("Add one with --pattern TEXT." if rows else "It lacks none of the mined patterns.")


@click.command("model")
@opens_log(read_only=True)
@click.option(
    "--model", "model_name", metavar="NAME", default="main", show_default=True, help="Which one."
)
@_output_option
def stored_model(log: "infixdb.Log", model_name: str, output: str | None) -> None:
    """Show a stored model's figures, and save or draw it."""
    _show(log, log.model(model_name), output)


def _show(log: "infixdb.Log", model: "Model", output: str | None) -> None:
    from infixdb.models.saving import save_model

    click.secho(printable(str(model)), bold=True)
    if output:
        save_model(model.name, model.tree, output, log.store.file())
        click.echo(printable(f"Wrote {output}"))

"""The command that aligns cases with a model."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import infixdb
from infixdb.cli.options import limit_option, step_command
from infixdb.cli.output import printable, section
from infixdb.phrases import counted, percent
from infixdb.steps import models

if TYPE_CHECKING:
    from infixdb.alignments.summary import AlignmentSummary


def _svg_file(_: object, __: object, path: str | None) -> str | None:
    if path is not None and Path(path).suffix.lower() != ".svg":
        raise click.UsageError("--output must end in .svg.")
    return path


@step_command(models.align)
@limit_option(10, "deviations")
@click.option(
    "--output", metavar="FILE", callback=_svg_file, help="Draw them on the model, in an .svg file."
)
def align(log: "infixdb.Log", found: "AlignmentSummary", limit: int, output: str | None) -> None:
    from infixdb.alignments.picture import WORDS
    from infixdb.pictures.svg import save_text

    click.secho(str(found), bold=True)
    if found.open_count:
        click.echo(f"Aligned with the start of a run: {counted(found.open_count, 'open case')}.")
    if found.undecided_count:
        click.echo(
            f"Undecided, and in none of these figures: {counted(found.undecided_count, 'case')}. "
            "See alignments.reason, or raise --max-states."
        )
    decided = found.case_count - found.undecided_count
    rows = [
        (cases, percent(cases / decided), moves, f"{WORDS[kind]}: {activity}")
        for kind, activity, moves, cases in found.deviations.head(limit).rows()
    ]
    header = ["cases", "share", "times", "deviation"]
    section("Most common deviations", header, rows, len(found.deviations))
    if output:
        save_text(output, found.svg, log.store.file())
        click.echo(printable(f"Wrote {output}"))

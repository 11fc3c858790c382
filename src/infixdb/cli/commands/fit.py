from typing import TYPE_CHECKING

import click

from infixdb.cli import output
from infixdb.cli.options import limit_option, step_command
from infixdb.phrases import counted
from infixdb.steps import models

if TYPE_CHECKING:
    import polars as pl


@step_command(models.fit)
@limit_option(20, "patterns")
def fit(_: object, verdicts: "pl.DataFrame", limit: int) -> None:
    fits = verdicts["fits"]
    click.echo(f"The model can perform {fits.sum():,} of {counted(len(fits), 'pattern')}.")
    for title, chosen in {"It lacks": ~fits, "Undecided:": fits.is_null()}.items():
        found = verdicts.filter(chosen).select("pattern_id", "support", "pattern", "reason")
        if found.is_empty():
            continue
        shown = f"; the first {limit}" if len(found) > limit else ""
        output.heading(f"{title} {counted(len(found), 'pattern')}{shown}")
        rows = [row for *about, why in found.head(limit).rows() for row in (about, ("", "", why))]
        output.table(["id", "support", "pattern"], rows)

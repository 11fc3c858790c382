from typing import TYPE_CHECKING

import click

from infixdb.cli import output
from infixdb.cli.options import opens_log
from infixdb.cli.skeleton_options import limit_option
from infixdb.phrases import counted

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.argument("model", type=click.Path(dir_okay=False))
@click.option(
    "--max-states",
    type=int,
    metavar="N",
    help="Leave a pattern undecided past N states of a search.  [default: 100000]",
)
@limit_option(20, "patterns")
def fit(log: "Log", model: str, max_states: int | None, limit: int) -> None:
    """Find the patterns that a PNML, PTML or BPMN model lacks.

    Fills pattern_fit. Needs pm4py.
    """
    verdicts = log.fit(model, max_states=max_states)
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

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from infixdb.cli.options import opens_log

if TYPE_CHECKING:
    from infixdb.log import Log
    from infixdb.pictures.svg import Picture


@click.command()
@opens_log(read_only=True)
@click.option("--pattern", metavar="ID|TEXT", help="A stored pattern, or any pattern's text.")
@click.option("--variant", metavar="ID", type=int, help="A variant.")
@click.option("--case", metavar="ID", help="The timeline of a case.")
@click.option("--skeleton", is_flag=True, help="The stored skeleton.")
@click.option("--activities", metavar="A", multiple=True, help="Of the skeleton. Repeatable.")
@click.option("--relations", metavar="R", multiple=True, help="Of the skeleton. Repeatable.")
@click.option("--neighbours", is_flag=True, help="Add what --activities are directly tied to.")
@click.option("--hyper-arcs/--no-hyper-arcs", default=True, help="Bundle like rules.")
@click.option(
    "--output",
    metavar="FILE",
    help="An .svg file or, for the skeleton, a .dot file.  [default: SVG on standard output]",
)
def draw(
    log: "Log",
    pattern: str | None,
    variant: int | None,
    case: str | None,
    skeleton: bool,
    output: str | None,
    **view: Any,
) -> None:
    """Save a picture of a pattern, variant, case or skeleton."""
    from infixdb.pictures.files import save_text
    from infixdb.skeleton.discover import stored

    if [pattern, variant, case, skeleton or None].count(None) != 3:
        raise click.UsageError("Give one of --pattern, --variant, --case and --skeleton.")
    suffix = Path(output).suffix.lower() if output else ".svg"
    if suffix not in ((".svg", ".dot", ".gv") if skeleton else (".svg",)):
        raise click.UsageError("--output must end in .svg or, with --skeleton, in .dot.")
    if skeleton:
        with log.store.session() as session:
            found = stored(session)
        view["activities"] = view["activities"] or None
        text = found.draw(**view).svg if suffix == ".svg" else found.to_dot(**view)
    else:
        text = _picture(log, pattern, variant, case).svg
    if output:
        save_text(output, text, log.store.file())
    else:
        click.echo(text.encode(), nl=False)


def _picture(log: "Log", pattern: str | None, variant: int | None, case: str | None) -> "Picture":
    from infixdb.pictures import draw, timeline

    if pattern is not None and not pattern.isdecimal():
        return draw.draw(pattern)
    with log.store.session() as session:
        if case is not None:
            return timeline.timeline(timeline.case_instances(session, case))
        if pattern:
            return draw.draw_rows([draw.stored_tree(session, "pattern", pattern)])
        return draw.draw_rows([draw.stored_tree(session, "variant", str(variant))])

"""The commands that write files and pages from a log, and leave it as it is."""

from pathlib import Path
from typing import Any

import click

import infixdb
from infixdb.cli.options import (
    opens_log,
    options_of,
)
from infixdb.cli.output import printable
from infixdb.explorer.options import ExploreOptions
from infixdb.exports.options import ExportOptions
from infixdb.skeleton.settings import GraphOptions


@click.command()
@opens_log(read_only=True)
@click.argument("target")
@options_of(ExportOptions)
def export(log: "infixdb.Log", target: str, **options: Any) -> None:
    """Write files for BI tools and spreadsheets.

    \b
    The name of TARGET says what is written:
      NAME.duckdb            a copy of the log, swapped in under open dashboards
      NAME.xes, NAME.xes.gz  the log as XES
      NAME, NAME/            a folder with a file per table of the log

    An earlier export of the same log is replaced, and nothing else.
    """
    for path in log.export(target, **options):
        click.echo(path)


@click.command()
@opens_log(read_only=True)
@click.option("--output", metavar="FILE", help="[default: <DB's stem>.html]")
@click.option("--attributes", is_flag=True, help="Show findings on attributes and resources too.")
def report(log: "infixdb.Log", output: str | None, attributes: bool) -> None:
    """Write one offline HTML file that sums up a log.

    It shows the stored patterns, skeleton and check, and holds no case ids, and
    attributes only if asked to.
    """
    click.echo(printable(f"Wrote {log.report(output, attributes=attributes)}"))


@click.command()
@opens_log(read_only=True)
@click.option("--pattern", metavar="ID|TEXT", help="A stored pattern, or any pattern's text.")
@click.option("--variant", metavar="ID", type=int, help="A variant.")
@click.option("--case", metavar="ID", help="A case's timeline, with what `align` found.")
@click.option("--skeleton", is_flag=True, help="The stored skeleton.")
@options_of(GraphOptions)
@click.option(
    "--output",
    metavar="FILE",
    help="An .svg file or, for the skeleton, a .dot file.  [default: SVG on standard output]",
)
def draw(
    log: "infixdb.Log",
    pattern: str | None,
    variant: int | None,
    case: str | None,
    skeleton: bool,
    output: str | None,
    **view: Any,
) -> None:
    """Save a picture of a pattern, variant, case or skeleton."""
    from infixdb.pictures.draw import draw_rows, stored_tree
    from infixdb.pictures.svg import save_text
    from infixdb.pictures.timeline import case_instances, case_moves, timeline
    from infixdb.skeleton.discover import stored

    if [pattern, variant, case, skeleton or None].count(None) != 3:
        raise click.UsageError("Give one of --pattern, --variant, --case and --skeleton.")
    suffix = Path(output).suffix.lower() if output else ".svg"
    if suffix not in ((".svg", ".dot", ".gv") if skeleton else (".svg",)):
        raise click.UsageError("--output must end in .svg or, with --skeleton, in .dot.")
    with log.store.session() as session:
        if skeleton:
            found = stored(session)
            text = found.draw(**view).svg if suffix == ".svg" else found.to_dot(**view)
        elif case is not None:
            text = timeline(case_instances(session, case), moves=case_moves(session, case)).svg
        elif pattern is None:
            text = draw_rows([stored_tree(session, "variant", str(variant))]).svg
        elif pattern.isdecimal():
            text = draw_rows([stored_tree(session, "pattern", pattern)]).svg
        else:
            text = infixdb.draw(pattern).svg
    if output:
        save_text(output, text, log.store.file())
    else:
        click.echo(text.encode(), nl=False)


@click.command()
@opens_log(read_only=True)
@options_of(ExploreOptions)
def explore(log: "infixdb.Log", **options: Any) -> None:
    """Explore the map, findings, patterns, rules, model and cases in a browser.

    Serves this computer only, until Ctrl+C, and changes nothing in DB. Other programs can write
    to DB meanwhile.
    """
    from infixdb.explorer import server
    from infixdb.explorer.lease import letting_go

    with letting_go(log.store) as lease:
        server.explore(lease, ExploreOptions(**options))

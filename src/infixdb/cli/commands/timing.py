"""The commands that say where the time goes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import infixdb
from infixdb.cli.options import limit_option, opens_log, options_of, step_command
from infixdb.cli.output import paragraph, printable, section
from infixdb.cli.summaries import print_waits
from infixdb.phrases import counted, duration, percent
from infixdb.steps import timing
from infixdb.timing.options import BetweenOptions, MapOptions

if TYPE_CHECKING:
    import polars as pl


@step_command(timing.calendar)
def calendar(log: "infixdb.Log", _: object) -> None:
    stored, zone = log.store.require("calendar"), log.store.require("load")["time_zone"]
    paragraph("", f"Working time is {' and '.join(stored['hours'])}, in {zone}.")
    holidays = [f"those of {stored['country']}"] * bool(stored["country"])
    holidays += [f"{counted(len(stored['holiday']), 'day')} of your own"] * bool(stored["holiday"])
    paragraph("", f"Holidays: {', and '.join(holidays) or 'none'}.")


@step_command(timing.causes)
@limit_option(10, "waits")
def causes(log: "infixdb.Log", paths: "pl.DataFrame", limit: int) -> None:
    from infixdb.timing.reasons import CAUSES

    totals = [(float(paths[f"{cause}_seconds"].sum()), cause) for cause in CAUSES]
    whole = sum(seconds for seconds, _ in totals)
    rows = [(duration(it), percent(it / whole), cause) for it, cause in totals if it]
    section("All waiting, by cause", ["in all", "share", "cause"], rows)
    paragraph("", "" if rows else "No case ever waits.")
    print_waits(log, limit)


@click.command("map")
@opens_log(read_only=True)
@options_of(MapOptions)
@click.option("--output", metavar="FILE", help="An .svg file.  [default: <DB's stem>-map.svg]")
def draw_map(log: "infixdb.Log", output: str | None, **options: Any) -> None:
    """Draw the process map, by frequency or by waiting."""
    from infixdb.pictures.svg import save_text
    from infixdb.report.contents import title_of

    output = output or Path(f"{title_of(log.store)}-map.svg").name
    if Path(output).suffix.lower() != ".svg":
        raise click.UsageError("--output must end in .svg.")
    save_text(output, log.map(**options).svg, log.store.file())
    click.echo(printable(f"Wrote {output}"))


@click.command()
@opens_log(read_only=True)
@click.argument("ends", metavar="[SOURCE] [TARGET]", nargs=-1)
@click.option("--source", metavar="ACTIVITY", multiple=True, help="In place of SOURCE. Repeatable.")
@click.option("--target", metavar="ACTIVITY", multiple=True, help="In place of TARGET. Repeatable.")
@options_of(BetweenOptions, without=("source", "target"))
@limit_option(20, "values of --by")
def between(log: "infixdb.Log", ends: tuple[str, ...], limit: int, **options: Any) -> None:
    """Say how long it takes from the end of one activity to the start of another.

    Several sources or targets stand for any of them.
    """
    unnamed = [side for side in ("source", "target") if not options[side]]
    if len(ends) != len(unnamed):
        raise click.UsageError("Give SOURCE or --source, and TARGET or --target.")
    options.update(zip(unnamed, ends, strict=True))
    found = log.between(**options)
    for sentence in found.sentences():
        paragraph("", sentence)
    if found.groups is None:
        return
    by, counts = found.groups.columns[0], ["count", "reached", "never", "open"]
    deadline = ["within"] * ("within" in found.summary.columns)
    rows = [
        [
            *(row[name] for name in counts),
            duration(row["median_seconds"], found.options.clock),
            duration(row["p90_seconds"], found.options.clock),
            *(
                "" if row["share_within"] is None else percent(row["share_within"])
                for _ in deadline
            ),
            "NULL" if row[by] is None else str(row[by]),
        ]
        for row in found.groups.head(limit).to_dicts()
    ]
    section(f"By {by}", [*counts, "median", "90%", *deadline, by], rows, len(found.groups))

"""What the commands say about a log, its variants and its patterns."""

from typing import TYPE_CHECKING

import click

from infixdb.cli import output
from infixdb.phrases import counted, duration, mining_summary, percent

if TYPE_CHECKING:
    import polars as pl

    from infixdb.log import Log


def print_load(log: "Log") -> None:
    with log.store.session() as session:
        for note, rows in session.query("summaries/load_notes").fetchall():
            count = "" if rows is None else f" ({counted(rows, 'row')})"
            click.echo(output.printable(note) + count, err=True)
    print_totals(log)


def print_totals(log: "Log") -> None:
    totals = log.totals()
    counts = [
        counted(totals["cases"], "case"),
        counted(totals["events"], "event"),
        counted(totals["activities"], "activity", "activities"),
        counted(totals["variants"], "variant"),
    ]
    click.secho(f"Log {output.printable(log.name)}: {', '.join(counts)}", bold=True)
    if totals["first_day"]:
        click.echo(
            f"From {totals['first_day']} to {totals['last_day']}. "
            f"The median case takes {duration(totals['median_seconds'])}."
        )


def print_variants(log: "Log", limit: int) -> None:
    with log.store.session() as session:
        rows = session.query("summaries/top_variants", limit=limit).fetchall()
    output.heading("Most frequent variants")
    output.table(
        ["cases", "share", "variant"],
        [(cases, percent(share), variant) for cases, share, variant in rows],
    )


def print_patterns(log: "Log", patterns: "pl.DataFrame", limit: int) -> None:
    found = mining_summary(log.store.require("mine"), len(patterns))
    if patterns.is_empty():
        output.heading(f"{found}. Try a lower --min-support, or --top 20.")
        return
    output.heading(found + (f"; the first {limit}" if len(patterns) > limit else ""))
    rows = patterns.head(limit).select("pattern_id", "support", "share", "pattern").rows()
    output.table(
        ["id", "support", "share", "pattern"],
        [(number, support, percent(share), text) for number, support, share, text in rows],
    )

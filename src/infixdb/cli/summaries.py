"""What the commands say about a log, its variants and its patterns."""

import click

from infixdb.cli import output
from infixdb.log import Log
from infixdb.phrases import counted, duration, mining_summary, percent
from infixdb.storage.templates import Sql

_VARIANTS = Sql(
    "SELECT case_count, case_count / (SELECT count(*) FROM cases), variant "
    "FROM variants ORDER BY variant_id"
)
_PATTERNS = Sql("SELECT pattern_id, support, share, pattern FROM patterns ORDER BY pattern_id")


def print_analysis(log: Log) -> None:
    from infixdb.cli.contrast_summary import print_contrast
    from infixdb.cli.skeleton_summary import print_skeleton
    from infixdb.skeleton.discover import stored

    print_load(log)
    if log.store.settings("mine"):
        print_contrast(log.store, limit=3)
        print_patterns(log, limit=10)
    print_variants(log, limit=3)
    if log.store.settings("skeleton"):
        with log.store.session() as session:
            print_skeleton(stored(session), limit=2)


def print_load(log: Log) -> None:
    with log.store.session() as session:
        for note, rows in session.query(Sql("SELECT note, row_count FROM load_notes")).fetchall():
            count = "" if rows is None else f" ({counted(rows, 'row')})"
            click.echo(output.printable(note) + count, err=True)
    print_totals(log)


def print_totals(log: Log) -> None:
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


def print_variants(log: Log, limit: int) -> None:
    with log.store.session() as session:
        rows = session.query(_VARIANTS).limit(limit).fetchall()
    output.heading("Most frequent variants")
    output.table(
        ["cases", "share", "variant"],
        [(cases, percent(share), variant) for cases, share, variant in rows],
    )


def print_patterns(log: Log, limit: int) -> None:
    with log.store.session() as session:
        patterns = session.query(_PATTERNS)
        count, rows = len(patterns), patterns.limit(limit).fetchall()
    found = mining_summary(log.store.require("mine"), count)
    if not rows:
        output.heading(f"{found}. Try a lower --min-support, or --top 20.")
        return
    output.heading(found + (f"; the first {limit}" if count > limit else ""))
    output.table(
        ["id", "support", "share", "pattern"],
        [(number, support, percent(share), text) for number, support, share, text in rows],
    )

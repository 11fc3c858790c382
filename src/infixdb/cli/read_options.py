"""The options that say how a source is to be read."""

import click

from infixdb.cli.options import Decorator, together


def _column(option: str, help: str, *, multiple: bool = False) -> Decorator:
    return click.option(option, metavar="COLUMN", multiple=multiple, help=help)


read_options = together(
    _column(
        "--case",
        "The case id. Repeat it for a case that several columns name. Columns with usual names "
        "are found without options.",
        multiple=True,
    ),
    _column("--activity", "The activity. Repeat it to join several columns by +.", multiple=True),
    _column(
        "--timestamp",
        "When an event happened, or ended. Give it twice for a date and a time.",
        multiple=True,
    ),
    _column("--start", "When an activity started, likewise. '' for none.", multiple=True),
    _column("--lifecycle", "The transition, such as start or complete. '' for none."),
    _column("--instance", "The id that ties a start to its completion. '' for none."),
    click.option("--classifier", metavar="NAME", help="Take the activity from an XES classifier."),
    _column("--order-by", "Break ties in time by this column, or by `row` for the source's order."),
    click.option("--timestamp-format", metavar="FORMAT", help="As '%d/%m/%Y %H:%M'."),
    click.option(
        "--time-zone", metavar="ZONE", help="Of times without an offset, as Europe/Paris, or UTC."
    ),
    click.option(
        "--bad-rows",
        type=click.Choice(["error", "skip"]),
        default="error",
        show_default=True,
        help="Stop at bad rows, or set them aside in rejected_rows.",
    ),
    click.option(
        "--source-format",
        metavar="FORMAT",
        help="csv, excel, parquet, jsonl, xes, mxml or duckdb, if the file's name does not say.",
    ),
    click.option("--encoding", metavar="NAME", help="Of a text file, as cp1252.  [default: utf-8]"),
    click.option("--separator", metavar="CHARACTER", help="Between the cells of a CSV file."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that holds the events."),
    click.option("--table", metavar="NAME", help="The table or view of a DuckDB source."),
)

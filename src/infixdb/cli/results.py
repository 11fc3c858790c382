"""The result of a query on standard output."""

import sys

import click
import duckdb

from infixdb.cli.output import printable
from infixdb.exports.columns import as_text, is_number
from infixdb.exports.csv import write_csv
from infixdb.exports.json import write_json
from infixdb.phrases import counted

TABLE_ROWS = 200
# A longer cell is printed whole, but does not widen its column for the other rows.
_WIDEST_COLUMN = 80


def print_result(rows: duckdb.DuckDBPyRelation, format: str) -> None:
    stdout = sys.stdout.buffer
    if format == "csv":
        write_csv(rows, stdout, bom=False)
    elif format == "json":
        write_json(rows, stdout)
    elif rows.columns == ["explain_key", "explain_value"]:
        for _, plan in rows.fetchall():
            click.echo("\n".join(map(printable, plan.splitlines())))
    else:
        _print_table(rows)
    stdout.flush()


def _print_table(rows: duckdb.DuckDBPyRelation) -> None:
    found = [row for batch in as_text(rows.limit(TABLE_ROWS + 1)) for row in batch.rows()]
    header, *body = (
        ["NULL" if cell is None else printable(cell) for cell in row]
        for row in (rows.columns, *found[:TABLE_ROWS])
    )
    widths = [
        min(max(map(len, cells)), _WIDEST_COLUMN) for cells in zip(header, *body, strict=True)
    ]
    pads = [str.rjust if is_number(kind) else str.ljust for kind in rows.types]
    for line in (header, ["-" * width for width in widths], *body):
        cells = zip(pads, line, widths, strict=True)
        click.echo("  ".join(pad(cell, width) for pad, cell, width in cells).rstrip())
    if len(found) > TABLE_ROWS:
        click.echo(f"(the first {TABLE_ROWS} rows; --format csv or json gives all)")
    else:
        click.echo(f"({counted(len(found), 'row')})")

"""The result of a query on standard output."""

import sys

import click
import duckdb

from infixdb.cli.output import printable, table
from infixdb.exports.columns import as_text, is_number
from infixdb.exports.csv import write_csv
from infixdb.exports.json import write_json
from infixdb.phrases import counted

TABLE_ROWS = 200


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
    cells = [["NULL" if cell is None else cell for cell in row] for row in found[:TABLE_ROWS]]
    table(rows.columns, cells, list(map(is_number, rows.types)))
    if len(found) > TABLE_ROWS:
        click.echo(f"(the first {TABLE_ROWS} rows; --format csv or json gives all)")
    else:
        click.echo(f"({counted(len(found), 'row')})")

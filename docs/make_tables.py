"""Write docs/tables.md from the comments in a fresh database: `python -m docs.make_tables`."""

import re
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import polars as pl

import infixdb
from infixdb.exports.selection import WORKING_TABLES
from infixdb.steps.layout import declared, tables_by_step
from infixdb.storage.tables import MARK

PAGE = Path(__file__).with_name("tables.md")

_OPENING = """\
# Tables

A log is a DuckDB schema with these tables and views. All exist from the load on, and stay empty
until their step has run. All read without Python, in DuckDB 1.4 or later.
[BI tools](bi.md#the-star-schema) shows how they join. `events` and `cases` also have the columns
of your source.

This page repeats the comments that every database holds, in `duckdb_tables()`, `duckdb_views()`
and `duckdb_columns()`. To change it, edit `sql/tables/` and run `python -m docs.make_tables`.
"""
_WORKING = "Working tables"
_COLUMNS = """
    SELECT table_name, owner.comment, column_name, data_type, columns.comment
    FROM duckdb_columns() AS columns
    JOIN (
        SELECT table_oid, comment FROM duckdb_tables()
        UNION ALL
        SELECT view_oid, comment FROM duckdb_views() WHERE NOT internal
    ) AS owner USING (table_oid)
    ORDER BY table_name, column_index
"""


def commented_columns() -> list[tuple[str, ...]]:
    """Each column of a fresh log: its table, the table's comment, its name, type and comment."""
    event = {"case_id": "1", "activity": "a", "timestamp": datetime(2024, 1, 1, tzinfo=UTC)}
    with infixdb.load(pl.DataFrame(event)) as log:
        return log.sql(_COLUMNS).fetchall()


def page() -> str:
    columns = {name: list(rows) for name, rows in groupby(commented_columns(), lambda row: row[0])}
    groups: dict[str, list[str]] = {}
    for step, tables in tables_by_step().items():
        groups[f"Step `{step}`"] = [it.name for it in tables if it.name not in WORKING_TABLES]
    groups[_WORKING] = [name for name in declared() if name in WORKING_TABLES]
    lines = [_OPENING, "| Group | Tables and views |", "|---|---|"]
    for title, names in groups.items():
        lines.append(f"| {title} | {', '.join(f'[{name}](#{name})' for name in names)} |")
    for title, names in groups.items():
        lines += ["", f"## {title}"]
        for name in names:
            lines += _section(name, columns[name])
    return "\n".join([*lines, ""])


def _section(table: str, columns: list[tuple[str, ...]]) -> list[str]:
    about = f"{declared()[table].kind.capitalize()}. {columns[0][1].removeprefix(MARK)}"
    lines = ["", f"### {table}", "", about, "", "| Column | Type | Meaning |", "|---|---|---|"]
    for _, _, column, kind, comment in columns:
        kind = kind.replace(" WITH TIME ZONE", "TZ")
        meaning = re.sub(r"[|<*]", r"\\\g<0>", comment)
        lines.append(f"| `{column}` | {kind} | {meaning} |")
    return lines


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

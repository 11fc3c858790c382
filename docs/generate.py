"""Write the pages that follow from the code: `python -m docs.generate`."""

import inspect
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import click
import polars as pl

import infixdb
from infixdb.cli import main
from infixdb.discovery.model import Model
from infixdb.exports.selection import WORKING_TABLES
from infixdb.skeleton.model import Skeleton
from infixdb.steps.layout import declared, tables_by_step
from infixdb.storage.tables import MARK

_REFERENCE_OPENING = """\
# Reference

This page is made from the declarations in the code, by `python -m docs.generate`.
[Tables](tables.md) lists what the commands store.

An option has one name everywhere: `--min-support` is `min_support` in [Python](#python) and in the
[SQL functions](sql.md), where one that repeats takes a list. `--limit` only shortens what a command
prints. A mistake ends a command with a message and status 1 or 2,
and raises `infixdb.InfixError` in Python.
"""
_TABLES_OPENING = """\
# Tables

A log is a DuckDB schema with these tables and views. All exist from the load on, and stay empty
until their step has run. All read without Python, in DuckDB 1.4 or later.
[BI tools](bi.md#the-star-schema) shows how they join. `events` and `cases` also have the columns
of your source. Tables whose names start with `infixdb_` are internal, and are not listed.
`activity_instances` and `waits` are views that join them to `events`, so each time is stored once.
A condition on the case or the activity reaches the scan; reading all rows pays for the join.

This page repeats the comments that every database holds, in `duckdb_tables()`, `duckdb_views()`
and `duckdb_columns()`. To change it, edit `sql/tables/` and run `python -m docs.generate`.
"""
_WORKING_OPENING = """\
## Working tables

The views build on these, and an export to a folder leaves them out. The database has a comment on
each column.
"""
_SHARED_FLAGS = ("--log", "--memory-limit", "--threads")
# The commands whose options another one takes too.
_BUILDS_ON = {"analyze": ("load", "mine", "skeleton"), "append": ("load",), "distribute": ("load",)}
_INTERNAL_METHODS = ("console", "run")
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


def tables_page() -> str:
    columns = {name: list(rows) for name, rows in groupby(commented_columns(), lambda row: row[0])}
    working = [name for name in declared() if name in WORKING_TABLES]
    apart = {*working, *(name for name in declared() if name.startswith("infixdb_"))}
    groups = {
        f"Step `{step}`": [it.name for it in tables if it.name not in apart]
        for step, tables in tables_by_step().items()
    }
    lines = [_TABLES_OPENING, "| Group | Tables and views |", "|---|---|"]
    for title, names in groups.items():
        lines.append(f"| {title} | {', '.join(f'[{name}](#{name})' for name in names)} |")
    for title, names in groups.items():
        lines += ["", f"## {title}"]
        for name in names:
            lines += _section(name, columns[name])
    lines += ["", _WORKING_OPENING, "| Table | Holds | Columns |", "|---|---|---|"]
    for name in working:
        listed = ", ".join(f"`{column}`" for _, _, column, *_ in columns[name])
        lines.append(f"| `{name}` | {_cell(columns[name][0][1].removeprefix(MARK))} | {listed} |")
    return "\n".join([*lines, ""])


def _section(table: str, columns: list[tuple[str, ...]]) -> list[str]:
    about = f"{declared()[table].kind.capitalize()}. {columns[0][1].removeprefix(MARK)}"
    lines = ["", f"### {table}", "", about, "", "| Column | Type | Meaning |", "|---|---|---|"]
    for _, _, column, kind, comment in columns:
        kind = kind.replace(" WITH TIME ZONE", "TZ")
        lines.append(f"| `{column}` | {kind} | {_cell(comment)} |")
    return lines


def reference_page() -> str:
    context = click.Context(main, info_name="infixdb")
    tasks = main.by_task(context)
    commands = {name: command for listed in tasks.values() for name, command in listed.items()}
    options = {name: _option_rows(command, context) for name, command in commands.items()}
    shared = [options["load"][flag] for flag in _SHARED_FLAGS]
    lines = [_REFERENCE_OPENING, "## Commands", "", "| Task | Commands |", "|---|---|"]
    for task, names in tasks.items():
        lines.append(f"| {task} | {', '.join(f'[{name}](#{name})' for name in names)} |")
    lines += ["", "The commands that work on one log share these options.", *_option_table(shared)]
    for name, command in commands.items():
        usage = " ".join(command.collect_usage_pieces(context)[1:])
        about = inspect.cleandoc(command.help)
        about = re.sub(r"\x08\n(.*?)(?=\n\n|\Z)", r"```text\n\1\n```", about, flags=re.DOTALL)
        lines += ["", f"### {name}", "", f"`infixdb {name} {usage}`", "", about]
        listed = list(shared)
        for other in _BUILDS_ON.get(name, ()):
            flags = [f"`{flag}`" for flag in options[other] if flag not in options[name]]
            exceptions = f", except {', '.join(flags)}" if flags else ""
            lines.append(f"It takes the options of [{other}](#{other}){exceptions}.")
            listed += options[other].values()
        lines += _option_table([row for row in options[name].values() if row not in listed])
    return "\n".join([*lines, "", "## Python", *_python_api(commands), ""])


def _option_rows(command: click.Command, context: click.Context) -> dict[str, str]:
    rows = {}
    for option in command.params:
        if record := isinstance(option, click.Option) and option.get_help_record(context):
            spelling, meaning = (
                record[0].replace("INTEGER RANGE", "N").replace("|", "\\|"),
                " ".join(record[1].split()),
            )
            rows[option.opts[0]] = f"| `{spelling}` | {_cell(meaning)} |"
    return rows


def _option_table(rows: list[str]) -> list[str]:
    return ["", "| Option | Meaning |", "|---|---|", *rows] if rows else []


def _python_api(commands: dict[str, click.Command]) -> Iterator[str]:
    owners = {
        "infixdb": (infixdb, infixdb.__all__),
        "log": (infixdb.Log, dir(infixdb.Log)),
        "skeleton": (Skeleton, dir(Skeleton)),
        "model": (Model, ["save", "to_pm4py"]),
    }
    for prefix, (owner, names) in owners.items():
        yield from ["", f"### {'Functions' if owner is infixdb else f'Methods of a {prefix}'}"]
        for name in names:
            function = getattr(owner, name)
            if inspect.isfunction(function) and name[0] != "_" and name not in _INTERNAL_METHODS:
                # The options' own lines stand under the command.
                about = " ".join(re.sub(r"(\n    \w+: .*)+\Z", "", function.__doc__).split())
                if name in commands and about.split() == commands[name].help.split():
                    about = f"See [{name}](#{name})."
                yield from ["", f"**`{prefix}.{name}`**`{_signature(function)}`\\"]
                yield _cell(about)


def _signature(function: object) -> str:
    signature = inspect.signature(function)
    parameters = [it for it in signature.parameters.values() if it.name not in ("self", "log")]
    return str(inspect.Signature([it.replace(annotation=it.empty) for it in parameters]))


def _cell(text: str) -> str:
    return re.sub(r"[|<*]", r"\\\g<0>", text)


PAGES = {
    Path(__file__).with_name("reference.md"): reference_page,
    Path(__file__).with_name("tables.md"): tables_page,
}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8", newline="\n")

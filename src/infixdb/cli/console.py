"""Running a user's SQL, from a script or at a prompt."""

import logging
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click
import duckdb
import pyarrow as pa

from infixdb import api
from infixdb.cli.results import print_result
from infixdb.cli.statements import bare_text, is_complete, only_reads
from infixdb.console import Console
from infixdb.errors import InfixError, OptionError, StorageError
from infixdb.log import Log
from infixdb.storage.database import hardly_waiting
from infixdb.storage.faults import storage_faults

logger = logging.getLogger(__name__)

# What DuckDB puts before the message of an error in one of our functions.
_WRAPPING = re.compile(r"^Invalid Input Error: (Python exception [^:]*: \w+: )?")
_GREETING = "End a statement with ; and leave with exit or Ctrl-D. SHOW TABLES; lists the tables."


def run_script(database: str, script: str, format: str, **options: Any) -> None:
    """Run each statement, and stop at the first that fails."""
    statements = _parse(script)
    with api.open(database, read_only=all(map(only_reads, statements)), **options) as log:
        for statement in statements:
            _run(log, statement, format)


def run_prompt(database: str, format: str, **options: Any) -> None:
    # Importing it gives input() line editing and a history. Windows has none.
    with suppress(ImportError):
        import_module("readline")
    try:
        with hardly_waiting():
            log = api.open(database, **options)
    except StorageError:
        log = api.open(database, read_only=True, **options)
        logger.warning("%s cannot be written now, so it is open read-only.", database)
    click.echo(_GREETING, err=True)
    with log, suppress(EOFError):
        while True:
            try:
                for statement in _parse(_ask(log.name)):
                    _run(log, statement, format)
            except InfixError as error:
                click.echo(f"Error: {error}", err=True)
            except KeyboardInterrupt:
                click.echo("\nInterrupted.", err=True)


def _ask(name: str) -> str:
    text = input(f"{name}> ")
    if text.strip(" .\\;").lower() in ("exit", "quit", "q"):
        raise EOFError
    while not is_complete(text):
        text += "\n" + input(f"{'.' * len(name)}> ")
    return text


def _parse(script: str) -> list[duckdb.Statement]:
    try:
        script.encode()
    except UnicodeEncodeError as error:
        raise OptionError("The SQL is not UTF-8 text. Save it as UTF-8.") from error
    with _query_faults():
        return duckdb.extract_statements(script)


def _run(log: Log, statement: duckdb.Statement, format: str) -> None:
    """A streaming result is deaf to Ctrl-C, so it runs in a thread while this one listens."""
    console = log.console()
    with ThreadPoolExecutor(1) as worker:
        work = worker.submit(_execute, console, statement, format)
        try:
            # Once Polars is imported, a signal does not end a wait that has no timeout.
            while wait([work], timeout=0.1).not_done:
                pass
        except KeyboardInterrupt:
            console.cursor.interrupt()
            raise
    work.result()


def _execute(console: Console, statement: duckdb.Statement, format: str) -> None:
    with _query_faults(), storage_faults(console.store.database):
        rows: duckdb.DuckDBPyRelation | None = console.sql(bare_text(statement))
        if rows is None:
            return
        # A status is no result, and would spoil the CSV or JSON of a later query.
        if statement.type.name == "SELECT" or rows.columns not in (["Count"], ["Success"]):
            print_result(rows, format)


@contextmanager
def _query_faults() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    # An error that comes while the result streams is raised by Arrow.
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise OptionError(_WRAPPING.sub("", str(error))) from error

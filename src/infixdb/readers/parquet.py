"""Parquet, which DuckDB scans where it lies."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import duckdb

from infixdb.errors import SourceError
from infixdb.readers.names import bare, clarity
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.storage.templates import Slot, Sql, literal, render


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    source.unit = "row"
    session = source.session
    patterns = [glob.escape(str(path.absolute())) for path in paths]
    scan = render(
        "readers/parquet_scan",
        paths=[literal(pattern) for pattern in patterns],
        partitioned=Sql(str(len(paths) > 1 and all("=" in path.parent.name for path in paths))),
    )
    with parquet_faults(source):
        sizes = dict(session.query("readers/parquet_sizes", paths=patterns).fetchall())
        if len(paths) > 1:
            _compare_files(source, paths, patterns, options)
        files = session.query(Sql(f"FROM {scan.text}"))
    ids: list[Slot] = [
        source.rows.declare(name, str(kind)).id
        for name, kind in zip(files.columns, files.types, strict=True)
    ]
    *before, total = accumulate((sizes[str(path.absolute())] for path in paths), initial=0)
    rows_before: list[Slot] = [Sql(str(count)) for count in before]
    query = render("readers/parquet_rows", scan=scan, columns=ids, rows_before=rows_before)
    source.rows.stand_for(query, total)


def _compare_files(
    source: Source, paths: list[Path], patterns: list[str], options: ReadOptions
) -> None:
    """Refuse types that a union would blur, and note which columns each file has."""
    session = source.session
    for (name,) in session.query("readers/parquet_mixed_times", paths=patterns).fetchall():
        raise SourceError(
            f"In {source.title}, {name!r} has a type with a time zone in only some files. "
            "Write them all alike."
        )
    for (name,) in session.query("readers/parquet_mixed_floats", paths=patterns).fetchall():
        if bare(name) == bare(options.case or "") or clarity("case", name) is not None:
            raise SourceError(
                f"In {source.title}, the case ids in {name!r} are floats in only some files. "
                "Write them all alike."
            )
    columns = dict(session.query("readers/parquet_columns", paths=patterns).fetchall())
    source.headers = [columns[str(path.absolute())] for path in paths]


@contextmanager
def parquet_faults(source: Source) -> Iterator[None]:
    """Damage inside a file shows only when its rows are read, so this guards that as well."""
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.InterruptException, duckdb.TransactionException):
        raise
    except (duckdb.Error, UnicodeDecodeError) as error:
        if "No space left" in str(error):
            raise
        reason = str(error).splitlines()[0]
        raise SourceError(f"{source.title} cannot be read as Parquet: {reason}") from error

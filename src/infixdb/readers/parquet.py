"""Parquet, which DuckDB scans where it lies."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl

from infixdb.errors import SourceError
from infixdb.readers.names import bare, clarity
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Source
from infixdb.storage.templates import Sql, literal, quote

SIZES = Sql("SELECT file_name, num_rows FROM parquet_file_metadata($paths)")


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    source.unit = "row"
    session = source.session
    files = [str(path.absolute()) for path in paths]
    patterns = list(map(glob.escape, files))
    with parquet_faults(source):
        sizes = dict(session.rows(SIZES, paths=patterns))
        stored = pl.DataFrame(session.query("readers/parquet_columns", paths=patterns))
        _refuse_unlike_types(source, stored, options)
        names = dict(stored.group_by("file").agg("name").rows())
        source.headers = [names[file] for file in files]
        # A folder such as year=2024 adds a column, but never hides one that the files have.
        folders = (path.absolute().parent.name.partition("=") for path in paths)
        is_hive = all(
            mark and key.lower() not in map(str.lower, names[file])
            for (key, mark, _), file in zip(folders, files, strict=True)
        )
        scan = (
            f"read_parquet([{quote(list(map(literal, patterns)))}], union_by_name = true, "
            f"hive_partitioning = {is_hive}, hive_types_autocast = false)"
        )
        rows = session.query(Sql(f"FROM {scan}"))
        types = dict(zip(rows.columns, map(str, rows.types), strict=True))
        in_utc = set(stored.filter(kind="INT96")["name"])
        source.rows.stand_for("Parquet", scan, types, (sizes[file] for file in files), in_utc)


def _refuse_unlike_types(source: Source, stored: pl.DataFrame, options: ReadOptions) -> None:
    """A union would hide which times have a zone or a time of day, or turn the id 1 into 1.0."""
    unnested = stored.filter(pl.len().over("file", "name") == 1)
    for name, kinds in unnested.group_by("name").agg(pl.col("kind").unique()).sort("name").rows():
        is_case = (
            bare(name) in map(bare, options.names_for("case")) or clarity("case", name) is not None
        )
        if len(set(kinds) - {"float", None}) > 1 or (
            is_case and "float" in kinds and len(kinds) > 1
        ):
            raise SourceError(
                f"In {source.title}, {name!r} has a type that differs between the files "
                f"({', '.join(sorted(kind or 'other' for kind in kinds))}). Write them all alike."
            )


@contextmanager
def parquet_faults(source: Source, kind: str = "Parquet") -> Iterator[None]:
    """Damage inside a file shows only when its rows are read, so this guards that as well."""
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.InterruptException, duckdb.TransactionException):
        raise
    except (duckdb.Error, UnicodeDecodeError) as error:
        if "No space left" in str(error):
            raise
        reason = str(error).splitlines()[0]
        raise SourceError(f"{source.title} cannot be read as {kind}: {reason}") from error

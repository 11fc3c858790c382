"""Columns of DuckDB's rarer types, on every way out."""

from datetime import timedelta

import duckdb
import polars as pl
import pytest

import infixdb
from tests.logs import log_of, trace


@pytest.fixture
def log(tmp_path):
    """In a file of DuckDB's own format, which can hold a VARIANT."""
    with duckdb.connect(tmp_path / "own.duckdb") as connection:
        log = log_of([trace("a b")], database=connection)
        log.sql("""
            ALTER TABLE cases ADD COLUMN extra VARIANT;
            UPDATE cases SET extra = {'k': 1}::VARIANT;
            CREATE VIEW odd AS SELECT [extra] AS extras, union_value(n := 1) AS either,
                end_time - start_time AS took, 5::BIGNUM AS big FROM cases""")
        yield log


def test_frames(log):
    assert log.table("cases").select("extra").collect().item() == '{"k":1}'
    odd = log.table("odd").filter(pl.col("took") > timedelta(seconds=59), big="5").collect()
    assert odd.rows() == [('[{"k":1}]', '{"n":1}', timedelta(minutes=1), "5")]


def test_files(log, tmp_path):
    for format, read in [("parquet", pl.read_parquet), ("csv", pl.read_csv)]:
        (file,) = log.export(tmp_path / "out", tables="cases", format=format)
        assert read(file)["extra"].item() == '{"k":1}'
    assert 'key="extra"' in log.export(tmp_path / "out.xes")[0].read_text()
    with infixdb.open(*log.export(tmp_path / "out.duckdb")) as copy:
        assert copy.sql("SELECT extra ->> 'k' FROM cases").fetchall() == [("1",)]
    with pytest.raises(infixdb.InfixError, match=r"VARIANT.*Make such columns JSON"):
        log.export(tmp_path / "all.duckdb", whole_database=True)
    assert len(log.sql("SELECT 1 FROM duckdb_databases() WHERE NOT internal")) == 1


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_the_sql_command(cli, database, format):
    assert "42" in cli("sql", database, "SELECT [42::VARIANT] AS v", "--format", format).stdout

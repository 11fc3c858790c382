"""Databases that the first release wrote."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

import infixdb
from infixdb.storage.runs import FORMAT_VERSION


@pytest.fixture(scope="module")
def written(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    shutil.copytree(release / "datasets", folder / "datasets")
    script = [sys.executable, Path(__file__).with_name("write_format_1.py")]
    environment = os.environ | {"PYTHONPATH": str(release / "src")}
    subprocess.run(script, cwd=folder, env=environment, check=True, timeout=200)
    return folder


@pytest.fixture
def bank(written, tmp_path):
    return Path(shutil.copy(written / "bank.duckdb", tmp_path))


def contents(path, like=None):
    """The rows of every table, in the columns that it has in `like`."""
    with duckdb.connect(path, read_only=True) as connection:
        tables = connection.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
        tables += [("spread", "activity_instances"), ("spread", "cases"), ("spread", "events")]
        found = {}
        for schema, table in like or tables:
            rows = connection.sql(f"FROM {schema}.{table}").pl()
            if table.startswith("order_") and "is_open" in rows:
                rows = rows.filter(is_open=False)
            found[schema, table] = rows.select(like[schema, table].columns) if like else rows
    return found


def test_the_first_write_migrates_and_loses_nothing(bank):
    before = contents(bank)
    for name in infixdb.logs(bank):
        with infixdb.open(bank, name) as log:
            log.mine() if name != "main" else log.cluster(clusters=2)
            versions = log.sql("SELECT DISTINCT format_version FROM runs").fetchall()
            assert versions == [(FORMAT_VERSION,)]
    after = contents(bank, like=before)
    for (schema, table), rows in before.items():
        if len(rows) and table != "runs":
            kept = [column for column in rows.columns if column != "share"]
            assert sorted(map(repr, after[schema, table].select(kept).rows())) == sorted(
                map(repr, rows.select(kept).rows())
            ), table
    assert after["main", "patterns"]["share"].max() <= 1
    for name in ("paused", "spread"):
        with infixdb.open(bank, name) as log:
            found = log.sql("SELECT active_seconds, is_aborted FROM activity_instances ORDER BY 1")
            assert found.fetchall() == [(300, True), (1200, False)]


def test_the_old_steps_run_again_with_their_options(written, bank, monkeypatch, caplog):
    monkeypatch.chdir(written)
    before = contents(bank)
    with infixdb.load("datasets/loans.csv", bank) as log:
        assert log.tables()["is_filled"].sum() >= 30
        assert log.sql("FROM waits, models").fetchall() == [(1, 2)]
    after = contents(bank, like=before)
    assert "Emptied" not in caplog.text
    for table in ("patterns", "pattern_contrast", "pattern_fit", "variant_clusters"):
        assert len(after["main", table]) == len(before["main", table]) > 0
    assert len(after["brokers", "order_conformance"]) > 0


@pytest.mark.parametrize("file", ["bank.duckdb", "copy.duckdb"])
def test_a_read_only_old_file_reads_as_it_stands(written, tmp_path, file):
    before = (written / file).read_bytes()
    with infixdb.open(written / file, read_only=True) as log:
        assert log.totals()["cases"] == len(log.features()) == 450
        waiting = log.table("activity_relations").collect()["total_waiting_seconds"].sum()
        assert 0 < waiting <= log.table("cases").collect()["duration_seconds"].sum()
        assert log.map().paths["total_waiting_seconds"].sum() == pytest.approx(waiting)
        assert log.between("Submit", "Screen", within="1h").summary["reached"].item() == 450
        in_sql = log.sql("SELECT sum(total_waiting_seconds) FROM activity_relations")
        assert in_sql.fetchall() == [(pytest.approx(waiting),)]
        log.report(tmp_path / "report.html")
        for target in ("tables", "log.xes", "new.duckdb"):
            log.export(tmp_path / target)
    assert (written / file).read_bytes() == before
    with infixdb.open(tmp_path / "new.duckdb") as log:
        log.derive()
        assert len(log.check()) == 450


def test_a_copy_leaves_the_files_of_a_log_that_was_loaded_on_a_cluster(written, bank):
    with infixdb.open(bank, "spread") as log:
        log.drop()
    with infixdb.open(written / "bank.duckdb", "spread", read_only=True) as log:
        assert log.totals()["events"] == 6


@pytest.mark.parametrize("name", ["paused", "spread"])
def test_an_old_log_takes_more_events(bank, name):
    times = ["2024-03-04 13:05", "2024-03-05 09:00"]
    more = {"case": "x", "activity": ["b", "c"], "timestamp": times, "source_file": "f"}
    with infixdb.open(bank, name) as log:
        log.append(pl.DataFrame(more | {"lifecycle": ["ate_abort", "complete"], "is_open": "no"}))
        found = log.sql(
            "SELECT variant, is_open, source_file FROM cases JOIN variants USING (variant_id)"
        )
        assert found.fetchall() == [("a -> b -> c", "no", "f")]
        assert log.totals()["events"] == 7


@pytest.mark.parametrize("name", ["paused", "spread"])
def test_an_old_log_can_be_reshaped(bank, name):
    with infixdb.open(bank, name) as log:
        part = log.filter("part", rename={"a": "x"}, end_at="x")
        found = part.sql("SELECT activity, active_seconds FROM activity_instances")
        assert found.fetchall() == [("x", 1200)]

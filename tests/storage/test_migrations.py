"""Databases that earlier releases wrote."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import polars.selectors as cs
import pytest

import infixdb
from infixdb.errors import StorageError
from infixdb.exports.selection import WORKING_TABLES
from infixdb.storage.runs import FORMAT_VERSION

NEVER_EMPTY = ("events", "activity_instances", "cases", "variants", "activity_relations", "waits")
ALSO_FILLED = [
    ("brokers", "conformance"),
    ("brokers", "violations"),
    ("late", "violations"),
    ("late", "pattern_occurrences"),
]
# Format 1 had these otherwise: in other units, or counted twice.
REDEFINED = {"share", "total_waiting_seconds", "mean_waiting_seconds"}


@pytest.fixture(scope="module", params=[1, 2], ids="format {}".format)
def written(request, release, tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("old"), release(request.param)
    shutil.copytree(files / "datasets", folder / "datasets")
    script = [sys.executable, Path(__file__).with_name("write_old_files.py")]
    environment = os.environ | {"PYTHONPATH": str(files / "src")}
    subprocess.run(script, cwd=folder, env=environment, check=True, timeout=200)
    return folder


@pytest.fixture
def bank(written, tmp_path):
    return Path(shutil.copy(written / "bank.duckdb", tmp_path))


def contents(path, like=None):
    """The rows of every documented table and view, in the columns that it has in `like`."""
    with duckdb.connect(path, read_only=True) as connection:
        tables = connection.sql("SELECT table_schema, table_name FROM information_schema.tables")
        found = {}
        for schema, table in like or tables.fetchall():
            is_filled = schema == "main" or table in NEVER_EMPTY or (schema, table) in ALSO_FILLED
            if is_filled and table not in ("runs", *WORKING_TABLES) and "infixdb_" not in table:
                rows = connection.sql(f"FROM {schema}.{table}").pl().drop("cost", strict=False)
                rows = rows.select(like[schema, table].columns) if like else rows
                found[schema, table] = rows.with_columns(cs.float().round(5))
    return found


def test_opening_migrates_and_loses_nothing(bank):
    before = contents(bank)
    with infixdb.open(bank) as log:
        for name in infixdb.logs(log.store.connection):
            versions = log.sql(f"SELECT DISTINCT format_version FROM {name}.runs").fetchall()
            assert versions == [(FORMAT_VERSION,)]
        assert log.sql("SELECT sum(cost) FROM touching.own_instance_columns").fetchall() == [(15,)]
        assert log.sql("SELECT count(resource) FROM activity_instances").fetchall() == [(4495,)]
    after = contents(bank, like=before)
    for place, rows in before.items():
        kept = [it for it in rows.columns if it not in REDEFINED or ("late", "cases") in before]
        found, wanted = (sorted(map(repr, it.select(kept).rows())) for it in (after[place], rows))
        assert found == wanted, place
    assert after["main", "patterns"]["share"].max() <= 1
    for name in ("paused", "spread"):
        with infixdb.open(bank, name) as log:
            found = log.sql("SELECT active_seconds, is_aborted FROM activity_instances ORDER BY 1")
            assert found.fetchall() == [(300, True), (1200, False)]


def test_an_old_order_stands_until_the_log_changes_and_then_says_so(bank, caplog):
    with infixdb.open(bank, "touching") as log:
        log.mine()
        assert log.sql("SELECT variant FROM variants").fetchall() == [("b || (a -> c)",)]
        times = dict.fromkeys(("start_time", "end_time"), "2024-03-05 09:00")
        log.append(pl.DataFrame({"case": 2, "activity": "z", **times}))
        assert log.sql("SELECT variant FROM variants").fetchall() == [("a -> b -> c",), ("z",)]
        assert caplog.text.count("ordered again") == 1
        log.derive()
        assert caplog.text.count("ordered again") == 1


def test_the_old_steps_run_again_with_their_options(written, bank, monkeypatch):
    monkeypatch.chdir(written)
    before = contents(bank)
    with infixdb.load("datasets/loans.csv", bank) as log:
        assert log.tables()["is_filled"].sum() >= 30
        assert log.stale() == {}
        if ("late", "cases") not in before:
            assert log.sql("FROM waits, models").fetchall() == [(1, 2)]
    after = contents(bank, like=before)
    for table in ("patterns", "pattern_contrast", "pattern_fit", "variant_clusters"):
        assert len(after["main", table]) == len(before["main", table]) > 0
    assert after["brokers", "conformance"].shape == before["brokers", "conformance"].shape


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
        assert file == "copy.duckdb" or log.sql("SELECT twice(2)").fetchall() == [(4,)]
        log.report(tmp_path / "report.html")
        for target in ("tables", "log.xes", "new.duckdb"):
            log.export(tmp_path / target)
        with pytest.raises(StorageError, match="read-only"):
            log.mine()
    assert (written / file).read_bytes() == before
    with infixdb.open(tmp_path / "new.duckdb") as log:
        log.derive()
        assert len(log.check()) == 450


def test_a_copy_leaves_the_files_of_a_log_that_was_loaded_on_a_cluster(written, bank):
    with infixdb.open(bank, "spread") as log:
        log.drop()
    with infixdb.open(written / "bank.duckdb", "spread", read_only=True) as log:
        assert log.totals()["events"] == 6


@pytest.mark.parametrize("name", ["paused", "spread", "grown"])
def test_an_old_log_takes_more_events(bank, name):
    times = ["2024-03-04 13:05", "2024-03-05 09:00"]
    more = {"case": "x", "activity": ["b", "c"], "timestamp": times, "source_file": "f"}
    with infixdb.open(bank, name) as log:
        log.append(pl.DataFrame(more | {"lifecycle": ["ate_abort", "complete"], "is_open": "no"}))
        found = log.sql(
            "SELECT variant, is_open, source_file FROM cases JOIN variants USING (variant_id) "
            "WHERE case_id = 'x'"
        )
        assert found.fetchall() == [("a -> b -> c", "no", "f")]
        assert len(log.sql("FROM events WHERE case_id = 'x'")) == 7


@pytest.mark.parametrize("name", ["paused", "spread"])
def test_an_old_log_can_be_reshaped(bank, name):
    with infixdb.open(bank, name) as log:
        part = log.filter("part", rename={"a": "x"}, end_at="x")
        found = part.sql("SELECT activity, active_seconds FROM activity_instances")
        assert found.fetchall() == [("x", 1200)]

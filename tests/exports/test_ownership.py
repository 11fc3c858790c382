"""An export replaces the same log's last export, and nothing else."""

import os
import re
import shutil
from pathlib import Path

import duckdb
import pytest

import infixdb
from infixdb.errors import StorageError
from infixdb.exports.publish import _CONTENTS
from tests.logs import log_of, trace

TARGETS = ["out.xes", "out", "out.duckdb"]
CASES = [trace("=a b"), trace("<c> d")]


def contents(target):
    path = Path(target)
    return {file: file.read_bytes() for file in [path, *path.glob("*")] if file.is_file()}


def assert_refused(log, target, message, **options):
    before = contents(target)
    with pytest.raises(StorageError, match=message):
        log.export(target, **options)
    assert contents(target) == before


def export_without_owner(log, target, **options):
    """As version 0.1 wrote it."""
    if target.endswith(".duckdb"):
        log.sql(f"""
            ATTACH '{target}' AS old (STORAGE_VERSION 'v1.4.0');
            COPY FROM DATABASE shop TO old;
            CREATE TABLE old.infixdb_published AS {_CONTENTS.text};
            DETACH old""")
        return
    log.export(target, **options)
    file = Path(target) if target.endswith(".xes") else Path(target, ".infixdb-export")
    file.write_text(re.sub(r".*Owner: .*\n", "", file.read_text()))


@pytest.fixture
def log(database, monkeypatch):
    monkeypatch.chdir(database.parent)
    with infixdb.open(database) as log:
        yield log


@pytest.fixture(scope="module")
def stranger():
    return log_of([trace("x"), trace("y"), trace("z")])


@pytest.mark.parametrize("target", TARGETS)
def test_only_the_same_log_replaces_an_export(log, database, target):
    few = log.filter("few", where="case_id = 'c1'")
    log.export(target)
    log.sql("DELETE FROM events WHERE case_id = 'c2'")
    log.export(target)
    assert_refused(few, target, "export of another log")
    with infixdb.open(shutil.copyfile(database, "other.duckdb")) as other:
        assert_refused(other, target, "export of another log")


def test_a_database_and_its_export_can_move_together(database, tmp_path):
    (tmp_path / "a").mkdir()
    shutil.move(database, tmp_path / "a")
    for before, after in ["ab", "bc"]:
        with infixdb.open(tmp_path / before / "shop.duckdb") as log:
            assert log.export(tmp_path / before / "out", tables="variants")
        (tmp_path / before).rename(tmp_path / after)


def test_a_log_in_memory_is_known_by_its_rows(tmp_path):
    for _ in range(2):
        log_of(CASES).export(tmp_path / "variants", tables="variants")
    log_of(CASES).export(tmp_path / "out.xes")
    log_of([*CASES, trace("e")]).export(tmp_path / "out.xes")
    assert_refused(log_of([trace("x y")]), tmp_path / "out.xes", "export of another log")


@pytest.mark.parametrize(
    ("target", "source"),
    [("a, b.xes", "a, b.xes"), ("out.xes", "*.xes"), ("out", "out/events.parquet")],
)
def test_a_source_is_never_replaced(log, target, source):
    log.export(target)
    again = infixdb.load(source, log.store.connection, "again")
    for exporter in (log, again, again.filter("few", where="case_id = 'c1'")):
        assert_refused(exporter, target, "'again' was loaded from")


def test_a_file_that_came_after_the_load_is_no_source(log):
    log.export("in.xes")
    again = infixdb.load("*.xes", log.store.connection, "again")
    assert again.export("out.xes") == again.export("out.xes")


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("out.xes", {}),
        ("out", {}),
        ("out", {"format": "csv"}),
        ("out", {"tables": "patterns"}),
        ("out.duckdb", {}),
    ],
)
def test_the_rows_tell_whose_an_export_without_an_owner_is(log, stranger, target, options):
    export_without_owner(log, target, **options)
    assert_refused(stranger, target, "another log")
    assert_refused(log.filter("few", where="case_id = 'c1'"), target, "another log")
    assert log.export(target)


def test_a_parent_leaves_its_sub_logs_export_without_an_owner(log):
    few = log.filter("few", where="case_id = 'c1'")
    export_without_owner(few, "out.xes")
    assert_refused(log, "out.xes", "another log")
    assert few.export("out.xes")


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE cases ADD COLUMN verdict VARCHAR",
        "UPDATE cases SET duration_seconds = 1 WHERE case_id = 'c1'",
        "CREATE MACRO days(seconds) AS seconds / 86400",
        "COMMENT ON TABLE cases IS 'Checked'",
    ],
)
def test_a_changed_copy_is_not_replaced(log, change):
    log.export("new.duckdb")
    export_without_owner(log, "old.duckdb")
    for target in ("new.duckdb", "old.duckdb"):
        with duckdb.connect(target) as connection:
            connection.execute(change)
            assert_refused(log, target, "has been changed")
        assert_refused(log, target, "has been changed")


def test_one_log_does_not_replace_a_copy_of_several(log):
    log.filter("few", where="case_id = 'c1'")
    export_without_owner(log, "out.duckdb")
    for _ in range(2):
        assert_refused(log, "out.duckdb", "whole_database")
        log.export("out.duckdb", whole_database=True)


@pytest.mark.parametrize("name", ["model.bpmn", "cases.csv", "log.xes.zip", "report.HTML"])
def test_the_name_of_a_file_makes_no_folder(cli, database, name):
    assert "names a file" in cli("export", database, name).stderr
    assert not Path(name).exists()
    assert cli("export", database, name + os.sep, "--tables", "cases").exit_code == 0


def test_a_version_is_no_file_ending(log):
    assert log.export("v1.2", tables="cases") == [Path("v1.2/cases.parquet")]

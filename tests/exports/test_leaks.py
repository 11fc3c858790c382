"""What is handed out tells no more than the log's rows, and no one who could not read them."""

import os
from pathlib import Path

import duckdb
import polars as pl
import pytest

import infixdb
from tests.logs import frame_of, log_of, trace

pytestmark = pytest.mark.usefixtures("usual_umask")


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return Path(path).stat().st_mode & 0o777


def is_in(path, text):
    return text.encode() in Path(path).read_bytes()


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """A log and its sub-log, with the word `hush` in every path and condition."""
    folder = tmp_path_factory.mktemp("hush")
    rows = frame_of([trace("a b"), trace("a c"), trace("a b"), trace("Fired")]).write_csv()
    (folder / "log.csv").write_text(f"Events\n\n{rows}c9,a,never,never\n")
    path = folder / "shop.duckdb"
    with infixdb.load(folder / "log.csv", path, "parent", bad_rows="skip") as log:
        log.sql("CREATE TABLE main.salaries AS SELECT 'Wages' AS what")
        few = log.filter("few", where="case_id <> 'hush'", forbidden=["Fired"])
        few.sql("CREATE TABLE notes AS SELECT 'Gossip' AS what")
        few.mine(min_count=1)
        few.contrast(where="case_id IN ('c1', 'hush')")
        few.skeleton()
        yield log, few


def test_a_copy_holds_its_log_alone(logs, tmp_path):
    _, few = logs
    (path,) = few.export(tmp_path / "shared.duckdb")
    assert is_in(path, "a -> b")
    for text in ("Fired", "salaries", "Wages", "Gossip", "hush", "the log parent"):
        assert not is_in(path, text)
    assert infixdb.logs(path) == ["few"]
    with duckdb.connect(path) as client:
        assert len(client.sql("FROM log_skeleton()")) == len(few.sql("FROM skeleton_relations"))
        assert len(client.sql("FROM concurrency_variants('few.activity_instances')")) == 3
        sizes = dict(client.sql("SELECT table_name, row_count FROM infixdb_published").fetchall())
        assert (sizes["events"], sizes["pattern_cases"]) == (6, None)
    with infixdb.open(path, "few") as copy:
        assert copy.totals() == few.totals()
        assert "a chosen condition" in copy.report(tmp_path / "report.html").read_text()
        copy.derive(granularity="day")
        assert len(copy.filter("less", where="case_id = 'c1'").mine(min_count=1))


def test_no_export_has_conditions_or_paths(logs, tmp_path):
    (path,) = logs[0].export(tmp_path / "all.duckdb", whole_database=True)
    assert is_in(path, "Gossip")
    assert not is_in(path, "hush")
    assert infixdb.logs(path) == ["few", "parent"]
    tables = ["runs", "events", "load_notes", "rejected_rows"]
    for log in logs:
        for file in log.export(tmp_path / log.name, format="csv", tables=tables):
            assert not is_in(file, "hush")
        for file in log.export(tmp_path / log.name, tables=tables):
            assert "hush" not in pl.read_parquet(file).write_csv()
    assert pl.read_parquet(tmp_path / "parent/rejected_rows.parquet")["source"][0] == "log.csv"


def test_a_large_table_leaves_no_path_in_free_blocks(tmp_path):
    source = tmp_path / "hush" / "log.csv"
    source.parent.mkdir()
    frame_of([trace("a")]).write_csv(source)
    with infixdb.load(source) as log:
        log.sql("INSERT INTO events SELECT events.* FROM events, range(700000)")
        for _ in range(2):
            assert not is_in(*log.export(tmp_path / "all.duckdb", whole_database=True), "hush")


def test_outputs_are_no_more_readable_than_the_database(cli, database):
    def write():
        for target in ("out", "out.xes", "out.duckdb"):
            cli("export", database, target)
        cli("report", database, "--output", "out.html")
        cli("draw", database, "--variant", 1, "--output", "out.svg")
        files = ["out.xes", "out.duckdb", "out.html", "out.svg", *Path("out").iterdir()]
        return set(map(mode, files))

    assert write() == {0o644}
    database.chmod(0o600)
    assert write() == {0o600}


@pytest.mark.parametrize(("of_database", "of_folder"), [(0o600, 0o700), (0o440, 0o750)])
def test_a_new_folder_follows_the_database(cli, database, of_database, of_folder):
    database.chmod(of_database)
    cli("export", database, "out", "--tables", "cases")
    assert (mode("out"), mode("out/cases.parquet")) == (of_folder, of_folder & 0o666)


def test_a_picture_that_knows_no_database_is_private(tmp_path):
    log_of([trace("a b")]).skeleton().draw().save(tmp_path / "rules.svg")
    assert mode(tmp_path / "rules.svg") == 0o600

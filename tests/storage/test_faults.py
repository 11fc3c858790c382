"""Faults, on real files and in real processes."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import infixdb
from infixdb.errors import StorageError
from tests.logs import frame_of, log_of, trace

SAMPLE = Path("datasets/loans.csv").absolute()
COMMAND = [sys.executable, "-m", "infixdb"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "log.duckdb"
    with log_of([trace("a b"), trace("a b c")], database=path) as log:
        log.mine()
    return path


@pytest.fixture
def database(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def contents(database):
    with infixdb.open(database) as log:
        return log.totals()["cases"], log.totals()["patterns"]


def run(*words, **options):
    return subprocess.run([*COMMAND, *words], capture_output=True, text=True, **options)


def assert_refused(result, cause):
    assert result.returncode != 0
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("sign", "moment"),
    [
        (signal.SIGKILL, "INSERT INTO events"),
        (signal.SIGKILL, "INSERT INTO orders"),
        (signal.SIGINT, "INSERT INTO infixdb_instances"),
    ],
)
def test_a_kill_or_ctrl_c_leaves_the_old_results(database, sign, moment):
    words = [*COMMAND, "--trace", "load", database, SAMPLE, "--replace"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert any(moment in line for line in process.stderr)
        process.send_signal(sign)
        assert "Traceback" not in process.stderr.read()
    assert contents(database) == (2, 2)


def test_a_disk_that_takes_no_more_leaves_the_old_results(database):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert_refused(run("load", database, SAMPLE, "--replace", preexec_fn=cap_files), "written")
    assert contents(database) == (2, 2)


def test_a_second_writer_is_told_what_to_do(database):
    with duckdb.connect(database):
        assert_refused(run("mine", database), "in use by another program")


def test_a_read_only_folder(tmp_path):
    tmp_path.chmod(0o555)
    # Root may write anywhere, unless it gives that up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    words = [*as_user, *COMMAND, "load", tmp_path / "new.duckdb", SAMPLE]
    assert_refused(subprocess.run(words, capture_output=True, text=True), "permission denied")


@pytest.mark.parametrize(
    "damage", [lambda data: data[:20_000], lambda data: data[:13_000] + data[:12_999:-1]]
)
def test_a_damaged_file(cli, database, damage):
    database.write_bytes(damage(database.read_bytes()))
    result = cli("mine", database)
    assert (result.exit_code, "is damaged" in result.stderr) == (1, True), result.stderr


def test_a_file_that_is_no_database_stays_as_it_is(cli, tmp_path):
    shutil.copy(SAMPLE, "log.csv")
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE t (x)")
    for name in ("log.csv", "other.db"):
        before = Path(name).read_bytes()
        assert "not a DuckDB database" in cli("load", name, SAMPLE).stderr
        assert Path(name).read_bytes() == before


def test_a_newer_format_version_is_left_alone(cli, database):
    with duckdb.connect(database) as connection:
        connection.execute("UPDATE runs SET format_version = 99")
    for words in (["mine", database], ["load", database, SAMPLE, "--replace"]):
        assert "Upgrade infixdb" in cli(*words).stderr


def test_a_failed_load_leaves_no_file(cli, tmp_path):
    Path("bad.csv").write_text("case_id,activity,timestamp\nx,a,soon\n")
    assert cli("load", "new.duckdb", "bad.csv").exit_code == 1
    assert "folder does not exist" in cli("load", "nowhere/new.duckdb", SAMPLE).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.csv"]


def test_no_extension_is_installed_on_demand(database):
    with infixdb.open(database) as log:
        setting = log.sql("SELECT current_setting('autoinstall_known_extensions')")
        assert setting.fetchall() == [(False,)]


def test_of_two_first_loads_one_stands(tmp_path):
    path = tmp_path / "new.duckdb"

    class Overtaken:
        """A source during whose reading another load makes the file."""

        def __arrow_c_stream__(self, requested_schema=None):
            if not path.exists():
                log_of([trace("a")], database=path).close()
            return frame_of([trace("a"), trace("b")]).__arrow_c_stream__()

    with pytest.raises(StorageError, match="meanwhile"):
        infixdb.load(Overtaken(), path)
    with infixdb.open(path) as log:
        assert log.totals()["cases"] == 1
        tags = log.sql("SELECT tags FROM duckdb_databases() WHERE database_name = 'new'")
        assert tags.fetchall() == [({"storage_version": "v1.4.0+"},)]
    assert list(tmp_path.iterdir()) == [path]


def test_opening_a_file_twice_keeps_other_writers_out(database):
    with infixdb.open(database), infixdb.open(database):
        assert_refused(run("mine", database), "in use by another program")


def test_what_stands_beside_a_private_database_is_private(database):
    database.chmod(0o600)
    with infixdb.open(database) as log:
        for write in (log.skeleton, lambda: log.sql("CREATE TABLE notes AS SELECT 1")):
            log.sql("CHECKPOINT")
            write()
            modes = {path.suffix: path.stat().st_mode & 0o077 for path in database.parent.iterdir()}
            assert modes == {".duckdb": 0, ".wal": 0, ".tmp": 0}
    assert list(database.parent.iterdir()) == [database]


def test_a_dropped_log_leaves_the_bytes_of_the_file(database):
    log_of([trace("Confidential")], database=database, name="secret").close()
    assert b"Confidential" in database.read_bytes()
    database.chmod(0o640)
    with infixdb.open(database) as other, infixdb.open(database, "secret") as log:
        other.sql("CREATE TABLE notes (id INTEGER PRIMARY KEY); INSERT INTO notes VALUES (7)")
        log.drop()
        assert other.sql("FROM notes").fetchall() == [(7,)]
        assert len(other.sql("FROM log_skeleton()")) == len(other.skeleton().rules)
    assert b"Confidential" not in database.read_bytes()
    assert (contents(database), database.stat().st_mode & 0o777) == ((2, 2), 0o640)


def test_a_drop_that_fails_changes_nothing_and_leaves_no_trace_once_it_works(database):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    log_of([trace("a Confidential")] * 9, database=database, name="secret").close()
    with infixdb.open(database) as log:
        log.compare("secret")
        log.sql("""
            CREATE TABLE staff (id INT PRIMARY KEY, boss INT REFERENCES staff, twice AS (2 * id));
            CREATE TABLE desks (owner INT REFERENCES staff (id));
            INSERT INTO staff VALUES (3, NULL); INSERT INTO staff VALUES (2, 3);
            INSERT INTO staff VALUES (1, 2); INSERT INTO desks VALUES (1); CHECKPOINT
        """)
    assert_refused(run("drop", database, "--log", "secret", preexec_fn=cap_files), "written")
    assert infixdb.logs(database) == ["main", "secret"]
    assert run("drop", database, "--log", "secret").returncode == 0
    assert b"Confidential" not in database.read_bytes()
    with infixdb.open(database) as log:
        assert log.sql("SELECT sum(twice) FROM staff, desks").fetchall() == [(12,)]
        assert list(log.stale()) == ["compare"]


def test_a_reload_clears_the_old_rows_from_the_bytes_of_the_file(database):
    log_of([trace("a Confidential")], database=database, replace=True).close()
    log_of([trace("a b")], database=database, replace=True).close()
    assert b"Confidential" not in database.read_bytes()
    assert contents(database) == (1, 1)


def test_a_file_is_rewritten_where_an_open_one_cannot_be_replaced(database, monkeypatch):
    def replace(draft, target):
        if any(it.resolve() == database for it in Path("/proc/self/fd").iterdir()):
            raise PermissionError
        return os.replace(draft, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    with log_of([trace("Confidential")], database=database, name="secret") as log:
        log.drop()
    assert b"Confidential" not in database.read_bytes()


def test_the_settings_of_a_connection_to_the_same_file_are_put_back(database):
    names = "'memory_limit', 'threads', 'autoinstall_known_extensions'"
    query = f"SELECT value FROM duckdb_settings() WHERE name IN ({names})"
    with duckdb.connect(database) as own:
        own.execute("SET memory_limit = '8GB'; SET threads = 3")
        before = own.sql(query).fetchall()
        infixdb.open(database, memory_limit="1GB", threads=1).close()
        assert own.sql(query).fetchall() == before
        own.execute("SET lock_configuration = true")
        for place in (own, database):
            with pytest.raises(StorageError, match="lock_configuration"):
                infixdb.open(place)


def test_redirected_output_keeps_every_letter(tmp_path):
    log_of([trace("Złóż b")], database=tmp_path / "log.duckdb").close()
    words = ("sql", tmp_path / "log.duckdb", "SELECT variant FROM variants")
    result = run(*words, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8")
    assert "Złóż -> b" in result.stdout


def test_a_kill_while_append_brings_the_patterns_up_to_date_leaves_the_old_log(database, tmp_path):
    frame_of([trace("a b d")] * 3).write_csv(tmp_path / "more.csv")
    words = [*COMMAND, "--trace", "append", database, tmp_path / "more.csv"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert any('INSERT INTO "patterns"' in line for line in process.stderr)
        process.kill()
    assert contents(database) in [(2, 2), (3, 4)]

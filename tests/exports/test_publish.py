import shutil
from pathlib import Path

import duckdb
import pytest
import sqlalchemy

import infixdb
from tests.logs import log_of, trace

COMMENTS = """
    SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal
    UNION ALL SELECT table_name, '', comment FROM duckdb_tables()
    UNION ALL SELECT view_name, '', comment FROM duckdb_views()
    UNION ALL SELECT function_name, '', comment FROM duckdb_functions() WHERE NOT internal"""


def rows(path, query):
    with duckdb.connect(path) as connection:
        return connection.sql(query).fetchall()


def test_the_copy_has_the_comments_the_macros_and_the_users_tables(cli, database):
    cli("sql", database, "CREATE TABLE targets AS SELECT 7 AS days")
    cli("export", database, "it's.duckdb", "--whole-database")
    assert set(rows(database, COMMENTS)) < set(rows("it's.duckdb", COMMENTS))
    assert rows("it's.duckdb", "FROM targets") == [(7,)]


@pytest.mark.parametrize("read_only", [True, False])
def test_a_dashboard_keeps_the_old_copy_until_it_reconnects(cli, database, dashboard, read_only):
    cli("export", database, "bi.duckdb")
    with dashboard("bi.duckdb", read_only) as ask:
        cli("sql", database, "DELETE FROM events WHERE case_id = 'c1'")
        assert cli("export", database, "bi.duckdb").exit_code == 0
        assert ask("SELECT count(DISTINCT case_id) FROM events") == "[(3,)]"
        assert rows("bi.duckdb", "SELECT count(DISTINCT case_id) FROM events") == [(2,)]
    assert {path.name for path in Path().iterdir()} == {"shop.duckdb", "bi.duckdb"}


def test_attaching_reads_the_new_copy_in_a_process_that_holds_the_old(cli, database):
    def newest():
        connection = duckdb.connect()
        connection.execute("ATTACH 'bi.duckdb' AS bi (READ_ONLY); USE bi")
        return connection

    cli("export", database, "bi.duckdb")
    with duckdb.connect("bi.duckdb", read_only=True) as direct, newest() as attached:
        cli("sql", database, "DELETE FROM cases WHERE case_id = 'c1'")
        cli("export", database, "bi.duckdb")
        with newest() as fresh:
            assert [len(it.table("cases")) for it in (direct, attached, fresh)] == [3, 3, 2]
            assert infixdb.open(fresh).table("cases").collect().height == 2


def test_a_pool_reads_the_new_copy_once_it_is_disposed_of(cli, database):
    engine = sqlalchemy.create_engine("duckdb:///bi.duckdb?access_mode=read_only")
    for case_count in (3, 2):
        cli("export", database, "bi.duckdb")
        engine.dispose()
        with engine.connect() as pooled:
            assert pooled.exec_driver_sql("SELECT count(*) FROM cases").scalar() == case_count
        cli("sql", database, "DELETE FROM cases WHERE case_id = 'c1'")
    engine.dispose()


def test_a_log_in_memory_is_published_and_its_connection_left_as_it_was(tmp_path):
    with log_of([trace("a b")]) as log:
        before = log.sql("SHOW DATABASES").fetchall()
        log.export(tmp_path / "bi.duckdb")
        with infixdb.open(tmp_path / "bi.duckdb", read_only=True) as copy:
            log.export(tmp_path / "bi.duckdb")
            assert copy.totals() == log.totals()
        assert log.sql("SHOW DATABASES").fetchall() == before


def test_only_an_unchanged_copy_is_replaced(cli, database):
    shutil.copyfile(database, "working.duckdb")
    Path("text.duckdb").write_text("mine")
    cli("export", database, "changed.duckdb")
    cli("sql", "changed.duckdb", "CREATE VIEW chart AS FROM cases")
    for name in ("working.duckdb", "text.duckdb", "changed.duckdb"):
        before = Path(name).read_bytes()
        assert "will not be replaced" in cli("export", database, name).stderr
        assert Path(name).read_bytes() == before

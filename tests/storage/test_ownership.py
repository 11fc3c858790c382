import duckdb
import pytest

import infixdb
from infixdb.errors import OptionError, StorageError
from tests.logs import frame_of, log_of, trace

CASES = [trace("a b c"), trace("a b"), trace("a x|y c")]


@pytest.fixture(scope="module")
def unchanged():
    return log_of(CASES)


def count(log, table):
    return log.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE Cases AS SELECT 1 AS mine",
        "CREATE MACRO log_skeleton() AS TABLE SELECT 1 AS mine",
    ],
)
def test_what_a_user_made_is_never_replaced(statement):
    connection = duckdb.connect()
    connection.execute(statement)
    with pytest.raises(StorageError, match="did not make"):
        log_of(CASES, database=connection, replace=True)
    assert connection.sql(f"FROM {statement.split()[2]}").fetchall() == [(1,)]
    assert infixdb.logs(connection) == []


def test_the_same_file_replaces_its_log_and_another_needs_replace(tmp_path):
    database = tmp_path / "log.duckdb"
    for name in ("one.csv", "two.csv"):
        frame_of(CASES).write_csv(tmp_path / name)
    for _ in range(2):
        infixdb.load(tmp_path / "one.csv", database).close()
    with pytest.raises(StorageError, match="replace=True"):
        infixdb.load(tmp_path / "two.csv", database)
    with infixdb.load(tmp_path / "two.csv", database, replace=True) as log:
        assert count(log, "cases") == 3


def test_a_users_table_blocks_only_the_step_that_needs_its_name(tmp_path):
    connection = duckdb.connect()
    connection.execute("CREATE VIEW Patterns AS SELECT 1; CREATE TABLE waits AS SELECT 2")
    log = log_of(CASES, database=connection)
    with pytest.raises(StorageError, match=r"Patterns.*did not make"):
        log.mine()
    log.skeleton()
    log.check()
    log.report(tmp_path / "report.html")
    log.export(tmp_path / "copy.duckdb")
    assert "waits.parquet" not in [path.name for path in log.export(tmp_path / "tables")]
    assert log.totals()["patterns"] == 0
    log.drop()
    assert connection.sql("FROM patterns, waits").fetchall() == [(1, 2)]


def test_a_column_that_the_user_added_to_cases_outlives_a_load():
    log = log_of(CASES)
    log.sql("ALTER TABLE cases ADD team VARCHAR; UPDATE cases SET team = 't' || case_id")
    again = {"database": log.store.connection, "replace": True}
    log_of([*CASES[:2], trace("z"), trace("z")], **again).derive()
    teams = log.sql("SELECT team FROM cases ORDER BY case_id").fetchall()
    assert teams == [("tc1",), ("tc2",), ("tc3",), (None,)]
    with pytest.raises(StorageError, match="team of cases"):
        infixdb.load(frame_of(CASES).with_columns(team=7), **again)
    assert count(log, "cases") == 4


@pytest.mark.parametrize("table", ["events", "patterns", "variants"])
def test_a_column_that_cannot_be_kept_is_refused(table):
    log = log_of(CASES)
    log.mine()
    log.sql(f"ALTER TABLE {table} ADD label VARCHAR DEFAULT 'mine'")
    with pytest.raises(StorageError, match=f"label of {table}"):
        log_of(CASES, database=log.store.connection, replace=True)
    assert log.sql(f"SELECT DISTINCT label FROM {table}").fetchall() == [("mine",)]


@pytest.mark.parametrize("table", ["patterns", "variant_nodes"])
def test_a_table_that_was_dropped_by_hand_is_named_or_made_again(table):
    log = log_of(CASES)
    log.mine()
    log.sql(f"DROP TABLE {table}")
    with pytest.raises(StorageError, match=f"lost its table {table}"):
        log.cluster() if table == "patterns" else log.mine()
    log.mine() if table == "patterns" else log.derive()
    assert count(log, table) > 0


@pytest.mark.parametrize("name", ["loans", 'odd "name"; --', "select"])
def test_a_log_may_have_any_name_even_that_of_its_file(tmp_path, name):
    with log_of(CASES, database=tmp_path / "loans.duckdb", name=name) as log:
        assert len(log.mine(min_count=2)) == count(log, "mine_infixes(min_count := 2)") == 1
        assert len(log.skeleton().rules) == count(log, "log_skeleton()")
        assert infixdb.logs(tmp_path / "loans.duckdb") == [name]
        log.export(tmp_path / "copy.duckdb")
        log.report(tmp_path / "report.html")
        log.drop()
    assert (infixdb.logs(tmp_path / "loans.duckdb"), infixdb.logs(tmp_path / "copy.duckdb")) == (
        [],
        [name],
    )


def test_an_open_transaction_is_left_alone():
    connection = duckdb.connect()
    log = log_of(CASES, database=connection)
    connection.execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    for step in (log.mine, log.derive, lambda: infixdb.register(connection)):
        with pytest.raises(StorageError, match="open transaction"):
            step()
    assert connection.commit().sql("FROM mine").fetchall() == [(1,)]


def test_a_users_connection_keeps_its_settings_and_stays_open():
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'Asia/Tokyo'; CREATE TEMP TABLE variants AS SELECT 1")
    settings = connection.sql("SELECT name, value FROM duckdb_settings()").fetchall()
    with log_of(CASES, database=connection, name="orders") as log:
        log.mine()
    assert connection.sql("SELECT name, value FROM duckdb_settings()").fetchall() == settings
    assert connection.sql("SELECT count(*) FROM orders.variants").fetchall() == [(3,)]


def test_a_sub_log_meets_every_condition_and_outlives_its_parent():
    frame = frame_of(CASES).with_columns(amount=frame_of(CASES)["case_id"].str.slice(1).cast(int))
    log = infixdb.load(frame)
    conditions = {
        "c2 c3": {"where": "amount > 1"},
        "c1 c3": {"containing": "a ... c"},
        "c1": {"required": ["a", "c"], "forbidden": ["x"]},
        "c3": {"where": "duration_seconds > 60", "containing": "x || y"},
    }
    sublogs = {cases: log.filter(cases, **options) for cases, options in conditions.items()}
    log.sql("CREATE TABLE notes AS SELECT 1")
    log.drop()
    assert infixdb.logs(log.store.connection) == sorted(conditions)
    assert count(log, "notes") == 1
    for cases, sublog in sublogs.items():
        rows = sublog.sql("SELECT case_id, amount FROM cases").fetchall()
        assert rows == [(case, int(case[1])) for case in cases.split()]
        assert count(sublog, "variants") == len(rows)


@pytest.mark.parametrize(
    ("name", "options", "problem"),
    [
        ("MAIN", {}, "parent"),
        ("new", {"where": "nothing > 1"}, "duration_seconds"),
        ("new", {"where": "true; DROP TABLE events"}, "condition"),
        ("new", {"where": "false"}, "No case"),
        ("new", {"forbidden": ["X"]}, "X"),
        ("new", {"containing": "a ->"}, "character 5"),
    ],
)
def test_a_wrong_filter_stores_nothing(unchanged, name, options, problem):
    log = unchanged
    with pytest.raises(OptionError, match=problem):
        log.filter(name, **options)
    assert infixdb.logs(log.store.connection) == ["main"]
    assert count(log, "events") == 9


def test_a_name_in_another_letter_case_is_the_same_log():
    log = log_of(CASES, name="Main")
    log.filter("part")
    again = log.filter("Part", replace=True)
    assert (log.name, again.name) == ("main", "part")
    assert again.table("cases").collect().height == len(CASES)
    again.sql("FROM cases")
    again.drop()
    with pytest.raises(StorageError, match="dropped"):
        again.sql("FROM cases")


def test_verdicts_go_with_the_skeleton_behind_them_and_no_other(tmp_path):
    path = tmp_path / "log.duckdb"
    with log_of(CASES, database=path) as log:
        log.filter("part")
    with infixdb.open(path) as log, infixdb.open(path, "part") as part:
        log.skeleton()
        part.check(against=log)
        part.skeleton()
        assert count(part, "conformance") == len(CASES)
        log.check()
        log.skeleton()
        assert count(part, "conformance") == count(log, "conformance") == 0


def test_a_connections_settings_change_no_result():
    connection = duckdb.connect()
    for setting in ("default_order = 'desc'", "default_null_order = 'nulls_first'"):
        connection.execute(f"SET {setting}")
    connection.execute("SET default_collation = 'nocase'; SET preserve_insertion_order = false")
    cases = [trace("a b|B c"), trace("a b|B")]
    assert log_of(cases, database=connection).mine().equals(log_of(cases).mine())
    assert connection.sql("SELECT current_setting('default_order')").fetchall() == [("DESC",)]

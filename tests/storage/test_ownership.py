import duckdb
import pytest

import infixdb
from infixdb.errors import OptionError, StorageError
from tests.logs import frame_of, log_of, trace

CASES = [trace("a b c"), trace("a b"), trace("a x|y c")]


def count(log, table):
    return log.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE Cases AS SELECT 1 AS mine",
        "CREATE VIEW patterns AS SELECT 1 AS mine",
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
    with pytest.raises(StorageError, match="--replace"):
        infixdb.load(tmp_path / "two.csv", database)
    with infixdb.load(tmp_path / "two.csv", database, replace=True) as log:
        assert count(log, "cases") == 3


def test_a_step_empties_what_builds_on_it():
    log = log_of(CASES)
    other = log.filter("other", required=["b"])
    log.mine(min_count=1)
    log.skeleton()
    other.check(against=log)
    log.skeleton(noise=0.4)
    assert (count(log, "patterns") > 0, count(other, "conformance")) == (True, 0)
    log.derive(granularity="day")
    assert (count(log, "pattern_cases"), count(log, "skeleton_relations")) == (0, 0)
    assert log.sql("SELECT step FROM runs ORDER BY 1").fetchall() == [("load",), ("variants",)]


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
def test_a_wrong_filter_stores_nothing(name, options, problem):
    log = log_of(CASES)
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

import os
import random
import shutil
import sys
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import infixdb
from infixdb import load_on_cluster
from infixdb.errors import InfixError
from tests.logs import EPOCH

LOADED = (
    "events activity_instances cases variants variant_nodes orders order_instances "
    "activity_relations load_notes rejected_rows"
)
COLUMNS = """
    SELECT table_name, column_name, data_type, comment FROM duckdb_columns()
    WHERE NOT internal AND database_name = current_database() ORDER BY table_name, column_index
"""


def shuffled_events(cases=60):
    """Three frames, with the events of each case spread over them."""
    draw = random.Random(1)
    rows = [
        {
            "case_id": f"c{case}",
            "activity": draw.choice("abc"),
            "timestamp": EPOCH + timedelta(minutes=draw.randrange(4) * 40),
            "lifecycle": draw.choice(["start", "complete", "complete", "schedule", "odd"]),
            "event_id": str(draw.randrange(200)),
            "case:first": draw.randrange(9),
            "part": ["x", "y"][case % 2],
            "rare": [1.5] if case == 7 else None,
            "varies_once": step if case == 11 else 0,
            "empty": None,
        }
        for case in range(cases)
        for step in range(1 + case % 6)
    ]
    draw.shuffle(rows)
    frame = pl.DataFrame(rows, infer_schema_length=None).cast({"empty": pl.String})
    return list(frame.iter_slices(len(rows) // 3 + 1))


def small(**columns):
    times = ["2024-01-13 10:00", "2024-01-14 10:00"]
    return {"case_id": ["1", "2"], "activity": ["a", "b"], "timestamp": times} | columns


def assert_same(log, ordinary, tables=LOADED, but="instance_id"):
    assert_frame_equal(log.map().paths, ordinary.map().paths)
    for table in tables.split():
        query = (
            f"SELECT COLUMNS(lambda c: c NOT IN ('instance_id', '{but}')) FROM {table} ORDER BY ALL"
        )
        assert_frame_equal(log.sql(query).pl(), ordinary.sql(query).pl(), check_column_order=False)


def test_steps_that_pass_over_events_equal_those_of_an_ordinary_load(spread, write, tmp_path):
    paths = write(*shuffled_events())
    log, ordinary = spread(paths), infixdb.load(paths)
    pair = {"source": "a", "target": "b"}
    rules = [
        pair | {"relation": "response"},
        pair | {"relation": "deadline", "within": "30min", "where": "part = 'x'"},
        pair | {"relation": "binding", "attribute": "lifecycle"},
    ]
    for each in (log, ordinary):
        each.check(rules=rules)
    assert log.sql("SELECT min(broken_count) > 0 FROM checked_rules").fetchall() == [(True,)]
    assert_same(log, ordinary, "waits violations obligations time_between('a','b',every:=true)")
    assert_frame_equal(
        *(it.between("a", "b", by="part").times for it in (log, ordinary)), check_row_order=False
    )
    (exported,) = log.export(tmp_path / "bi", tables="activity_relations")
    relations = ordinary.sql("FROM activity_relations").pl()
    assert_frame_equal(pl.read_parquet(exported), relations, check_row_order=False)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "options", [{}, {"order_by": "row"}, {"granularity": "hour", "time_zone": "Asia/Kolkata"}]
)
def test_tables_equal_those_of_an_ordinary_load(spread, write, options):
    paths = write(*shuffled_events())
    log, ordinary = spread(paths, partitions=4, **options), infixdb.load(paths, **options)
    assert_same(log, ordinary)
    assert log.sql(COLUMNS).fetchall() == ordinary.sql(COLUMNS).fetchall()
    assert log.sql("FROM cases").columns[-4:] == ["first", "part", "rare", "is_open"]
    ids = log.sql("FROM activity_instances").pl()["instance_id"]
    assert sorted(ids) == list(range(1, len(ids) + 1))


def test_files_that_overlap_give_the_tables_of_an_ordinary_load(spread, write):
    events = pl.concat(shuffled_events())
    early, late = events.head(150), events.tail(150).with_columns(part=pl.lit("z"))
    paths = write(early, late, early.head(9))
    log = spread(paths, partitions=4)
    assert_same(log, infixdb.load(paths))
    assert log.totals()["events"] == len(events)
    assert ("z",) in log.sql("SELECT part FROM cases").fetchall()


@pytest.mark.parametrize("last", ["7", "seven"])
def test_a_column_orders_events_across_files(spread, write, last):
    *frames, final = shuffled_events()
    paths = write(*frames, final.with_columns(event_id=pl.lit(last)))
    options = {"order_by": "event_id", "timestamp": ""}
    log = spread(paths, partitions=4, **options)
    assert_same(log, infixdb.load(paths, **options), but="sort_key")


def test_bad_rows_empty_files_folder_columns_and_empty_partitions(spread, write, monkeypatch):
    good = pl.DataFrame(small(start_time=["2024-01-13 09:00", None]))
    bad = good.with_columns(activity=pl.Series([None, "c"]))
    paths = write(good.clear(), bad, good, bad, good.clear(), name="day={}/events.parquet")
    monkeypatch.chdir(paths[0].parents[1])
    log = spread("*/*.parquet", partitions=5, bad_rows="skip")
    assert_same(log, infixdb.load("*/*.parquet", bad_rows="skip"))
    assert "day" in log.sql("FROM events").columns
    assert len(log.sql("FROM rejected_rows")) == 2


def test_later_steps_give_the_same_results(spread, write, tmp_path):
    paths = write(*shuffled_events())
    logs = spread(paths), infixdb.load(paths)
    for log in logs:
        assert len(log.mine(min_count=3)) > 3
        log.skeleton(noise=0.2)
        log.check()
        log.contrast()
    tables = "patterns pattern_cases skeleton_relations conformance violations pattern_contrast"
    assert_same(*logs, tables)
    assert "c11" in logs[0].export(tmp_path / "log.xes")[0].read_text()
    assert tmp_path / "out" / "events.parquet" in logs[0].export(tmp_path / "out")
    assert logs[0].report(tmp_path / "log.html").stat().st_size


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"cost": [1, 2]}, {"cost": [1.5, 2.0]}, "differ in 'cost' BIGINT, 'cost' DOUBLE"),
        ({"timestamp": ["13/01/2024"] * 2}, {"timestamp": ["01/02/2024"] * 2}, "timestamp_format"),
        ({"timestamp": ["2024-01-13 10:00"] * 2}, {"timestamp": ["2024-01-13"] * 2}, "one machine"),
        ({}, {"timestamp": ["2024-01-13 10:00+02:00"] * 2}, "time_zone"),
        ({"status": ["start", "complete"]}, {"status": ["open", "shut"]}, "different ways"),
        ({"status": ["start"] * 2}, {"status": ["complete"] * 2}, "lie in different files"),
        ({}, {"activity": ["a", None]}, r"part-1.parquet, row 2: it has no activity"),
    ],
)
def test_files_that_would_be_read_differently_are_refused(
    spread, write, folder, tmp_path, first, second, message
):
    with pytest.raises(InfixError, match=message):
        spread(write(small(**first), small(**second)), tmp_path / "log.duckdb")
    assert not (tmp_path / "log.duckdb").exists()
    assert not list(folder.iterdir())


def test_only_a_load_that_succeeds_replaces_the_log_and_its_files(spread, write, folder, tmp_path):
    database, paths = tmp_path / "log.duckdb", write(small(), small(activity=["c", None]))
    spread(paths[0], database).close()
    (earlier,) = folder.iterdir()
    (earlier / "events-9.parquet").write_text("mine")
    before = files_in(folder)
    with pytest.raises(InfixError, match="replace=True"):
        spread(paths, database)
    with pytest.raises(InfixError, match="no activity"):
        spread(paths, database, replace=True)
    assert files_in(folder) == before
    with infixdb.open(database) as log:
        assert log.totals()["events"] == 2
    with spread(paths, database, replace=True, bad_rows="skip") as log:
        assert log.totals()["events"] == 3
    assert [path.name for path in earlier.iterdir()] == ["events-9.parquet"]


def test_a_sub_log_has_tables_of_its_own(spread, write, folder):
    paths = write(*shuffled_events())
    recipe = {"where": "part = 'x'", "rename": {"a": "b"}, "start_at": "b"}
    logs = [log.filter("x", **recipe) for log in (spread(paths), infixdb.load(paths))]
    assert_same(*logs)
    before = files_in(folder)
    logs[0].drop()
    assert files_in(folder) == before


def test_a_published_copy_outlives_the_files(spread, write, tmp_path):
    paths = write(small())
    log = spread(paths)
    log.export(tmp_path / "copy.duckdb")
    log.export(tmp_path / "copy.duckdb")
    log.drop()
    ordinary = infixdb.load(paths)
    ordinary.sql("UPDATE events SET source_file = parse_filename(source_file)")
    with infixdb.open(tmp_path / "copy.duckdb") as copy:
        assert_same(copy, ordinary)
        assert set(copy.sql(COLUMNS).fetchall()) >= set(ordinary.sql(COLUMNS).fetchall())


def test_deriving_again_equals_an_ordinary_load(spread, write):
    paths = write(*shuffled_events())
    log = spread(paths)
    log.derive(granularity="hour")
    assert_same(log, infixdb.load(paths, granularity="hour"))


def test_dropping_or_loading_over_removes_the_files(spread, write, folder):
    paths = write(small())
    log = spread(paths, name="a")
    connection = log.store.connection
    spread(paths, connection, "b").drop()
    assert infixdb.logs(connection) == ["a"]
    infixdb.load(paths, connection, "a").derive(granularity="day")
    assert not list(folder.iterdir())


def test_the_command(cli, client, write):
    paths, address = write(small(), small()), client.scheduler.address
    result = cli("distribute", "log.duckdb", *paths, "--scheduler", address, "--folder", "parts")
    assert "2 cases, 2 events" in result.stdout
    assert cli("mine", "log.duckdb").exit_code == 0


def test_other_sources_are_refused(spread):
    with pytest.raises(InfixError, match="only Parquet"):
        spread(pl.DataFrame(small()))


def test_without_dask_the_message_says_how_to_get_it(monkeypatch, folder):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InfixError, match=r"pip install 'infixdb\[dask\]'"):
        load_on_cluster("log.parquet", client="tcp://127.0.0.1:8786", folder=folder)


def test_workers_that_are_killed_midway_change_nothing(client, spread, write, tmp_path):
    from distributed import WorkerPlugin

    fatal = {"split_events-1.parquet", "order_members-2.parquet"}

    class KilledOnceInEachRound(WorkerPlugin):
        def setup(self, worker):
            replace = Path.replace

            def die_or_replace(draft, target):
                if target.name in fatal and not (tmp_path / target.name).exists():
                    (tmp_path / target.name).touch()
                    os.kill(os.getpid(), 9)
                return replace(draft, target)

            Path.replace = die_or_replace

    paths = write(*shuffled_events())
    client.register_plugin(KilledOnceInEachRound())
    assert_same(spread(paths, partitions=4), infixdb.load(paths))
    assert {path.name for path in tmp_path.glob("*.parquet")} == fatal


def test_dropping_the_log_in_a_copy_of_the_database_leaves_the_files(spread, write, tmp_path):
    spread(write(small()), tmp_path / "log.duckdb").close()
    with infixdb.open(shutil.copy(tmp_path / "log.duckdb", tmp_path / "copy.duckdb")) as copy:
        copy.drop()
    with infixdb.open(tmp_path / "log.duckdb") as log:
        assert log.totals()["events"] == 2

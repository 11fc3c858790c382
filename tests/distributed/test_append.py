import infixdb
from tests.distributed.test_cluster import assert_same, shuffled_events
from tests.logs import frame_of, trace


def test_appending_leaves_the_files_and_equals_one_load(spread, write, folder, tmp_path):
    first, second, third = (it.rename({"event_id": "number"}) for it in shuffled_events())
    paths = write(first, second, third.with_columns(clerk=third["number"]))
    with spread(paths[0], tmp_path / "log.duckdb") as log:
        files = {path: path.read_bytes() for path in folder.rglob("*.parquet")}
        log.mine(min_count=2)
        for path in paths[1:]:
            log.append(path)
        ordinary = infixdb.load(paths)
        ordinary.mine(min_count=2)
        tables = "events activity_instances cases variants activity_relations patterns"
        assert_same(log, ordinary, tables)
        assert {path: path.read_bytes() for path in folder.rglob("*.parquet")} == files
        log.export(tmp_path / "copy.duckdb", whole_database=True)
    with infixdb.open(tmp_path / "copy.duckdb") as copy:
        assert_same(copy, ordinary, tables, but="source_file")
    with infixdb.load(frame_of([trace("a")]), tmp_path / "log.duckdb", replace=True) as log:
        assert not [name for (name,) in log.sql("SHOW TABLES").fetchall() if "recent" in name]
    assert list(folder.iterdir()) == []

"""Appending gives the tables of one load."""

import random
from datetime import timedelta

import polars as pl
import pytest

import infixdb
from infixdb.errors import OptionError, SourceError, StorageError
from tests.logs import EPOCH, frame_of, log_of, trace

# Ids that count rows have gaps after an append, and are compared through what they join.
QUERIES = [
    "SELECT * EXCLUDE (event_id, sort_key, source_file) FROM events",
    "SELECT * EXCLUDE (instance_id, start_event_id, end_event_id), "
    "(SELECT activity FROM events WHERE event_id = end_event_id) AS closed FROM activity_instances",
    *(f"FROM {name}" for name in ("cases", "orders", "order_instances", "variants")),
    *(
        f"FROM {name}"
        for name in ("variant_nodes", "patterns", "skeleton_relations", "conformance")
    ),
    "FROM load_notes WHERE topic IN "
    "('unfinished', 'no_instance', 'suspended', 'pairing_choice', 'unknown_lifecycle')",
]


def tables(log):
    frames = [log.sql(query).pl() for query in QUERIES]
    frames = [frame.select(sorted(frame.columns)) for frame in frames]
    return [(frame.columns, sorted(map(repr, frame.rows()))) for frame in frames]


def analysed(log):
    log.mine(min_count=2, max_size=5)
    log.skeleton(noise=0.2)
    log.check()
    return log


def assert_equals_one_load(first, *later, then=analysed, **options):
    log = then(infixdb.load(first, **options))
    for source in later:
        log.append(source)
    for found, expected in zip(
        tables(log), tables(then(infixdb.load([first, *later], **options))), strict=True
    ):
        assert found == expected
    return log


def exports(chance, has_intervals):
    """Overlapping views of one history, each as it stood at some time, in any order."""
    rows = []
    for case in range(40):
        begun = chance.randrange(30)
        for number in range(chance.randint(1, 7)):
            start = begun + chance.randrange(15)
            rows.append(
                {
                    "case_id": f"c{case}",
                    "activity": chance.choice("abc" if start < 30 else "abcz"),
                    "start_time": start,
                    "end_time": start + chance.choice([0, 1, 2, 9]),
                    "lifecycle": chance.choice(
                        ["start", "start", "complete", "complete", "suspend", "odd"]
                    ),
                    "clerk": chance.choice("pq"),
                    "turn": number * 7 % 10,
                }
            )
    history, found = pl.DataFrame(rows), []
    for _ in range(3):
        first = chance.randrange(25)
        now = first + chance.randint(8, 30)
        seen = history.filter(pl.col("start_time").is_between(first, now)).with_columns(
            end_time=pl.when(pl.col("end_time") <= now).then("end_time"),
            state=pl.lit(f"as of {now}"),
        )
        seen = seen.with_columns(pl.col("start_time", "end_time") * timedelta(minutes=1) + EPOCH)
        if has_intervals:
            found.append(seen.drop("lifecycle"))
        else:
            found.append(seen.drop("end_time").rename({"start_time": "timestamp"}))
    return found


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_exports_in_any_order(seed):
    options = [{}, {"order_by": "turn"}, {"back_to_back": "concurrent"}, {"order_by": "row"}]
    sources = exports(random.Random(seed), has_intervals=seed % 2)
    log = assert_equals_one_load(*sources, **options[seed // 2])
    before = tables(log)
    assert not log.append(sources[-1])
    assert tables(log) == before


def files(folder, *texts):
    paths = [folder / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text("case,activity,timestamp" + text.replace("@", "2024-03-0") + "\n")
    return paths


@pytest.mark.parametrize(
    "texts",
    [
        pytest.param(["\nx,a,@1 09:00", ",clerk\nx,a,@1 09:00,p\nx,b,@1 10:00,q"], id="new column"),
        pytest.param(
            [",n\nx,a,@1 09:00,1\nx,b,@1 10:00,2", "\nx,b,@1 10:00\ny,a,@1 11:00"], id="lost"
        ),
        pytest.param(
            [",n\nx,a,@1 09:00,1\nx,b,@1 10:00,2", ",n\nx,b,@1 10:00,2\nx,c,@1 11:00,2.5"],
            id="wider",
        ),
        pytest.param(
            [",n\nx,a,@1 09:00,1\nx,b,@1 10:00,2", ",n\nx,b,@1 10:00,2\nx,c,@1 11:00,n/k"],
            id="text",
        ),
        pytest.param(
            [",n\nx,a,@1 09:00,high\nx,b,@1 10:00,2.50", ",n\nx,b,@1 10:00,2.50"], id="still text"
        ),
        pytest.param(
            [",n\nx,a,@1 09:00,\nx,b,@1 10:00,", ",n\ny,a,@1 09:00,4\ny,b,@1 11:00,4"],
            id="first value",
        ),
        pytest.param(
            [",n\nx,a,@1 09:00,1\nx,b,@1 10:00,1", ",n\ny,a,@1 09:00,1\ny,b,@1 11:00,2"],
            id="of events after all",
        ),
        pytest.param(
            [",n\nx,a,@1 09:00,1", ",n\nx,b,@1 10:00,2", ",n\ny,a,@1 09:00,3\ny,b,@2 09:00,3"],
            id="of cases after all",
        ),
        pytest.param(["\nx,a,@1\nx,b,@2\ny,a,@1", "\nx,c,@2 10:00"], id="first times of day"),
        pytest.param(["\nx,c,@2 10:00", "\nx,a,@1\nx,b,@2"], id="dates"),
        pytest.param(
            [
                ",status\nx,a,@1 09:00,start\nx,a,@1 10:00,complete\nx,b,@1 11:00,start",
                ",status\nx,b,@1 12:00,complete",
            ],
            id="lifecycle",
        ),
    ],
)
def test_new_rows_may_change_what_a_column_is(tmp_path, texts):
    assert_equals_one_load(*files(tmp_path, *texts), then=lambda log: log)


def test_a_number_whose_spelling_is_lost_still_repeats(tmp_path):
    old = ",n\nx,a,@1 09:00,1.25\nx,b,@1 10:00,2.50"
    first, second = files(tmp_path, old, old + "\nx,c,@1 11:00,many")
    log = infixdb.load(first)
    log.append(second)
    assert log.sql("SELECT variant FROM variants").fetchall() == [("a -> b -> c",)]


def test_the_command_reads_each_file_once_and_says_where_rows_came_from(cli, tmp_path):
    old = ",state\nx,a,@1 09:00,open\nx,b,@1 10:00,open"
    files(tmp_path, old, old.replace("open", "done") + "\nx,c,@2 10:00,done")
    cli("load", "log.duckdb", "0.csv")
    assert "Added 1 event and 0 cases" in cli("append", "log.duckdb", "*.csv").stdout
    assert "already" in cli("append", "log.duckdb", "0.csv").stdout
    with infixdb.open("log.duckdb") as log:
        assert log.sql("SELECT state FROM cases").fetchall() == [("done",)]
        found = log.sql("SELECT source_file FROM events ORDER BY event_id").fetchall()
        assert found == [("0.csv",), ("0.csv",), ("1.csv",)]
    assert "--replace" in cli("load", "log.duckdb", "0.csv").stderr


def test_what_cannot_be_appended_leaves_the_log_as_it_was():
    log = analysed(log_of([trace("a b"), trace("a b c")]))
    log.sql("ALTER TABLE cases ADD team VARCHAR DEFAULT 'mine'")
    before, more = tables(log), frame_of([trace("a b d")])
    with pytest.raises(SourceError, match="a start and an end"):
        log.append(more.drop("start_time"))
    with pytest.raises(StorageError, match="team"):
        log.append(more.with_columns(team=1))
    with pytest.raises(OptionError, match="sub-log"):
        log.filter("part").append(more)
    assert tables(log) == before

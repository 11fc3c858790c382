"""Appending gives the tables of one load."""

import random
from datetime import timedelta

import polars as pl
import pytest

import infixdb
from infixdb.errors import OptionError, SourceError, StorageError
from tests.logs import EPOCH, frame_of, log_of, trace

# Instances are numbered as they come, and frames are named by their place in a call.
QUERIES = [
    "SELECT * EXCLUDE (source_file) FROM events",
    "SELECT * EXCLUDE (instance_id) FROM activity_instances",
    "FROM waits",
    *(f"FROM {name}" for name in ("cases", "orders", "order_instances", "variants")),
    *(
        f"FROM {name}"
        for name in ("variant_nodes", "patterns", "skeleton_relations", "conformance")
    ),
    "FROM load_notes WHERE topic LIKE '%_rows' OR topic IN "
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
    assert tables(log)[:-1] == before[:-1]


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
        pytest.param(
            [
                ",status\nx,a,@1 09:00,complete",
                ",status\nx,b,@1 11:00,start\nx,b,@1 12:00,complete",
            ],
            id="lifecycle after all",
        ),
        pytest.param(
            [",start time\nx,a,@1 09:00,", ",start time\nx,b,@1 11:00,@1 08:00"],
            id="starts after all",
        ),
        *(
            pytest.param(
                [f",n\nx,{it},@1 09:00,{it}\nx,b,@1 10:00,{other}" for it, other in values],
                id=str(values),
            )
            for values in [
                [("1234567890123456789", "1234567890123456788"), ("1.5", "2.5")],
                [("4.10", "4.20"), ("4.1", "4.2")],
                [("10", "20"), ("1.5", "n/a"), ("many", "2")],
                [("3.100", "12"), ("1.250.000", "7"), ("TRUE", "false")],
                [("@1", "@2"), ("@1T10:00", "@2 11:00:00"), ("soon", "-")],
            ]
        ),
        pytest.param(
            [
                ",clerk\nx,a,@1,ann\nx,b,@2,ann",
                ",clerk\nx,b,@2,bob",
                ",clerk\ny,a,@1,ann\ny,b,@2,bob",
            ],
            id="two events after all",
        ),
        pytest.param(
            [",n\nx,a,@1,open", ",n\nx,a,@1,done", ",n\nx,a,@1,open", ",N\ny,a,@1,u\ny,b,@2,u"],
            id="the latest value",
        ),
        pytest.param(["\nx,a,@1 09:00", "", "\nx,b,@1 10:00"], id="a night without events"),
    ],
)
def test_new_rows_may_change_what_a_column_is(tmp_path, texts):
    assert_equals_one_load(*files(tmp_path, *texts), then=lambda log: log)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["\nx,a,@1T10:00+02:00", "\nx,b,@1 09:00"], "time_zone"),
        (["\nx,b,@1 09:00", "\nx,a,@1T10:00+02:00"], "time_zone"),
        ([",lifecycle\nx,a,@1,start", "\nx,a,@2"], "no column 'lifecycle'"),
        (["\nx,a,@2", ",lifecycle\nx,a,@1,start"], "no column 'lifecycle'"),
        ([",status\nx,a,@1,start", ",status\nx,a,@2,complete\nx,b,@3,odd"], "`lifecycle`"),
    ],
)
def test_what_one_load_refuses_cannot_be_appended(tmp_path, texts, cause):
    first, second = files(tmp_path, *texts)
    for job in (lambda: infixdb.load([first, second]), lambda: infixdb.load(first).append(second)):
        with pytest.raises(SourceError, match=cause):
            job()


def test_traces_keep_their_latest_attributes_as_they_were_written(tmp_path):
    def write(name, *traces):
        time = '<date key="time:timestamp" value="2024-03-01T10:00:00Z"/>'
        event = f'<event><string key="concept:name" value="a"/>{time}</event>'
        head = '<string key="concept:name" value="{}"/><string key="n" value="{}"/>'
        texts = (f"<trace>{head.format(*it)}{event * count}</trace>" for *it, count in traces)
        (tmp_path / name).write_text(f"<log>{''.join(texts)}</log>")
        return tmp_path / name

    log = assert_equals_one_load(
        write("0.xes", ("x", "1.50", 1), ("y", "2.50", 1)),
        write("1.xes", ("y", "3.50", 1), ("z", "4.50", 0)),
        write("2.xes", ("w", "none of these", 0)),
        then=lambda log: log,
    )
    assert log.sql("SELECT n FROM cases WHERE case_id < 'z' ORDER BY n LIMIT 2").fetchall() == [
        ("1.50",),
        ("3.50",),
    ]


def test_other_options_correct_how_a_file_was_read(tmp_path):
    first, second = files(
        tmp_path, "\nx,a,@1 09:00", "\nx,b,02/03/2024 10:00\ny,a,05/03/2024 10:00"
    )
    log = infixdb.load(first)
    for order in ("%m/%d", "%d/%m"):
        assert log.append(second, timestamp_format=f"{order}/%Y %H:%M")
    assert not log.append([first, second])
    assert log.sql("FROM variants").fetchall() == [(1, "a", 1, 1), (2, "a -> b", 1, 3)]


def test_a_row_with_a_key_replaces_the_earlier_one(tmp_path):
    texts = [
        ",id,stamp\nx,a,@1 09:00,1,mon 1\nx,b,@1 08:00,2,mon 2\ny,a,@1 09:00,3,mon 3",
        ",id,stamp\nx,b,@1 10:00,2,tue 1\nx,c,@1 11:00,3,tue 2",
    ]
    paths = files(tmp_path, *texts, ",id,stamp\nx,d,@2 09:00,4,\nx,e,@2 09:00,4,")
    log = assert_equals_one_load(*paths[:2], key="id", then=lambda log: log)
    later = infixdb.load(paths[0])
    later.append(paths[1], key="id")
    for it in (log, later):
        assert it.sql("SELECT variant FROM variants").fetchall() == [("a -> b -> c",)]
        assert it.totals()["cases"] == 1
        with pytest.raises(SourceError, match="several rows have id = '4'"):
            it.append(paths[2])


def test_loading_an_export_of_the_same_name_would_lose_what_was_appended(tmp_path):
    (export,) = files(tmp_path, "\nx,a,@1")
    with infixdb.load(export, tmp_path / "log.duckdb") as log:
        log.append(files(tmp_path, "\ny,a,@2"))
    with pytest.raises(StorageError, match="appended events"):
        infixdb.load(export, tmp_path / "log.duckdb")


def test_a_full_export_each_night_takes_no_more_room(tmp_path):
    paths = files(tmp_path, *(f"\nx,a,@1\nx,b,@2\ny{night},a,@3" for night in range(4)))
    log = assert_equals_one_load(*paths, then=lambda log: log)
    assert log.sql("FROM infixdb_repeats").fetchall() == []


def test_the_columns_that_a_user_added_keep_their_values():
    log = log_of([trace("a b")])
    log.sql("ALTER TABLE events ADD cost INT; UPDATE events SET cost = 5")
    log.append(frame_of([trace("a b c")]))
    assert log.sql("SELECT count(*), sum(cost) FROM events").fetchall() == [(3, 10)]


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
    with pytest.raises(SourceError, match="no column 'start_time'"):
        log.append(more.drop("start_time"))
    with pytest.raises(StorageError, match="team"):
        log.append(more.with_columns(team=1))
    with pytest.raises(OptionError, match="sub-log"):
        log.filter("part").append(more)
    assert tables(log) == before
